#pragma once

#include <map>

#include "engine/source/tokens.hpp"

namespace spillway {

/// A `<<<...>>>` launch in host code. Expressions have no casts, and a member is a name: `block.x` is `block_x`.
struct LaunchText {
    std::string kernel;  // without its namespaces
    std::vector<std::string> template_arguments;
    std::vector<std::string> grid;  // one to three sizes
    std::vector<std::string> block;
    std::string shared_bytes;  // empty if it gives none
    std::vector<std::string> arguments;

    /// What the function has set before the launch. A name that is set more than once has an empty value.
    std::map<std::string, std::string> locals;
};

[[nodiscard]] std::vector<LaunchText> read_launches(Tokens tokens);

}  // namespace spillway
