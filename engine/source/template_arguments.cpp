#include "engine/source/template_arguments.hpp"

#include <algorithm>
#include <ranges>

#include "engine/base/text.hpp"
#include "engine/source/kernel_name.hpp"

namespace spillway {

std::vector<std::string> split_template_list(std::string_view text) {
    std::vector<std::string> parts(trim(text).empty() ? 0 : 1);
    int round = 0;
    int angles = 0;
    for (const char c : trim(text)) {
        round += std::string_view("([{").contains(c) ? 1 : std::string_view(")]}").contains(c) ? -1 : 0;
        if (round == 0) angles += c == '<' ? 1 : c == '>' ? -1 : 0;
        if (c == ',' && round == 0 && angles <= 0)
            parts.emplace_back();
        else
            parts.back() += c;
    }
    for (std::string& part : parts) part = trim(part);
    return parts;
}

std::vector<std::string> template_arguments(std::string_view instance) {
    if (!instance.ends_with('>')) return {};
    const auto list = instance.substr(std::min(without_template_arguments(instance).size(), instance.size() - 1));
    return split_template_list(after(list.substr(0, list.size() - 1), "<"));
}

std::vector<std::string> field_values(std::string_view instance, std::size_t field_count) {
    std::vector<std::string> values = template_arguments(instance);
    for (std::size_t extra = field_count; extra < values.size() && field_count > 0; ++extra)
        values[field_count - 1] += ", " + values[extra];
    values.resize(field_count);
    return values;
}

std::vector<TemplateField> template_fields(std::string_view parameters, const std::vector<std::string>& instances) {
    std::vector<TemplateField> fields;
    for (const std::string& parameter : split_template_list(parameters)) {
        const std::string_view declaration = trim(before(parameter, "="));
        const auto name = declaration.substr(
            declaration.rend() - std::ranges::find_if_not(declaration | std::views::reverse, is_identifier_char));
        const bool has_name = !name.empty() && name != declaration;
        fields.push_back({has_name ? std::string(name) : fmt("argument {}", fields.size() + 1),
                          std::string(declaration), std::string(trim(after(parameter, "=")))});
    }
    for (const std::string& instance : instances) {
        const auto values = field_values(instance, fields.size());
        for (auto&& [field, value] : std::views::zip(fields, values))
            if (!value.empty() && !std::ranges::contains(field.used, value)) field.used.push_back(value);
    }
    return fields;
}

}  // namespace spillway
