#include "engine/profile/values.hpp"

#include <algorithm>

#include "engine/instrument/operation.hpp"

namespace spillway {

std::vector<std::string_view> registers_written_by(const Statement& statement) {
    const bool has_result = statement.kind == LineKind::instruction && !changes_flow(statement) &&
                            !statement.operand(0).starts_with('[') && !statement.name().starts_with("bar");
    return has_result ? names_in(statement.operand(0)) : std::vector<std::string_view>();
}

Values::Values(const FunctionCode& function, bool is_kernel) {
    std::vector<std::pair<const Statement*, Value*>> writes;
    for (const Statement& statement : function.statements) {
        for (const auto name : registers_written_by(statement)) {
            const auto [entry, is_first] = values_.try_emplace(name, &statement);
            if (!is_first) entry->second = {nullptr, Sameness::in_warp};  // such as a loop's counter
            writes.emplace_back(&statement, &entry->second);
        }
    }
    // Each pass carries a difference once more round the loops.
    constexpr int most_passes = 8;
    bool has_changed = true;
    for (int pass = 0; has_changed && pass < most_passes; ++pass) {
        has_changed = false;
        for (const auto& [statement, value] : writes) {
            if (value->sameness == Sameness::nowhere) continue;
            const Sameness now = std::max(value->sameness, sameness_of_result(*statement, is_kernel));
            has_changed |= std::exchange(value->sameness, now) != now;
        }
    }
    if (has_changed)
        for (auto& [name, value] : values_) value.sameness = Sameness::nowhere;
}

Sameness Values::sameness_of_result(const Statement& statement, bool is_kernel) const {
    Sameness result = sameness(statement.guard);
    for (std::size_t i = 1; i < statement.operands.size(); ++i)
        result = std::max(result, sameness(statement.operands[i]));
    if (statement.name() != "ld")
        return statement.has("sync") || !statement.address().empty() ? Sameness::nowhere : result;
    if (statement.has("param"))
        return is_kernel && statement.address().contains("_param_") ? result : Sameness::nowhere;
    if (statement.has("const")) return result;
    return statement.has("global") || statement.has("shared") ? std::max(result, Sameness::in_warp) : Sameness::nowhere;
}

Sameness Values::sameness(std::string_view operand) const {
    Sameness result = Sameness::in_launch;
    for (const auto name : names_in(operand)) {
        if (const auto found = values_.find(name); found != values_.end())
            result = std::max(result, found->second.sameness);
        else if (name == "%ctaid")
            result = std::max(result, Sameness::in_warp);
        else if (name.starts_with('%') && name != "%ntid" && name != "%nctaid")
            result = Sameness::nowhere;
    }
    return result;
}

const Statement* Values::writer(std::string_view name) const {
    const auto found = values_.find(name);
    return found == values_.end() ? nullptr : found->second.writer;
}

}  // namespace spillway
