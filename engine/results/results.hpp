#pragma once

#include <memory>

#include "engine/device/gpu.hpp"
#include "engine/experiment/plan.hpp"
#include "engine/job/axes_text.hpp"
#include "engine/job/header_hashes.hpp"
#include "engine/job/job.hpp"
#include "engine/listing/local_memory.hpp"
#include "engine/profile/ceilings.hpp"
#include "engine/profile/nsight.hpp"
#include "engine/profile/time_profile.hpp"
#include "engine/results/statistics.hpp"
#include "engine/verify/judgement.hpp"

namespace spillway {

struct Inspection;

inline constexpr std::size_t max_points = 2000;           // of a whole sweep, which holds each point's build
inline constexpr std::size_t max_search_points = 10'000;  // a results file holds them with room to spare

/// What the counting launch found for a point's variant and launch shape.
struct CountedWork {
    double flops = 0;
    double global_bytes = 0;  // loaded and stored, as threads asked for them
};

/// A remark, if FLOP are declared and are more than a tenth off those counted.
[[nodiscard]] std::optional<std::string> disagreement(std::optional<double> declared_flops, double counted_flops);

/// One build, launched in one way.
struct Point {
    Configuration configuration;
    std::string kernel;        // empty if it did not compile
    std::optional<int> block;  // threads
    std::optional<Resources> resources;
    std::optional<Occupancy> occupancy;
    std::optional<int> driver_blocks_per_sm;
    Status status = Status::not_launched;
    bool is_pending = true;  // the sweep has not finished with it
    std::string cause;       // of its status
    std::vector<std::string> notes;
    std::optional<std::size_t> same_as;  // the point that has the same code and was launched for both
    Work work;
    std::optional<Times> times;
    std::optional<std::vector<LocalUse>> local_uses;  // none unless the sweep mapped them
    std::optional<CountedWork> counted;
    bool flops_are_counted = false;     // those of `work`, since none are declared
    bool has_different_output = false;  // it computes something else than the first variant
    std::optional<HardwareCounts> hardware;
    bool overrides_attribute = false;            // its cap was put over __launch_bounds__ or __maxnreg__
    StoredHash code_hash;                        // equal for builds that run alike
    std::shared_ptr<const Build> build;          // not in a results file
    std::optional<double> tried_after_s;         // from the start of a search
    std::shared_ptr<const TimeProfile> profile;  // null unless it was sampled
    std::vector<Check> checks;                   // those that it passed
    std::vector<std::string> unchecked;          // buffers that the kernel writes, and that were not compared
    std::string not_checked;                     // why it has not passed every check that it needs
    bool is_withheld = false;  // for that reason it may not be named fastest, as its source is a changed one
    std::vector<std::optional<Times>> other_launch_times;  // for each of the capture's weighed launches but the first
    /// Over all of those, each counting by its share. The source as written has about the same as its `times`.
    std::optional<Times> weighted_times;

    /// What it is compared by. It must have times.
    [[nodiscard]] const Times& deciding_times() const { return weighted_times ? *weighted_times : *times; }
};

/// All that could have been tried.
struct SpaceSummary {
    double size = 0;
    std::size_t allowed = 0;
    bool is_searched = false;     // the points are those that a search chose, in the order that it tried them
    AxesText typed;               // for resuming a search
    std::size_t most_points = 0;  // that its budget allows; 0 for a budget of time. Not in a results file
};

/// One of the recorded launches of a kernel, and the share of the kernel's time in the program that it stands for.
struct WeighedLaunch {
    std::uint64_t launch_index = 0;
    Dim3 grid;
    Dim3 block;
    double share = 0;
};

/// A capture's own cubin, launched again.
struct ReplayedCapture {
    CaptureSummary summary;
    std::optional<Times> times;                   // none until it has been replayed,
    std::optional<Reproduction> reproduction;     // or if that failed
    std::vector<WeighedLaunch> weighed_launches;  // this one first; empty if it is the only one that was measured
};

/// A sweep, with all that it takes to understand it or to run it again.
struct Results {
    std::string kernel;
    Source source;
    std::string experiment;  // the file's text
    CompileOptions options;  // names the compiler that made every point
    std::string compiler_version;
    std::optional<Gpu> gpu;  // none if nothing was launched
    Timing timing;
    std::string created;           // UTC, ISO 8601
    std::string why_not_launched;  // with a GPU: why not all were
    bool cancelled = false;        // it did not finish
    bool is_recorded = false;      // it came with a sample; not in a results file
    std::vector<std::string> guesses;
    std::vector<std::string> remarks;
    std::vector<Diagnostic> diagnostics;
    std::string printed;
    std::vector<Point> points;
    std::optional<Point> default_point;  // the source as written, which may also be one of the points
    std::optional<Ceilings> ceilings;
    std::optional<double> timer_floor_ms;  // what the timer reads for a kernel that does nothing
    Timer timer = Timer::events;
    HeaderHashes headers;
    std::optional<ReplayedCapture> capture;
    std::optional<SpaceSummary> space;  // none where the points are all that there is
    std::string version;                // of the Spillway that measured it; empty if the file does not say

    [[nodiscard]] bool is_search() const { return space && space->is_searched; }
};

/// Where the launch's data and sizes came from.
enum class WorkloadKind { experiment, capture, guess };

inline constexpr auto workload_names = make_names<WorkloadKind>(
    {{WorkloadKind::experiment, "experiment"}, {WorkloadKind::capture, "capture"}, {WorkloadKind::guess, "guess"}});

[[nodiscard]] WorkloadKind workload_of(const Results& results);

/// The point's cause and notes, as one paragraph.
[[nodiscard]] std::string comments_on(const Point& point);

/// The job that builds and launches this point.
[[nodiscard]] Result<Job> job_of(const Results& results, const Point& point);

/// The kernel, or the file if its variants are several kernels.
[[nodiscard]] std::string subject_of(const Results& results);

/// "NVIDIA H100 · NVRTC 13.0.88, sm_90 · L2 flushed, ...".
[[nodiscard]] std::string provenance(const Results& results);

/// "n = 4096", from the experiment's values and number arguments, the guesses or the capture. Empty if there is none.
[[nodiscard]] std::string problem_size(const Results& results);

/// What keeps results from describing a job.
enum class Outdated { no, source, header, launch, options };

/// `headers` are the job's own, as they are now.
[[nodiscard]] Outdated outdated_by(const Results& results, const Job& job, const HeaderHashes& headers);
/// "the source has"; empty if nothing has changed.
[[nodiscard]] std::string_view describe(Outdated outdated);

[[nodiscard]] bool has_times(const Results& results);

/// The point that measured this very kernel, build and launch; null if none did.
[[nodiscard]] const Point* point_for(const Results& results, const Configuration& configuration,
                                     const Inspection& seen);

}  // namespace spillway
