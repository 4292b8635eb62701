#pragma once

#include <string>
#include <vector>

#include "engine/base/result.hpp"
#include "engine/project/project.hpp"

namespace spillway::cli {

/// A result, to standard output. Here and in messages, control characters are shown and not sent.
void print(std::string_view text);
/// Fails if any of standard output could not be written, unless its reader has only had enough.
[[nodiscard]] Result<> finish_printing();
/// A line of progress or a message, to standard error.
void tell(std::string_view line);
void tell(const std::vector<Diagnostic>& diagnostics);

/// The errors and warnings of the files, each once.
void tell_problems(const Project& project);
void tell_not_judged(const Project& project);

}  // namespace spillway::cli
