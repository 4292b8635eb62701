#include "engine/experiment/setting_axes.hpp"

#include "engine/base/text.hpp"

namespace spillway {


std::span<const SettingAxis> setting_axes() {
    static const std::vector<SettingAxis> axes{};
    return axes;
}

Result<Settings> settings_for(const AxisChoice& choice) {
    for (const SettingAxis& axis : setting_axes())
        if (choice.axis == axis.name) return axis.settings_for(choice.value);
    return bad_input(fmt("This Spillway has no sweep axis '{}'. Use a newer Spillway.", choice.axis));
}

}  // namespace spillway
