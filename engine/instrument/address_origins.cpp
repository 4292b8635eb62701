#include "engine/instrument/address_origins.hpp"

#include <algorithm>

#include "engine/base/text.hpp"
#include "engine/instrument/operation.hpp"

namespace spillway {
namespace {

bool is_64_bits_wide(const Statement& instruction) {
    return instruction.has("u64") || instruction.has("s64") || instruction.has("b64");
}

std::vector<std::string_view> registers_written(const Statement& statement) {
    const bool writes =
        statement.kind == LineKind::instruction && !changes_flow(statement) && !statement.operand(0).starts_with('[');
    return writes ? names_in(statement.operand(0)) : std::vector<std::string_view>();
}

}  // namespace

void AddressOrigins::Sources::add(const Sources& more) {
    constexpr std::size_t most_followed = 8;
    is_drivers |= more.is_drivers;
    words.insert(more.words.begin(), more.words.end());
    variables.insert(more.variables.begin(), more.variables.end());
    is_unknown = is_unknown || more.is_unknown || words.size() + variables.size() > most_followed;
    if (!is_unknown) return;
    words.clear();
    variables.clear();
}

AddressOrigins::AddressOrigins(const FunctionCode& function, const Names& arguments, const Names& variables)
    : arguments_(arguments), variables_(variables) {
    for (const auto name : names_in(function.head))  // a function can take its parameters in registers
        if (!arguments.contains(name)) registers_[name].is_unknown = true;
    propagate(function);
    // Where a register is a followed pointer on one path and seems a mere number on another, that may be a pointer too.
    for (const Statement& statement : function.statements) {
        const auto written = registers_written(statement);
        if (written.size() != 1 || !registers_.contains(written.front())) continue;
        const auto hides_pointer = [&](std::size_t operand) {
            return !names_in(statement.operand(operand)).empty() && sources_of(statement.operand(operand)).is_offset();
        };
        const bool is_literal = statement.name() == "mov" && !hides_pointer(1);
        if (statement.name() == "selp" ? hides_pointer(1) || hides_pointer(2)
                                       : result_of(statement, 0).is_offset() && !is_literal)
            registers_[written.front()].add({.is_unknown = true});
    }
    propagate(function);
}

void AddressOrigins::propagate(const FunctionCode& function) {
    for (bool has_changed = true; std::exchange(has_changed, false);)
        for (const Statement& statement : function.statements)
            for (const auto [index, name] : std::views::enumerate(registers_written(statement))) {
                const Sources result = result_of(statement, index);
                if (result.is_offset()) continue;
                Sources& sources = registers_[name];
                const Sources before = sources;
                sources.add(result);
                has_changed |= sources != before;
            }
}

AddressOrigins::Sources AddressOrigins::sources_of(std::string_view operand) const {
    Sources sources;
    for (const auto name : names_in(operand)) {
        if (name.starts_with("%envreg")) sources.is_drivers = true;
        if (const auto variable = variables_.find(name); variable != variables_.end())
            sources.add({.variables = {variable->second}});
        if (const auto known = registers_.find(name); known != registers_.end()) sources.add(known->second);
    }
    return sources;
}

AddressOrigins::Sources AddressOrigins::result_of(const Statement& instruction, std::size_t index) const {
    const std::string_view name = instruction.name();
    const auto is_one_of = [&](std::initializer_list<std::string_view> names) {
        return std::ranges::contains(names, name);
    };
    if (const auto address = instruction.address(); !address.empty()) {
        const auto argument = arguments_.find(trim(before(address, "+")));
        const auto offset = address.contains('+') ? to_integer<std::size_t>(trim(after(address, "+"))) : 0;
        if (!is_64_bits_wide(instruction)) return {};
        if (!instruction.has("param") || argument == arguments_.end() || !offset) return {.is_unknown = true};
        return {.words = {{argument->second, *offset + (8 * index)}}};
    }
    Sources all;
    for (const auto operand : instruction.operands | std::views::drop(1)) all.add(sources_of(operand));
    if (all.is_drivers) return {.is_drivers = true};
    if (!is_64_bits_wide(instruction) && !instruction.has("wide")) return {};
    if (name == "mov" && instruction.operand(1).starts_with('{')) return {.is_unknown = true};  // from two halves
    if (name == "mov" && instruction.operand(0).starts_with('{')) return {};
    if (name == "mad") return sources_of(instruction.operand(3));
    return is_one_of({"mov", "cvta", "add", "sub", "and", "or", "xor", "not", "neg", "selp", "min", "max"}) ? all
                                                                                                            : Sources{};
}

std::optional<AddressOrigin> AddressOrigins::of(std::string_view address) const {
    const Sources sources = sources_of(address);
    if (sources.is_drivers) return std::nullopt;
    return AddressOrigin{{sources.words.begin(), sources.words.end()},
                         {sources.variables.begin(), sources.variables.end()}};
}

}  // namespace spillway
