#include "engine/listing/ptx_local_causes.hpp"

#include <algorithm>
#include <ranges>
#include <set>

#include "engine/base/text.hpp"

namespace spillway {
namespace {

/// Names a variable in local memory: the register or symbol that its address starts from, and an offset from that.
/// The compiler gives one slot to variables that are never live together.
using StackSlot = std::pair<std::string_view, long>;

struct LocalPointer {
    StackSlot slot;
    bool is_indexed = false;  // its offset in the slot is known only at run time
    bool operator==(const LocalPointer&) const = default;
};

constexpr std::string_view stack_frame = "%SP";
constexpr std::string_view trigonometry_table = "__cudart_i2opi_";

bool is_frame_register(std::string_view name) {
    return name == "%SP" || name == "%SPL";
}

bool is_load_or_store(const Statement& statement) {
    return (statement.name() == "ld" || statement.name() == "st") && !statement.has("param");
}

/// Follows addresses through the registers of a function.
class LocalPointers {
public:
    explicit LocalPointers(const std::vector<Statement>& statements) {
        for (int pass = 0; pass < 2; ++pass)  // a block may stand before the one that leads to it
            for (const Statement& statement : statements) follow(statement);
    }

    /// For an operand, or for an address such as "%rd4+8".
    [[nodiscard]] std::optional<LocalPointer> in(std::string_view operand) const {
        const auto base = trim(before(operand, "+"));
        if (is_frame_register(base)) {
            const long offset = to_integer<long>(trim(after(operand, "+"))).value_or(0);
            const auto next = frame_offsets_.upper_bound(offset);
            return LocalPointer{{stack_frame, next == frame_offsets_.begin() ? offset : *std::prev(next)}};
        }
        if (base.starts_with(trigonometry_table)) return LocalPointer{{trigonometry_table, 0}};
        const auto found = registers_.find(base);
        return found == registers_.end() ? std::nullopt : std::optional(found->second);
    }

private:
    [[nodiscard]] std::optional<LocalPointer> result_of(const Statement& statement) const {
        const auto name = statement.name();
        std::optional<LocalPointer> result;
        if (name == "mov" || name == "cvta" || name == "cvt") {
            result = in(statement.operand(1));
            if (!result && statement.opcode.starts_with("cvta.to.local"))  // the address of a caller's variable
                result = LocalPointer{{statement.operand(1), 0}};
        } else if (name == "selp") {
            const auto other = in(statement.operand(2));
            result = in(statement.operand(1)).or_else([&] { return other; });
            if (result && other && other->slot == result->slot) result->is_indexed = true;
        } else if (name == "add" || name == "sub" || name == "or" || name == "mad") {
            bool has_index = false;
            for (const auto operand : statement.operands | std::views::drop(1)) {
                const auto pointer = in(operand);
                if (pointer && result) return std::nullopt;  // a distance between two
                if (pointer) result = pointer;
                has_index |= !pointer && !names_in(operand).empty();
            }
            if (result) result->is_indexed |= has_index;
        }
        return result;
    }

    void follow(const Statement& statement) {
        const auto target = statement.operand(0);
        if (statement.kind != LineKind::instruction || is_frame_register(target)) return;
        if (const auto offset = to_integer<long>(statement.operand(2));
            offset && statement.name() == "add" && is_frame_register(statement.operand(1))) {
            frame_offsets_.insert(*offset);
            return define(target, {{stack_frame, *offset}}, statement.ptx_line);
        }
        if (const auto result = result_of(statement)) define(target, *result, statement.ptx_line);
    }

    /// A register that gets two addresses in one slot steps through it, or picks an element.
    void define(std::string_view name, const LocalPointer& value, int ptx_line) {
        LocalPointer& known = registers_.try_emplace(name, value).first->second;
        const bool is_second = first_lines_.try_emplace(name, ptx_line).first->second != ptx_line;
        known.is_indexed |= value.is_indexed || (is_second && known.slot == value.slot);
    }

    std::map<std::string_view, LocalPointer> registers_;
    std::map<std::string_view, int> first_lines_;
    std::set<long> frame_offsets_;
};

/// The line in the .loc directive that holds for each line of the function; empty where none does.
std::vector<std::string_view> source_lines_of(const PtxFunction& function, const std::vector<std::string_view>& lines) {
    std::vector<std::string_view> source_lines;
    std::string_view current;
    for (int number = function.first_line; number <= function.last_line; ++number) {
        if (const auto line = trim(lines[number - 1]); line.starts_with(".loc\t") || line.starts_with(".loc "))
            current = before(after(trim(line.substr(4)), " "), " ");
        source_lines.push_back(current);
    }
    return source_lines;
}

struct SlotAccess {
    int ptx_line = 0;
    std::string_view source_line;
    LocalPointer pointer;
    LocalCause cause = LocalCause::variable;
};

/// Reads a function in the order of its text.
class SlotUses {
public:
    explicit SlotUses(const std::vector<Statement>& statements) : pointers_(statements) {}

    void read(const Statement& statement, std::string_view source_line) {
        if (statement.opcode.starts_with("st.param"))
            if (const auto argument = pointers_.in(statement.operand(1))) arguments_.push_back(argument->slot);
        if (statement.name() == "call") finish_call(std::ranges::contains(statement.operands, "vprintf"));
        const auto pointer = is_load_or_store(statement) ? pointers_.in(statement.address()) : std::nullopt;
        if (!pointer) return;
        if (pointer->slot.first == trigonometry_table) {
            has_read_table_ = true;
            return;
        }
        if (statement.name() == "ld") {
            unread_stores_.erase(pointer->slot);
        } else {
            if (std::exchange(has_read_table_, false)) math_slots_.emplace(pointer->slot, source_line);
            if (!pointer->is_indexed) unread_stores_[pointer->slot].push_back(accesses_.size());
        }
        accesses_.push_back({statement.ptx_line, source_line, *pointer});
    }

    [[nodiscard]] std::map<int, LocalCause> causes(bool is_math_library) {
        std::set<StackSlot> indexed;
        for (SlotAccess& access : accesses_) {
            if (access.cause == LocalCause::variable && (is_math_library || is_math(access)))
                access.cause = LocalCause::math;
            if (access.cause == LocalCause::variable && access.pointer.is_indexed) indexed.insert(access.pointer.slot);
        }
        std::map<int, LocalCause> by_line;
        for (const SlotAccess& access : accesses_)
            by_line[access.ptx_line] = access.cause == LocalCause::variable && indexed.contains(access.pointer.slot)
                                           ? LocalCause::array
                                           : access.cause;
        return by_line;
    }

private:
    /// What printf is the first to read of a slot is its arguments.
    void finish_call(bool is_printf) {
        for (const StackSlot& slot : std::exchange(arguments_, {}))
            for (const std::size_t store : std::exchange(unread_stores_[slot], {}))
                if (is_printf) accesses_[store].cause = LocalCause::call;
    }

    /// For a large argument, sinf and its kin multiply by a table into an array. Their code has the line of the call.
    [[nodiscard]] bool is_math(const SlotAccess& access) const {
        const StackSlot& slot = access.pointer.slot;
        if (access.source_line != "0") return math_slots_.contains({slot, access.source_line});
        const auto first = math_slots_.lower_bound({slot, ""});
        return first != math_slots_.end() && first->first == slot;
    }

    LocalPointers pointers_;
    std::vector<SlotAccess> accesses_;
    std::map<StackSlot, std::vector<std::size_t>> unread_stores_;
    std::vector<StackSlot> arguments_;  // of the coming call
    std::set<std::pair<StackSlot, std::string_view>> math_slots_;
    bool has_read_table_ = false;
};

}  // namespace

std::map<int, LocalCause> local_causes_in_ptx(std::string_view symbol, const PtxFunction& function,
                                              const std::vector<std::string_view>& lines) {
    const auto statements = parse_statements(function_text(function, lines).body, function.body_line);
    const auto source_lines = source_lines_of(function, lines);
    SlotUses uses(statements);
    for (const Statement& statement : statements)
        if (statement.kind == LineKind::instruction)
            uses.read(statement, source_lines.at(statement.ptx_line - function.first_line));
    return uses.causes(symbol.starts_with("__internal_") || symbol.starts_with("__nv_"));
}

}  // namespace spillway
