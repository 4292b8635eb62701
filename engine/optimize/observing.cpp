#include "engine/optimize/observing.hpp"

#include <cmath>

#include "engine/launch/captured_workload.hpp"

namespace spillway {

namespace {

/// Whether the launches that are like a recorded one take nearly all of the time.
bool is_steady(const LaunchSummary& program, const auto& is_like_recorded) {
    constexpr double nearly_all = 0.85;
    double like = 0;
    double all = 0;
    for (const LaunchGroup& group : program.groups) {
        const auto weight = static_cast<double>(group.total_ns + 1);
        all += weight;
        if (is_like_recorded(group)) like += weight;
    }
    return like >= nearly_all * all;
}

std::optional<long double> value_in(std::string_view bytes, const Member& leaf) {
    if (leaf.offset + leaf.type.bytes > bytes.size()) return std::nullopt;
    return load(leaf.type.scalar, &bytes[leaf.offset]);
}

ObservedScalar observed_scalar(std::span<const Series* const> series, const LaunchSummary& program,
                               std::size_t parameter, const Member& leaf) {
    ObservedScalar scalar{leaf.name, parameter, leaf.type.scalar};
    for (const Series* each : series)
        scalar.values.push_back(value_in(each->plan()->call.arguments.at(parameter).bytes, leaf).value_or(NAN));
    scalar.is_steady = !std::ranges::contains(program.varying_parameters, parameter) ||
                       is_steady(program, [&](const LaunchGroup& group) {
                           return group.arguments && parameter < group.arguments->size() &&
                                  std::ranges::contains(scalar.values, value_in((*group.arguments)[parameter], leaf));
                       });
    return scalar;
}

bool may_alias(const LaunchPlan& plan, std::size_t parameter) {
    for (const Address& own : plan.call.arguments.at(parameter).addresses)
        for (const Argument& argument : plan.call.arguments)
            for (const Address& other : argument.addresses)
                if (&own != &other && own.buffer == other.buffer) return true;
    return false;
}

/// Such a pointer could lead anywhere that a parameter does.
bool has_pointer_in_memory(const Signature& signature, const Workload& workload) {
    const auto holds_pointer = [](const Member& leaf) { return leaf.type.kind == Type::Kind::pointer; };
    const auto leads_to_pointer = [&](const Member& leaf) {
        return holds_pointer(leaf) && !leaf.type.members.empty() &&
               std::ranges::any_of(leaves_of({.type = leaf.type.element()}), holds_pointer);
    };
    const auto is_pointer_variable = [](const Buffer& buffer) {
        return !buffer.symbol.empty() && buffer.captured && !buffer.captured->is_typed;
    };
    return std::ranges::any_of(workload.buffers, is_pointer_variable) ||
           std::ranges::any_of(signature.parameters, [&](const Member& parameter) {
               return std::ranges::any_of(leaves_of(parameter), leads_to_pointer);
           });
}

}  // namespace

ObservedLaunches observe(std::span<const Series* const> series, const Signature& signature,
                         const LaunchSummary& program, const Gpu& gpu) {
    const Kernel& kernel = *series.front()->kernel;
    ObservedLaunches observed{.instance = kernel.name,
                              .capability = gpu.capability,
                              .multiprocessors = gpu.multiprocessors,
                              .registers = kernel.resources.registers,
                              .static_shared_bytes = kernel.resources.shared_bytes,
                              .launch_bound = kernel.entry.max_threads};
    for (const Series* each : series) {
        const LaunchPlan& plan = *each->plan();
        observed.recorded.push_back(plan.call.config);
        observed.most_threads = std::max({observed.most_threads, threads_in(plan.call.config.block),
                                          static_cast<int>(plan.capture.value_or(CaptureSummary{}).most_threads)});
    }
    observed.has_steady_block = is_steady(program, [&](const LaunchGroup& group) {
        return !group.has_any_shape() && std::ranges::contains(observed.recorded, group.block, &LaunchConfig::block);
    });
    observed.has_steady_grid = is_steady(program, [&](const LaunchGroup& group) {
        return !group.has_any_shape() && std::ranges::contains(observed.recorded, group.grid, &LaunchConfig::grid);
    });
    const bool has_hidden_pointers = has_pointer_in_memory(signature, series.front()->plan()->workload);
    for (std::size_t i = 0; i < signature.parameters.size(); ++i) {
        for (const Member& leaf : leaves_of(signature.parameters[i]))
            if (leaf.type.kind == Type::Kind::scalar)
                observed.scalars.push_back(observed_scalar(series, program, i, leaf));
        const auto involves = [&](const PointerOverlap& overlap) { return overlap.first == i || overlap.second == i; };
        if (signature.parameters[i].type.kind == Type::Kind::pointer)
            observed.pointers.emplace_back(
                i, has_hidden_pointers || std::ranges::any_of(program.overlaps, involves) ||
                       std::ranges::any_of(series, [&](const Series* each) { return may_alias(*each->plan(), i); }));
    }
    return observed;
}

std::vector<PointerOverlap> overlaps_in(const Capture& capture) {
    std::vector<PointerOverlap> overlaps;
    for (const CapturedMemory& memory : capture.memory) {
        std::optional<std::size_t> first;
        for_each_word(capture, [&](std::size_t parameter, std::size_t, std::uint64_t word) {
            if (memory.address == 0 || !memory.holds(word)) return;
            if (first || !memory.is_mapped()) overlaps.emplace_back(first.value_or(parameter), parameter);
            first = first.value_or(parameter);
        });
    }
    return overlaps;
}

std::vector<ObservedLine> observed_lines(const Counts& counts) {
    constexpr double conflict_degree = 1.2;
    std::vector<ObservedLine> lines;
    lines.reserve(counts.lines.size());
    for (const LineCounts& line : counts.lines)
        lines.emplace_back(line.location, line.warp_instructions, line.shared.ratio() > conflict_degree);
    return lines;
}

}  // namespace spillway
