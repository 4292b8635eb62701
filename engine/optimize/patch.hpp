#pragma once

#include "engine/optimize/optimization.hpp"

namespace spillway {

/// Those of all the kernels together.
[[nodiscard]] SourceChange change_of(std::span<const KernelOptimization> kernels);

/// What the edits make of the files' bytes, with each file's encoding and line ends. For a file that no longer holds
/// its original text, that text stands for its bytes.
[[nodiscard]] Result<std::vector<FileChange>> file_changes(const SourceChange& change);

/// A unified diff that `git apply` and `patch -p1` take in `folder`.
[[nodiscard]] Result<std::string> patch_text(std::span<const FileChange> files, const fs::path& folder);

[[nodiscard]] Result<> check_unchanged(std::span<const FileChange> files);

/// Writes none if any has changed since it was read.
[[nodiscard]] Result<> apply_changes(std::span<const FileChange> files);

}  // namespace spillway
