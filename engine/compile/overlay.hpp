#pragma once

#include "engine/compile/backend.hpp"

namespace spillway {

/// Whether the source's headers lead back to it. The compiler, given the editor's text, would take the file on
/// disk for another one, and `#pragma once` would not keep it out.
[[nodiscard]] bool includes_itself(const CompileJob& job);

/// The same job, seen through a mirror of the file system in `root`: links to everything, except that the source's
/// file holds the editor's text.
[[nodiscard]] Result<CompileJob> overlaid(const CompileJob& job, const fs::path& root);

}  // namespace spillway
