#include "engine/experiment/captured_launch.hpp"

#include <bit>
#include <cmath>

#include "engine/base/text.hpp"
#include "engine/experiment/editing.hpp"
#include "engine/experiment/guess.hpp"
#include "engine/launch/captured_workload.hpp"
#include "engine/source/kernel_name.hpp"
#include "engine/source/tokens.hpp"

namespace spillway {
namespace {

std::vector<std::string> sizes_of(const Dim3& sizes) {
    std::vector items{std::to_string(sizes.x), std::to_string(sizes.y), std::to_string(sizes.z)};
    while (items.size() > 1 && items.back() == "1") items.pop_back();
    return items;
}

/// Covers as many threads as the captured one, on the axes where the block's size moves the kernel's index.
std::vector<std::string> grid_for_any_block(const LaunchConfig& config, const Subject& subject) {
    const std::array grid{config.grid.x, config.grid.y, config.grid.z};
    const std::array block{config.block.x, config.block.y, config.block.z};
    std::vector<std::string> items;
    items.reserve(3);
    for (int axis = 0; axis < 3; ++axis)
        items.push_back(grid_follows_block(subject, axis)
                            ? fmt("ceil_div({}, block_{})", std::uint64_t{grid.at(axis)} * block.at(axis), "xyz"[axis])
                            : std::to_string(grid.at(axis)));
    while (items.size() > 1 && items.back() == "1") items.pop_back();
    return items;
}

/// None for an integer that may be a mask or an address.
std::map<ArgumentChange::Kind, long double> other_values(Scalar scalar, long double value) {
    using enum ArgumentChange::Kind;
    if (!std::isfinite(value)) return {};
    if (is_floating(scalar)) return {{real, value == 0 ? 0.171875 : 0.828125 * value}};
    if (value < 0 || value >= 0x1p31 - 1) return {};
    if (value < 2) return {{larger, size_of(scalar) == 1 ? 1 - value : value + 1}};
    const auto whole = static_cast<std::uint32_t>(value);
    return {{smaller, std::has_single_bit(whole) ? whole / 2 : whole & (whole - 1)}, {one_less, whole - 1}};
}

/// Calls `visit` with each scalar in the parameters, its parameter's index and its captured value.
void for_each_scalar(const Capture& capture, const Signature* signature, const auto& visit) {
    for (std::size_t i = 0;
         signature != nullptr && i < std::min(signature->parameters.size(), capture.parameters.size()); ++i)
        for (const Member& leaf : leaves_of(signature->parameters[i]))
            if (leaf.type.kind == Type::Kind::scalar && leaf.offset + leaf.type.bytes <= capture.parameters[i].size())
                visit(leaf, i, load(leaf.type.scalar, &capture.parameters[i][leaf.offset]));
}

void read_buffer_keys(Form& form, Buffer& buffer) {
    const std::string key = "args." + buffer.name;
    if (form.has(key + ".check"))
        buffer.checked = form.flag(key + ".check", "compare it with the captured output", true);
    const auto scalar =
        form.has(key + ".type") ? form.choice(key + ".type", "what it is compared as", scalar_names) : std::nullopt;
    if (!scalar) return;
    buffer.captured->is_typed = set_element_type(buffer, *scalar);
    if (!buffer.captured->is_typed)
        form.reject(key + ".type", fmt("Its {} do not divide into that.", format_bytes(buffer.bytes())));
}

}  // namespace

Result<Experiment> with_capture(const Experiment& experiment, const fs::path& capture) {
    return apply_edit(experiment, {"capture", {fs::absolute(capture).lexically_normal()}});
}

Result<> check_same_parameters(const Capture& capture, const Subject& subject) {
    const auto& sizes = subject.kernel.entry.parameter_bytes;
    const auto then = parameter_types(readable_signature(capture.symbol));
    const auto now = parameter_types(subject.kernel.signature);
    const auto refusal = [&](const std::string& difference) {
        return bad_input(
            fmt("The signature of {} is not the captured one: {}. Undo that, or rebuild the program and "
                "capture it again.",
                subject.kernel.name, difference));
    };
    if (sizes.size() != capture.parameters.size())
        return refusal(fmt("it has {}, and the capture is of {}, with {}",
                           count_of(sizes.size(), "parameter", "parameters"), readable_signature(capture.symbol),
                           capture.parameters.size()));
    const Signature* signature = subject.signature();
    for (std::size_t i = 0; i < sizes.size(); ++i) {
        const bool has_name = signature != nullptr && i < signature->parameters.size();
        const std::string which =
            fmt("parameter {}{}", i + 1, has_name ? fmt(", '{}',", signature->parameters[i].name) : "");
        if (then && now && i < std::min(then->size(), now->size()) &&
            comparable_types((*then)[i]) != comparable_types((*now)[i]))
            return refusal(fmt("{} is {}, and was {}", which, (*now)[i], (*then)[i]));
        if (sizes[i] != capture.parameters[i].size())
            return refusal(fmt("{} has {} bytes, and had {}", which, sizes[i], capture.parameters[i].size()));
    }
    return {};
}

void add_captured_settings(Settings& settings, const Capture& capture, const Subject& subject,
                           const std::optional<Dim3>& block) {
    LaunchConfig config = capture.config;
    if (const auto& cluster = subject.kernel.entry.required_cluster;
        cluster && subject.kernel.entry.blocks_are_clusters)
        config.grid = {config.grid.x * (*cluster)[0], config.grid.y * (*cluster)[1], config.grid.z * (*cluster)[2]};
    const auto add = [&](const char* key, std::vector<std::string> items, bool is_guessed = false) {
        settings.try_emplace(key, Setting{.items = std::move(items), .guessed = is_guessed});
    };
    if (block || settings.contains("launch.block")) {
        if (const auto grid = grid_for_any_block(config, subject); grid != sizes_of(config.grid))
            add("launch.grid", grid, true);
        if (const int threads = threads_in(config.block);
            config.shared_bytes >= threads && config.shared_bytes % threads == 0)
            add("launch.shared",
                {fmt("max({}, {} * block_x * block_y * block_z)", config.shared_bytes, config.shared_bytes / threads)},
                true);
    }
    if (!block) add("launch.block", sizes_of(config.block));
    add("launch.grid", sizes_of(config.grid));
    add("launch.shared", {std::to_string(config.shared_bytes)});
    add("launch.cooperative", {config.cooperative ? "true" : "false"});
    if (config.cluster) add("launch.cluster", sizes_of(*config.cluster));
}

void define_captured_values(Scope& scope, const Capture& capture, const Subject& subject) {
    for_each_scalar(capture, subject.signature(), [&](const Member& leaf, std::size_t, long double value) {
        if (std::isfinite(value))
            scope.define(replace_all(leaf.name, ".", "_"),
                         is_floating(leaf.type.scalar) ? fmt("{}", static_cast<double>(value)) : fmt("{:.0f}", value));
    });
}

void bind_capture(Form& form, const Capture& capture, const fs::path& path, const Subject& subject, LaunchPlan& plan) {
    const Signature* signature = subject.signature();
    const std::vector<Variable>& variables = subject.interface->variables;
    plan.workload = captured_workload(capture, path, signature != nullptr ? *signature : Signature{}, variables);
    plan.call.arguments = captured_arguments(capture, plan.workload.buffers);
    LaunchConfig& config = plan.call.config;
    config.carveout = capture.config.carveout;
    config.cache_config = capture.config.cache_config;
    config.cluster_scheduling = capture.config.cluster_scheduling;
    if (config.cluster == capture.config.cluster) config.preferred_cluster = capture.config.preferred_cluster;
    config.access_window = capture.config.access_window;
    for (Buffer& buffer : plan.workload.buffers) read_buffer_keys(form, buffer);
    for_each_scalar(capture, signature, [&](const Member& leaf, std::size_t parameter, long double value) {
        const Scalar scalar = leaf.type.scalar;
        for (const auto& [kind, other] : other_values(scalar, value)) {
            std::string bytes(size_of(scalar), '\0');
            store(scalar, other, bytes.data());
            plan.other_arguments.push_back({leaf.name,
                                            is_floating(scalar) ? fmt("{:.4g}", other) : fmt("{:.0f}", other),
                                            parameter, leaf.offset, bytes, kind});
        }
    });

    for (const Variable& variable : variables) {
        const auto captured = std::ranges::find_if(capture.memory, [&](const CapturedMemory& memory) {
            return !memory.symbol.empty() && readable_signature(memory.symbol) == variable.name;
        });
        if (captured != capture.memory.end() && captured->bytes != variable.type.bytes && variable.type.bytes > 0)
            form.reject("capture",
                        fmt("The variable '{}' has {} bytes, and had {} in the capture. Undo that, or rebuild "
                            "the program and capture it again.",
                            variable.name, variable.type.bytes, captured->bytes));
        // One that an edit has added is put back between launches, but has no captured value to be held to.
        if (captured == capture.memory.end() && !variable.is_constant && runs_of(variable.type))
            plan.workload.buffers.push_back({.name = variable.name,
                                             .symbol = variable.symbol,
                                             .runs = {Run{}},
                                             .count = variable.type.bytes,
                                             .fill = {.kind = FillKind::initial},
                                             .checked = false});
    }
}

}  // namespace spillway
