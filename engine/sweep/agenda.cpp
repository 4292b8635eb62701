#include "engine/sweep/agenda.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <tuple>

namespace spillway {

std::optional<Shape> Slot::shape() const {
    auto shape = series->planning ? series->planning->shape : std::nullopt;
    if (shape) shape->shared_bytes += recipe->padding_bytes;
    return shape;
}

std::optional<std::size_t> Agenda::twin_of(std::size_t index) const {
    const Slot& own = slots[index];
    for (const std::size_t other : order) {
        if (other == index) break;
        const Slot& slot = slots[other];
        if (slot.series == own.series && slot.code == own.code &&
            slot.recipe->padding_bytes == own.recipe->padding_bytes)
            return other;
    }
    return std::nullopt;
}

Agenda agenda_for(const Groundwork& ground) {
    std::vector<Slot> slots;
    for (const Series& series : ground.series) {
        const auto baseline = std::ranges::find_if(
            ground.series, [&](const Series& other) { return &other == &series || share_baseline(other, series); });
        for (const Recipe& recipe : series.points) slots.push_back({&series, &recipe, &*baseline});
    }
    std::vector<std::size_t> order(slots.size());
    std::ranges::iota(order, std::size_t{0});
    std::ranges::stable_sort(order, {}, [&](std::size_t i) {
        const Slot& slot = slots[i];
        const Cap cap = slot.recipe->cap;
        const bool is_tight = cap && slot.series->kernel != nullptr && *cap < slot.series->kernel->resources.registers;
        const int stage = cap == slot.series->job.options.cap ? 0 : is_tight ? 1 : 2;
        return std::tuple(slot.baseline, slot.series, slot.recipe->padding_bytes, stage,
                          is_tight ? *cap : -cap_rank(cap));
    });
    std::map<std::pair<const Build*, Cap>, std::size_t> builds;
    for (const std::size_t i : order)
        slots[i].compiles_with =
            builds.try_emplace({slots[i].series->natural.get(), slots[i].recipe->cap}, i).first->second;
    return {std::move(slots), std::move(order)};
}

}  // namespace spillway
