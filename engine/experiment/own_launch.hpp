#pragma once

#include "engine/experiment/plan.hpp"

namespace spillway {

/// What the file's own `<<<...>>>` says of a kernel's launch, in an experiment's terms: numbers, the file's constants,
/// the kernel's parameters and `block_x`. A part that is not that simple is left empty.
struct OwnLaunch {
    std::vector<std::string> block;
    std::vector<std::string> grid;
    std::string shared_bytes;
    std::map<std::string, std::string> arguments;  // the scalars that are constants, by the parameter's name
};

/// Of the first launch of the subject's kernel that has a constant block. Without its interface, only the block is
/// read.
[[nodiscard]] OwnLaunch own_launch_of(const Subject& subject, const Scope& scope);

struct KnownLaunch {
    std::optional<Dim3> block;  // none unless it is a constant
    int shared_bytes = 0;
};

/// Every launch in the source that may be of the subject's kernel. None unless all have constant dynamic shared memory.
[[nodiscard]] std::vector<KnownLaunch> known_launches(const Subject& subject);

}  // namespace spillway
