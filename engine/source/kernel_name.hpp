#pragma once

#include <string>
#include <string_view>

namespace spillway {

/// "ns::scale<float, 4>(float*, int)" for a mangled symbol; an `extern "C"` one stays as it is.
/// Unlike the symbol, this is the same in every compile of a kernel in an anonymous namespace.
[[nodiscard]] std::string readable_signature(const std::string& symbol);

/// "ns::scale<float, 4>".
[[nodiscard]] std::string without_parameters(std::string_view signature);

/// "ns::scale".
[[nodiscard]] std::string without_template_arguments(std::string_view name);

/// "heavy" for "ns::heavy<4>".
[[nodiscard]] std::string unqualified_name(const std::string& qualified);

}  // namespace spillway
