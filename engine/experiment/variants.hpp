#pragma once

#include <string>

#include "engine/experiment/experiment.hpp"

namespace spillway {

/// What a variant sets, under the keys that it replaces: "launch.block", and "compile.defines" for its `defines`.
[[nodiscard]] Result<Settings> settings_of_variant(const Experiment& experiment, const std::string& name);

/// The key of the file that decides `key` in that variant: its own, if it has one.
[[nodiscard]] std::string deciding_key(const Experiment& experiment, const std::string& variant,
                                       const std::string& key);

/// The kernel that the variant names; empty if it takes the file's.
[[nodiscard]] std::string kernel_of_variant(const Experiment& experiment, const std::string& name);

/// The variants that launch `kernel`, or whichever kernel is chosen.
[[nodiscard]] std::vector<std::string> variants_for(const Experiment& experiment, const std::string& kernel);

}  // namespace spillway
