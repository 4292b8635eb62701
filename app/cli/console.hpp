#pragma once

#include <string>
#include <vector>

#include "engine/base/result.hpp"
#include "engine/compile/build.hpp"

namespace spillway::cli {

/// A result, to standard output. Here and in messages, control characters are shown and not sent.
void print(std::string_view text);
/// Fails if any of standard output could not be written, unless its reader has only had enough.
[[nodiscard]] Result<> finish_printing();
/// A line of progress or a message, to standard error.
void tell(std::string_view line);
void tell(const std::vector<Diagnostic>& diagnostics);

using Row = std::vector<std::string>;

/// Pads the cells into columns, and leaves out empty ones. `alignment` has an 'l' or an 'r' for each.
[[nodiscard]] std::string table(const std::vector<Row>& rows, std::string_view alignment);

}  // namespace spillway::cli
