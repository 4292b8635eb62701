#pragma once

#include <string>
#include <vector>

namespace spillway {

/// One parameter of a kernel template.
struct TemplateField {
    std::string name;         // "BM"; "argument 2" if it has none
    std::string declaration;  // "const int BM"
    std::string default_value;
    std::vector<std::string> used;  // by the instances, each once
};

/// At commas outside brackets of any kind. Inside round ones, an angle is an operator.
[[nodiscard]] std::vector<std::string> split_template_list(std::string_view text);

/// "float" and "Tile<8, 8>" for "k<float, Tile<8, 8>>".
[[nodiscard]] std::vector<std::string> template_arguments(std::string_view instance);

/// `parameters` is the text between the template's angle brackets. A pack takes all the arguments that are left.
[[nodiscard]] std::vector<TemplateField> template_fields(std::string_view parameters,
                                                         const std::vector<std::string>& instances);

/// One text for each field, from an instance's arguments.
[[nodiscard]] std::vector<std::string> field_values(std::string_view instance, std::size_t field_count);

}  // namespace spillway
