#pragma once

#include <vector>

#include "engine/compile/backend.hpp"

namespace spillway {

using Backend = Result<CompilerOutput> (*)(const CompileJob&, Product);

/// Compiles the job, whose local headers are `headers`. If some are edited, or lead back to the source, the compiler
/// works in a mirror of the file system: links to everything, except that those files hold the editor's text. It would
/// otherwise take the source's file for another one, which `#pragma once` does not keep out.
[[nodiscard]] Result<CompilerOutput> run_with_edits(Backend backend, const CompileJob& job, Product product,
                                                    const std::vector<Header>& headers);

}  // namespace spillway
