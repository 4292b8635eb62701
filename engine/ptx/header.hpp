#pragma once

#include <string_view>

/// The directives that a PTX file starts with.
namespace spillway {

/// Whether the text, past its comments, starts with a directive. No C++ does.
[[nodiscard]] bool is_ptx(std::string_view text);

/// "8.7" and "sm_90a", as parts of the text. Empty if it is not PTX, or lacks the directive.
[[nodiscard]] std::string_view ptx_version(std::string_view text);
[[nodiscard]] std::string_view ptx_target(std::string_view text);

}  // namespace spillway
