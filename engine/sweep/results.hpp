#pragma once

#include <memory>

#include "engine/experiment/plan.hpp"
#include "engine/launch/gpu.hpp"
#include "engine/listing/local_memory.hpp"
#include "engine/sweep/job.hpp"
#include "engine/sweep/statistics.hpp"

namespace spillway {

/// One build, launched in one way.
struct Point {
    Recipe recipe;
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
    std::shared_ptr<const Build> build;               // not in a results file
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
    std::string created;  // UTC, ISO 8601
    std::string why_not_launched;
    bool cancelled = false;
    bool is_recorded = false;  // it came with a sample; not in a results file
    std::vector<std::string> guesses;
    std::vector<std::string> remarks;
    std::vector<Diagnostic> diagnostics;
    std::string printed;
    std::vector<Point> points;
};

/// The point's cause and notes, as one paragraph.
[[nodiscard]] std::string comments_on(const Point& point);

/// The job that builds and launches this point.
[[nodiscard]] Result<Job> job_of(const Results& results, const Point& point);

/// The kernel, or the file if its variants are several kernels.
[[nodiscard]] std::string subject_of(const Results& results);

/// "NVIDIA H100 · NVRTC 13.0.88, sm_90 · L2 flushed, ...".
[[nodiscard]] std::string provenance(const Results& results);

/// The point that measured this very kernel, build and launch; null if none did.
[[nodiscard]] const Point* point_for(const Results& results, const Recipe& recipe, const Job& job,
                                     const std::string& kernel);

}  // namespace spillway
