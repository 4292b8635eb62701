#pragma once

#include <span>

#include "engine/experiment/experiment.hpp"

namespace spillway {

/// A sweep axis whose values stand for keys of the experiment file. One entry in `setting_axes` gives it an option, a
/// key under [sweep], labels and a place in results files.
struct SettingAxis {
    const char* name;  // of the key; the option has hyphens for its underscores
    const char* help;
    Result<Settings> (*settings_for)(std::string_view value);
};

[[nodiscard]] std::span<const SettingAxis> setting_axes();

/// One value of such an axis.
struct AxisChoice {
    std::string axis;
    std::string value;
    bool operator==(const AxisChoice&) const = default;
};

[[nodiscard]] Result<Settings> settings_for(const AxisChoice& choice);

}  // namespace spillway
