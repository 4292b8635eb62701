#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "engine/base/names.hpp"

namespace spillway {

/// Whether a sweep lowers one build's occupancy step by step.
enum class PaddingSweep { automatic, on, off };
inline constexpr auto padding_sweep_names = make_names<PaddingSweep>(
    {{PaddingSweep::automatic, "auto"}, {PaddingSweep::on, "true"}, {PaddingSweep::off, "false"}});

/// What to sweep, as the user types it. What is left empty is taken from the experiment file.
struct AxesText {
    std::string caps;
    std::vector<std::string> vary;
    std::optional<std::vector<std::string>> variants;
    std::string blocks;
    PaddingSweep padding = PaddingSweep::automatic;
    bool spills_to_shared = false;
    std::map<std::string, std::string> lists;  // by the name of a SettingAxis
    std::vector<std::string> restrictions;     // besides the file's
    std::string budget;
    std::string seed;
};

}  // namespace spillway
