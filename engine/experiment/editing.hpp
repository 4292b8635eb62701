#pragma once

#include <string>
#include <vector>

#include "engine/experiment/experiment.hpp"

namespace spillway {

struct Edit {
    std::string key;
    std::vector<std::string> items;  // none removes the key
    bool is_list = false;
};

/// Changes one value in the file's text, and leaves every other byte, comments and all, where it is.
/// A list that has comments between its items is refused rather than stripped of them.
[[nodiscard]] Result<Experiment> apply_edit(const Experiment& experiment, const Edit& edit);

[[nodiscard]] Result<Experiment> apply_edits(const Experiment& experiment, const std::vector<Edit>& edits);

}  // namespace spillway
