#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace spillway {

/// "ns::scale<float, 4>(float*, int)" for a mangled symbol; an `extern "C"` one stays as it is.
/// Unlike the symbol, this is the same in every compile of a kernel in an anonymous namespace.
[[nodiscard]] std::string readable_signature(const std::string& symbol);

/// "ns::scale<float, 4>".
[[nodiscard]] std::string without_parameters(std::string_view signature);

/// None for an extern "C" kernel, whose symbol has no types.
[[nodiscard]] std::optional<std::vector<std::string>> parameter_types(const std::string& signature);

/// Without what does not change how the types are passed: const, restrict, and the two compilers' spellings of int64_t.
[[nodiscard]] std::string comparable_types(std::string_view types);

/// "ns::scale".
[[nodiscard]] std::string without_template_arguments(std::string_view name);

/// "heavy" for "ns::heavy<4>".
[[nodiscard]] std::string unqualified_name(const std::string& qualified);

enum class Match { none, partial, exact };

/// A symbol, a signature or a whole name is exact, with or without its namespaces and template arguments. Part of a
/// name is partial. A name may have * and ? in it, and blanks do not count.
[[nodiscard]] Match match_kernel(std::string_view pattern, const std::string& symbol, const std::string& signature);

/// For a table: a name of more than 80 characters loses its middle.
[[nodiscard]] std::string shortened_name(std::string_view name);

}  // namespace spillway
