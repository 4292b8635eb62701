#pragma once

#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "engine/job/inspection.hpp"
#include "engine/listing/diff.hpp"
#include "engine/results/results.hpp"
#include "engine/sweep/sweep.hpp"

namespace spillway {

/// One figure of two builds. Either side may be unknown.
struct Change {
    std::string name;
    std::string before;
    std::string after;
    std::string difference;  // "+6"; empty if there is none, or a side is unknown
};

/// The resources and the occupancy.
[[nodiscard]] std::vector<Change> changes_in_resources(const Inspection& before, const Inspection& after);

/// It calls a tie what a sweep's verdict would.
[[nodiscard]] Change change_in_time(const std::optional<Times>& before, const std::optional<Times>& after);

/// "LDS +96, FFMA -2"; empty if the mix is the same.
[[nodiscard]] std::string describe(const std::vector<MixEntry>& mix, std::size_t most);

struct TimedBuild {
    std::optional<Times> times;
    Status status = Status::not_launched;
    std::string problem;  // why it is not ok, or has not passed every check
};

/// Launches both kernels, each with its own cap, as a sweep would two of its points: the second is checked against the
/// first, and they are timed in turn.
[[nodiscard]] Result<std::array<TimedBuild, 2>> time_pair(CompilePool& pool, Launcher& launcher, const Job& first,
                                                          const Job& second, const Gpu& gpu,
                                                          const std::stop_token& stop);

/// Times one cap and variant of the job, whatever the experiment file would sweep. It fails unless the launch passes.
[[nodiscard]] Result<Results> measure_build(CompilePool& pool, Launcher& launcher, const Job& job,
                                            const Configuration& configuration, const Gpu& gpu,
                                            const std::stop_token& stop);

}  // namespace spillway
