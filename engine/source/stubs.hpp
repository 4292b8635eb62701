#pragma once

#include <string>
#include <string_view>
#include <vector>

/// A stub stands in for a type, macro, function or variable that pasted code uses and does not define.
namespace spillway {

struct Stub {
    std::string name;
    std::string definition;  // one line, which ends in a comment that marks it
};

/// For those of the names that the text does not define further down. Each is guessed from how the text uses it.
[[nodiscard]] std::vector<Stub> stubs_for(std::string_view text, const std::vector<std::string>& undefined_names);

[[nodiscard]] std::string with_stubs(std::string_view text, const std::vector<Stub>& stubs);

/// Says that the figures leave out what the text's stubs stand for. Empty if it has none.
[[nodiscard]] std::string stubs_warning(std::string_view text);

}  // namespace spillway
