#include "engine/capture/launch_summary.hpp"

#include <algorithm>
#include <array>
#include <ranges>

#include "engine/base/hash.hpp"
#include "engine/base/text.hpp"

namespace spillway {
namespace {

constexpr std::size_t most_exact_groups = 16;
constexpr std::size_t most_groups = 32;
constexpr std::size_t most_kept_argument_bytes = 16;
constexpr std::size_t most_overlaps = 256;

void add_varying(LaunchSummary& summary, std::size_t parameter) {
    auto& list = summary.varying_parameters;
    if (const auto at = std::ranges::lower_bound(list, parameter); at == list.end() || *at != parameter)
        list.insert(at, parameter);
}

void add_overlap(LaunchSummary& summary, const PointerOverlap& overlap) {
    for (PointerOverlap& known : summary.overlaps)
        if (known.first == overlap.first && known.second == overlap.second) {
            known.is_same_address |= overlap.is_same_address;
            return;
        }
    if (summary.overlaps.size() < most_overlaps) summary.overlaps.push_back(overlap);
}

/// Past the limits, a launch joins those of its shape, and then those of any shape.
std::size_t add_group(LaunchSummary& summary, LaunchGroup group) {
    auto& groups = summary.groups;
    const auto find = [&] { return std::ranges::find(groups, group.key, &LaunchGroup::key); };
    if (find() == groups.end() && groups.size() >= most_exact_groups) {
        group.key = group.shape_key;
        group.arguments.reset();
    }
    if (find() == groups.end() && groups.size() >= most_groups) group.key = group.shape_key = 0;
    const auto known = find();
    if (known == groups.end()) {
        groups.push_back(std::move(group));
        return groups.size() - 1;
    }
    known->launches += group.launches;
    known->timed_launches += group.timed_launches;
    known->total_ns += group.total_ns;
    return known - groups.begin();
}

}  // namespace

std::optional<double> LaunchGroup::mean_ns() const {
    if (timed_launches == 0) return std::nullopt;
    return static_cast<double>(total_ns) / static_cast<double>(timed_launches);
}

std::uint64_t LaunchSummary::launches() const {
    std::uint64_t count = 0;
    for (const LaunchGroup& group : groups) count += group.launches;
    return count;
}

void LaunchSummary::add(const LaunchSummary& other) {
    if (!groups.empty() && !other.groups.empty() && groups[0].arguments && other.groups[0].arguments)
        for (std::size_t i = 0;
             const auto& [own, others] : std::views::zip(*groups[0].arguments, *other.groups[0].arguments)) {
            if (own != others || (own.empty() && groups[0].key != other.groups[0].key)) add_varying(*this, i);
            ++i;
        }
    for (const LaunchGroup& group : other.groups) add_group(*this, group);
    for (const std::size_t parameter : other.varying_parameters) add_varying(*this, parameter);
    for (const PointerOverlap& overlap : other.overlaps) add_overlap(*this, overlap);
}

std::size_t LaunchSummarizer::add(LaunchSummary& summary, const SeenLaunch& launch) {
    std::vector<std::string> arguments = launch.parameters;
    const auto& pointers = launch.pointers;
    for (auto pointer = pointers.begin(); pointer != pointers.end(); ++pointer) {
        arguments[pointer->parameter].replace(pointer->offset, pointer_mark.size(), pointer_mark);
        for (auto earlier = pointers.begin(); earlier != pointer; ++earlier)
            if (earlier->allocation == pointer->allocation)
                add_overlap(summary, {earlier->parameter, pointer->parameter, earlier->address == pointer->address});
    }
    if (!first_arguments_) first_arguments_ = arguments;
    for (std::size_t i = 0; i < arguments.size(); ++i)
        if (i >= first_arguments_->size() || arguments[i] != (*first_arguments_)[i]) add_varying(summary, i);

    const auto& [grid, block] = std::tie(launch.config.grid, launch.config.block);
    const std::array<std::uint64_t, 8> shape{
        launch.code, grid.x,  grid.y,  grid.z,
        block.x,     block.y, block.z, static_cast<std::uint64_t>(launch.config.shared_bytes)};
    const std::string shape_bytes(reinterpret_cast<const char*>(shape.data()), sizeof shape);
    const std::uint64_t key = hash_of(shape_bytes + join(arguments, "") + ".");
    for (std::string& bytes : arguments)
        if (bytes.size() > most_kept_argument_bytes) bytes.clear();
    return add_group(summary,
                     {key, hash_of(shape_bytes), grid, block, launch.config.shared_bytes, std::move(arguments), 1});
}

}  // namespace spillway
