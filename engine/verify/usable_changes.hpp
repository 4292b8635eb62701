#pragma once

#include <functional>
#include <vector>

#include "engine/base/result.hpp"

namespace spillway {

/// What became of the reference when some changes were made to its data.
enum class Tried {
    usable,
    unusable,
    broke,  // it faulted or hung, which costs a new worker
};

struct UsableChanges {
    std::vector<std::size_t> usable;  // together
    std::vector<std::size_t> unusable;
    std::vector<std::size_t> untried;
};

/// Finds which of `count` changes can be made together. It tries all at once, and failing that adds them in turn, in
/// groups if they are many. It gives up on the rest once the reference has broken a few times.
[[nodiscard]] Result<UsableChanges> find_usable_changes(
    std::size_t count, const std::function<Result<Tried>(const std::vector<std::size_t>&)>& try_changes);

}  // namespace spillway
