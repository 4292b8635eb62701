#pragma once

#include "engine/binary/slow_paths.hpp"
#include "engine/job/job.hpp"
#include "engine/project/not_judged.hpp"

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
    std::string instance;                   // what it was instantiated as, if the file itself does not instantiate it
    std::optional<int> spill_instructions;  // what a binary records in place of the bytes
    std::string lambda_hash;                // of the text of the lambda that it runs, if it runs one

    [[nodiscard]] std::optional<int> spill_amount() const { return spill_bytes ? spill_bytes : spill_instructions; }
    bool operator==(const Footprint&) const = default;
};

/// A footprint, and what only the source and its build, or the binary, can say.
struct SizedKernel {
    Footprint footprint;
    std::string symbol;
    Resources resources;
    StackUse stack;
    Location location;
    std::optional<BlockDemand> demand;
    std::optional<Occupancy> occupancy;
    std::string why_no_occupancy;
    std::vector<std::string> guesses;
    bool block_is_guessed = false;
    std::vector<std::string> notes;
    bool is_from_own_launches = false;  // its block is the worst of those that its source gives
    Location definition;                // differs from `location` if it runs a lambda
    std::uint64_t code_hash = 0;        // of its instructions
    std::optional<SlowPathCounts> slow_paths;
    // In a binary:
    int cubin = 0;
    int reserved_shared_bytes = 0;  // which its shared memory includes

    /// Its name, or "lambda at step.cu:4".
    [[nodiscard]] std::string label(const fs::path& source) const;
};

/// The kernels of one file, for one architecture.
struct Sizing {
    fs::path file;
    std::optional<Compiler> compiler;  // none for a binary, or a file that could not be read
    std::string compiler_version;
    CompileOptions options;
    bool succeeded = false;
    std::vector<Diagnostic> diagnostics;
    bool is_whole_file = true;  // no one kernel was asked for
    std::vector<SizedKernel> kernels;
    std::vector<std::string> other_kernels;  // the signatures of those that were not asked for
    std::vector<KernelText> templates;       // that nothing instantiates
    std::vector<Diagnostic> guard_notes;
    bool is_binary = false;
    fs::path compile_commands;  // that its options came from
    std::vector<NotJudged> not_judged;
    std::vector<std::string> launches_of_others;  // the kernels of other files that it launches
    bool is_sized = true;                         // otherwise it has no figures, and is here only to say why
    /// The file that its figures were read from, which may be the project's object for `file`, and any PTX of that
    /// which was assembled for them.
    Source binary;
    std::string variant;  // what tells one of Triton's entries from the others
    fs::path toolkit;     // that compiled it, if that is the project's and not Spillway's usual one

    [[nodiscard]] bool has_arch() const { return is_sized && (succeeded || compiler); }
};

/// The sizing that stands for code which could not be looked at.
[[nodiscard]] Sizing unsized(NotJudged why);

enum class Coverage { whole_file, jobs_kernel };

/// Needs no GPU. A source that does not compile gives its messages and no kernels. For the whole file, those of the
/// `saved` kernels that were instantiated for a check are instantiated again.
[[nodiscard]] Result<Sizing> size_kernels(CompilePool& pool, const Job& job, Coverage coverage,
                                          const std::vector<Footprint>& saved = {}, const std::stop_token& stop = {});

/// The occupancy to compare with an earlier one. A guessed block can change with the code, and that says nothing of the
/// kernel, so then the earlier block is used. The kernel must have an occupancy, and the footprint a block.
[[nodiscard]] std::pair<Occupancy, int> comparable_occupancy(const SizedKernel& now, const Footprint& then,
                                                             const Arch& arch);

}  // namespace spillway
