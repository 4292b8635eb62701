#pragma once

#include "engine/job/job.hpp"

namespace spillway {

/// What one kernel takes, in the terms that a check judges and a baseline keeps.
struct Footprint {
    std::string name;       // the shortest that tells it from the file's other kernels
    std::string signature;  // identifies it from one build to the next
    int registers = 0;
    std::optional<int> local_bytes;  // a thread, along its deepest chain of calls; none if no bound is known
    std::optional<int> spill_bytes;  // stores and loads, its callees' too; none if ptxas gave no usable figure
    std::optional<int> block;        // threads
    bool launch_is_guessed = false;  // the block, or its dynamic shared memory
    std::optional<double> occupancy;
    std::string instance;  // what it was instantiated as, if the file itself does not instantiate it
    bool operator==(const Footprint&) const = default;
};

/// A footprint, and what only the source and its build can say.
struct SizedKernel {
    Footprint footprint;
    Kernel kernel;
    std::string file;  // where it is defined, which may be a header
    int line = 1;
    std::optional<BlockDemand> demand;
    std::optional<Occupancy> occupancy;
    std::string why_no_occupancy;
    std::vector<std::string> guesses;
};

/// The kernels of one build of a file.
struct Sizing {
    fs::path file;
    Build build;
    bool is_whole_file = true;  // no one kernel was asked for
    std::vector<SizedKernel> kernels;
    std::vector<KernelText> templates;  // that nothing instantiates
    std::vector<Diagnostic> guard_notes;
};

enum class Coverage { whole_file, jobs_kernel };

/// Needs no GPU. A source that does not compile gives its build and no kernels; one that has none is bad input. For the
/// whole file, those of the `saved` kernels that were instantiated for a check are instantiated again.
[[nodiscard]] Result<Sizing> size_kernels(CompilePool& pool, const Job& job, Coverage coverage,
                                          const std::vector<Footprint>& saved = {}, const std::stop_token& stop = {});

}  // namespace spillway
