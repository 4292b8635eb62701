#pragma once

#include "engine/results/results.hpp"

namespace spillway::gui {

/// Short names that tell runs on one chart apart: by kernel, GPU or compiler where those differ, or else by time.
[[nodiscard]] std::vector<std::string> run_names(const std::vector<const Results*>& runs);

}  // namespace spillway::gui
