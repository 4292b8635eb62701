#pragma once

#include "engine/results/results.hpp"
#include "engine/rewrite/rewrite.hpp"

/// What optimizing found.
namespace spillway {

struct PatchEdit {
    RewriteKind kind = RewriteKind::unroll;
    std::string label;
    fs::path file;
    int line = 0;
    std::string reason;
    std::string assumes;
    std::optional<double> speedup;  // over the patch without it; none if that does not run
};

struct RejectedEdit {
    RewriteKind kind = RewriteKind::unroll;
    std::string label;
    std::optional<double> speedup;  // of the fastest candidate that has it, on the first launch
    std::string reason;
};

/// Edits, with the texts that they were made for.
struct SourceChange {
    std::vector<SourceEdit> edits;
    std::vector<EditedHeader> originals;
};

/// The mean time of a launch in the program itself.
struct ProgramTimes {
    double before_ms = 0;
    double after_ms = 0;

    [[nodiscard]] double speedup() const { return before_ms / after_ms; }
};

struct KernelOptimization {
    std::string name;
    std::string patched_name;  // a template argument may differ
    std::optional<double> time_share;
    std::size_t candidates = 0;     // that were launched
    std::size_t launches = 0;       // recorded ones that the patch was checked and timed on
    std::optional<double> speedup;  // over those, each counting by its share of the time
    std::optional<ProgramTimes> in_program;
    std::optional<double> relative_error;  // at most, with inexact edits
    std::vector<PatchEdit> edits;
    std::vector<RejectedEdit> rejected;
    std::string why_unchanged;  // if there are no edits
    std::vector<std::string> remarks;
    SourceChange change;
    /// The change with only some of `edits`, which has not been measured.
    std::function<Result<SourceChange>(const std::vector<bool>& chosen)> change_with;
    std::shared_ptr<const Results> results;  // every candidate on the first launch; null if none ran

    /// Moves the edits to `rejected`.
    void withdraw(const std::string& why);
};

/// A file's bytes.
struct FileChange {
    fs::path path;
    std::string before;
    std::string after;
};

struct Optimization {
    std::vector<KernelOptimization> kernels;  // with the most time first
    std::vector<FileChange> files;
    std::string patch;
    fs::path folder;  // where the patch's paths start
    std::string gpu;
    std::vector<std::string> remarks;
    double capture_seconds = 0;  // with the first build
    double seconds = 0;          // after that
};

}  // namespace spillway
