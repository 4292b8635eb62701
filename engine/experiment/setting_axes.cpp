#include "engine/experiment/setting_axes.hpp"

#include "engine/base/text.hpp"

namespace spillway {

namespace {

Result<Settings> usage_level(std::string_view value) {
    const auto level = to_integer(value);
    if (!level || *level < 0 || *level > 10)
        return bad_input(fmt("'{}' is not a register usage level. Write a number from 0 to 10.", value));
    return Settings{{"compile.flags", {{fmt("-Xptxas=--register-usage-level={}", *level)}}}};
}

}  // namespace

std::span<const SettingAxis> setting_axes() {
    static const std::vector<SettingAxis> axes{
        {"usage_levels", "Values of ptxas's --register-usage-level to try, from 0 to 10", usage_level},
    };
    return axes;
}

Result<Settings> settings_for(const AxisChoice& choice) {
    for (const SettingAxis& axis : setting_axes())
        if (choice.axis == axis.name) return axis.settings_for(choice.value);
    return bad_input(fmt("This Spillway has no sweep axis '{}'. Use a newer Spillway.", choice.axis));
}

}  // namespace spillway
