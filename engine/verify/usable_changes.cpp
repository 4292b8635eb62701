#include "engine/verify/usable_changes.hpp"

#include <numeric>
#include <ranges>

namespace spillway {

Result<UsableChanges> find_usable_changes(
    std::size_t count, const std::function<Result<Tried>(const std::vector<std::size_t>&)>& try_changes) {
    constexpr std::size_t most_groups = 32;
    constexpr int most_breaks = 6;
    std::vector<std::size_t> all(count);
    std::ranges::iota(all, std::size_t{0});
    SPILLWAY_LET(together, try_changes(all));
    if (together == Tried::usable) return UsableChanges{all};
    if (count <= 1) return UsableChanges{.unusable = all};

    UsableChanges found;
    int breaks = 0;
    for (const auto group : all | std::views::chunk((count + most_groups - 1) / most_groups)) {
        std::vector<std::size_t> more = found.usable;
        more.insert(more.end(), group.begin(), group.end());
        const bool is_tried = breaks < most_breaks;
        SPILLWAY_LET(tried, is_tried ? try_changes(more) : Tried::unusable);
        breaks += tried == Tried::broke ? 1 : 0;
        auto& list = !is_tried ? found.untried : tried == Tried::usable ? found.usable : found.unusable;
        list.insert(list.end(), group.begin(), group.end());
    }
    return found;
}

}  // namespace spillway
