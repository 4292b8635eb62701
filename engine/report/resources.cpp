#include "engine/report/resources.hpp"

#include <cmath>

#include "engine/base/text.hpp"

namespace spillway {
namespace {

struct ShownFigure {
    std::string_view name;
    std::string_view about;
    std::optional<double> (*read)(const Inspection&, const Resources&);
    std::string (*format)(double);
};

std::string as_bytes(double bytes) {
    return format_bytes(static_cast<std::uint64_t>(bytes));
}

/// Never in KiB, so that a frame and its spills are easy to compare.
std::string as_plain_bytes(double bytes) {
    return format_number(bytes) + " B";
}

using Value = std::optional<double>;
enum Position { registers, stack, spill_stores, spill_loads, shared, occupancy = 7 };

constexpr auto figures = std::to_array<ShownFigure>({
    {"Registers", "Registers per thread.", [](auto&, auto& used) -> Value { return used.registers; }, format_number},
    {"Stack frame",
     "Local memory per thread: spills, arrays indexed at run time, and calls. A frame alone is not a spill.",
     [](auto&, auto& used) -> Value { return used.frame.stack_bytes; }, as_plain_bytes},
    {"Spill stores", "Bytes that the code's spill instructions store, each counted once however often it runs.",
     [](auto&, auto& used) -> Value { return used.frame.spill_store_bytes; }, as_plain_bytes},
    {"Spill loads", "Bytes that the code's spill instructions load, each counted once however often it runs.",
     [](auto&, auto& used) -> Value { return used.frame.spill_load_bytes; }, as_plain_bytes},
    {"Shared", "Static shared memory per block.", [](auto&, auto& used) -> Value { return used.shared_bytes; },
     as_bytes},
    {"Constant", "The file's __constant__ variables and the kernel's literals. Parameters are not counted.",
     [](auto&, auto& used) -> Value { return used.constant_bytes; }, as_bytes},
    {"Barriers", "Named barriers per block.", [](auto&, auto& used) -> Value { return used.barriers; }, format_number},
    {"Occupancy", "The share of a multiprocessor's warps that can be resident at once.",
     [](auto& all, auto&) -> Value { return all.occupancy ? Value(all.occupancy->fraction) : Value(); },
     format_percent},
});

Value read(const ShownFigure& figure, const Inspection& inspection) {
    return inspection.kernel == nullptr ? std::nullopt : figure.read(inspection, inspection.kernel->resources);
}

}  // namespace

std::vector<ResourceFigure> figures_of(const Inspection& now, const Inspection& before) {
    std::vector<ResourceFigure> all_shown;
    for (const ShownFigure& figure : figures) {
        ResourceFigure& shown = all_shown.emplace_back(std::string(figure.name), std::string(figure.about));
        const Value value = read(figure, now);
        const Value old = read(figure, before);
        if (value) shown.value = figure.format(*value);
        if (!value || !old || *value == *old) continue;
        shown.change = (*value > *old ? "+" : "\u2212") + figure.format(std::abs(*value - *old));
        shown.got_worse = (*value > *old) != (&figure == &figures[occupancy]);
    }
    if (now.kernel == nullptr) return all_shown;
    const Resources& used = now.kernel->resources;
    for (const Position linked : {registers, stack, shared})
        all_shown[linked].value = used.marked(all_shown[linked].value);
    all_shown[spill_stores].is_alarming = used.frame.spill_store_bytes > 0;
    all_shown[spill_loads].is_alarming = used.frame.spill_load_bytes > 0;
    if (used.unbounded_stack)
        all_shown[stack] = {all_shown[stack].name, all_shown[stack].about, "unbounded", "", false, true};
    if (now.config && now.config->shared_bytes > 0)
        all_shown[shared].name += fmt(" (+{} dynamic)", format_bytes(now.config->shared_bytes));
    if (now.occupancy) {
        all_shown[occupancy].name += fmt(" at {:.0f} threads{}, limited by {}", now.config->block.volume(),
                                         now.block_is_guessed() ? " (a guess)" : "", describe(now.occupancy->limiters));
        all_shown[occupancy].about +=
            fmt(" Here {} blocks, or {} warps.", now.occupancy->blocks_per_sm, now.occupancy->warps_per_sm);
        all_shown[occupancy].is_alarming = now.occupancy->blocks_per_sm == 0;
    }
    return all_shown;
}

std::string remarks_on(const Inspection& inspection) {
    if (inspection.kernel == nullptr) return {};
    const Resources& used = inspection.kernel->resources;
    std::vector<std::string> remarks = notes_on(*inspection.build, *inspection.kernel);
    if (!cap_notes(*inspection.build, *inspection.kernel).empty()) remarks.insert(remarks.begin(), "The cap:");
    if (const auto fits = check_block_for(*inspection.kernel, inspection.config.value_or(LaunchConfig{}).block); !fits)
        remarks.push_back(fits.error().message);
    if (used.unbounded_stack)
        remarks.push_back(fmt("The kernel {}, so its stack has no bound; its own frame is {}.",
                              inspection.kernel->stack.recurses ? "recurses" : "calls alloca",
                              format_bytes(used.frame.stack_bytes)));
    for (const auto& [name, symbol, frame] : used.callees)
        if (frame != Frame{})
            remarks.push_back(fmt("Calls {}: stack {}, spill stores {}, spill loads {}.", name,
                                  format_bytes(frame.stack_bytes), format_spill(frame.spill_store_bytes),
                                  format_spill(frame.spill_load_bytes)));
    return join(remarks, " ");
}

}  // namespace spillway
