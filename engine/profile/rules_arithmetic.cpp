#include <algorithm>
#include <array>

#include "engine/base/text.hpp"
#include "engine/instrument/operation.hpp"
#include "engine/profile/rules.hpp"

namespace spillway {
namespace {

constexpr double least_heat = 0.01;

/// The instructions of one function that came from one line of the source.
struct Line {
    Location location;
    Tokens text;
    const Values& values;
    std::vector<const Statement*> instructions;

    [[nodiscard]] bool says(std::string_view word) const { return std::ranges::contains(text, word, &Token::text); }
    [[nodiscard]] bool has_opcode(std::string_view start) const {
        return std::ranges::any_of(instructions, [&](const Statement* it) { return it->opcode.starts_with(start); });
    }
};

bool is_double_literal(const Token& token) {
    const std::string text = lower_case(token.text);
    if (token.kind == TokenKind::word) return token.text.starts_with("M_");  // M_PI and its kin
    return token.kind == TokenKind::number && !text.starts_with("0x") && !text.ends_with('f') &&
           (text.contains('.') || text.contains('e'));
}

/// The names that the source's typedefs, aliases and macros give to double.
std::set<std::string> names_of_double(const Source& source) {
    std::set<std::string> names{"double"};
    const std::string text = replace_all(source.text, "#define", "using");
    const std::vector tokens = tokenize(text);
    for (const auto& [first, second, third, fourth] : std::views::adjacent<4>(tokens)) {
        if (first.text == "typedef" && second.text == "double") names.emplace(third.text);
        if (first.text == "using" && (third.text == "=" ? fourth : third).text == "double") names.emplace(second.text);
    }
    return names;
}

/// Whether the line assigns to a variable whose nearest declaration above it is of a double.
bool assigns_to_double(const Survey& survey, const Line& line, const std::set<std::string>& doubles) {
    constexpr int reach = 100;
    const auto is_type = [&](const Token& token) {
        return token.text == "float" || doubles.contains(std::string(token.text));
    };
    for (const auto& [name, sign] : std::views::pairwise(line.text)) {
        if (name.kind != TokenKind::word ||
            !std::set<std::string_view>{"=", "+=", "-=", "*=", "/="}.contains(sign.text))
            continue;
        const std::optional<bool> is_double = [&]() -> std::optional<bool> {
            for (Location above = line.location; above.line() > std::max(0, line.location.line() - reach);
                 --(above.header.empty() ? above.source_line : above.header_line))
                for (const auto& [type, declared] : std::views::pairwise(survey.text_at(above)))
                    if (declared.text == name.text && is_type(type)) return type.text != "float";
            return std::nullopt;
        }();
        if (is_double.value_or(false)) return true;
    }
    return false;
}

/// Whether no line of the kernel has the word double, and no double comes from or goes to its caller or memory.
bool is_float_kernel(const Survey& survey, const std::set<std::string>& doubles) {
    const FunctionCode& kernel = survey.code.functions.front();
    const auto moves_double = [](const Statement& statement) {
        return statement.has("f64") && (statement.has("global") || statement.has("shared") || statement.has("const") ||
                                        statement.address().contains("_param_"));
    };
    std::map<std::string, std::pair<Location, int>> spans;  // the first and last line in each file
    for (const Location& line : kernel.locations) {
        if (!line.is_known()) continue;
        auto& [first, last] = spans.try_emplace(line.header, line, 0).first->second;
        if (line.line() < first.line()) first = line;
        last = std::max(last, line.line());
    }
    for (auto [line, last] : spans | std::views::values)
        for (; line.line() <= last; ++(line.header.empty() ? line.source_line : line.header_line))
            if (std::ranges::any_of(survey.text_at(line),
                                    [&](const Token& token) { return doubles.contains(std::string(token.text)); }))
                return false;
    return !survey.facts.kernel.signature.contains("double") && std::ranges::none_of(kernel.statements, moves_double);
}

std::optional<Finding> accidental_double(const Line& line, bool is_in_float_kernel,
                                         const std::set<std::string>& doubles) {
    const bool comes_back = line.has_opcode("cvt.rn.f32.f64") || line.has_opcode("cvt.rn.ftz.f32.f64");
    const bool widens = line.has_opcode("cvt.f64.f32") || line.has_opcode("cvt.ftz.f64.f32");
    if (!widens || !(comes_back || is_in_float_kernel) ||
        std::ranges::any_of(doubles, [&](const std::string& name) { return line.says(name); }))
        return std::nullopt;
    int operations = 0;
    bool has_constant = false;
    for (const Statement* instruction : line.instructions) {
        const FloatWork work = operation_of(*instruction).arithmetic;
        const bool is_other_work = is_in_float_kernel && (instruction->name() == "call" ||
                                                          (instruction->name() == "setp" && instruction->has("f64")));
        if (!is_other_work && (work.precision != Precision::fp64 || work.flops() == 0)) continue;
        ++operations;
        has_constant |= instruction->text.contains(", 0d");
    }
    const auto literal = std::ranges::find_if(line.text, is_double_literal);
    if (operations == 0 || (literal == line.text.end() && !has_constant)) return std::nullopt;
    const bool can_take_suffix = literal != line.text.end() && literal->kind == TokenKind::number;
    return Finding{
        .kind = FindingKind::accidental_double,
        .evidence = fmt(
            "A float is widened for {} in double precision, {}.", count_of(operations, "operation", "operations"),
            comes_back ? "and the result is rounded to float again" : "though the kernel takes and gives no double"),
        .advice = can_take_suffix ? fmt("Write {0}f for {0}, and likewise any other constant here.", literal->text)
                                  : "Make the constants floats, and call the float form of each function."};
}

/// The compiler gives code that it moved to a loop's exit the line of the loop's head. The constant tells its own.
Location line_with_constant(const Survey& survey, const Line& line) {
    constexpr int reach = 100;
    if (!line.says("for") && !line.says("while")) return line.location;
    for (Location next = line.location; next.line() < line.location.line() + reach;
         ++(next.header.empty() ? next.source_line : next.header_line))
        if (std::ranges::any_of(survey.text_at(next), [&](const Token& token) {
                return token.line == next.line() && is_double_literal(token);
            }))
            return next;
    return line.location;
}

std::optional<Finding> common_value(const Line& line) {
    for (const Statement* instruction : line.instructions) {
        if (instruction->name() == "red" || line.values.sameness(instruction->operand(0)) != Sameness::in_launch)
            continue;
        if (operation_of(*instruction).arithmetic.others == 0) continue;
        return Finding{.kind = FindingKind::common_value,
                       .evidence = fmt("Every thread runs {} on the same numbers, which come from the arguments and "
                                       "constants alone.",
                                       instruction->opcode),
                       .advice = "Compute it once on the host and pass it as an argument."};
    }
    return std::nullopt;
}

Finding costly(std::string evidence, std::string advice) {
    return {.kind = FindingKind::costly_math, .evidence = std::move(evidence), .advice = std::move(advice)};
}

std::optional<Finding> costly_division(const Line& line, const Statement& instruction, bool is_in_loop) {
    const auto name = instruction.name();
    if (name != "div" && name != "rcp" && name != "rem") return std::nullopt;
    const auto divisor = instruction.operand(name == "rcp" ? 1 : 2);
    const bool is_fixed = line.values.sameness(divisor) == Sameness::in_launch;
    const bool is_single = instruction.has("f32");
    if (!is_single && !instruction.has("f64")) {
        if (!is_fixed || !is_in_loop || names_in(divisor).empty()) return std::nullopt;
        return costly("A loop divides integers by an argument, for which the GPU has no single instruction.",
                      "Make the divisor a compile-time constant, or step the quotient and remainder with the loop.");
    }
    if (!instruction.has("rn")) return std::nullopt;
    if (const Statement* root = line.values.writer(divisor); root != nullptr && root->name() == "sqrt")
        return costly("It takes an exact square root and then divides by it exactly: two series of instructions.",
                      fmt("Multiply by {}, if the last bits may differ.", is_single ? "rsqrtf(x)" : "rsqrt(x)"));
    if (is_fixed)
        return costly(
            "It divides by a number that is the same for every thread. An exact division is a series of "
            "instructions.",
            "Multiply by the reciprocal, worked out beforehand, if the last bit may differ.");
    if (!is_single || !is_in_loop) return std::nullopt;
    return costly("A loop holds an exact division, which is a series of instructions.",
                  "Try __fdividef(a, b), if the last two bits may differ and b stays under 2^126.");
}

/// Library functions are inlined without a trace of their names, so the name is taken from the source.
std::optional<Finding> costly_function(const Line& line) {
    constexpr std::array names{"powf", "tanf", "sincosf", "sinf", "cosf", "logf", "log2f", "log10f", "expf", "exp10f"};
    const auto* name = std::ranges::find_if(names, [&](const char* candidate) { return line.says(candidate); });
    if (name == names.end()) return std::nullopt;
    constexpr int fewest_operations = 5;  // a call with constant arguments has fewer
    const auto operations = std::ranges::count_if(line.instructions, [](const Statement* instruction) {
        const FloatWork work = operation_of(*instruction).arithmetic;
        return work.precision == Precision::fp32 && work.flops() > 0;
    });
    if (operations < fewest_operations) return std::nullopt;
    return costly(fmt("{} is accurate for any argument, and the line compiles to {} instructions of PTX.", *name,
                      line.instructions.size()),
                  fmt("Try __{}, which uses the special function unit, if less accuracy will do.", *name));
}

std::optional<Finding> costly_math(const Survey& survey, const Line& line) {
    const CompileOptions& options = survey.facts.build.options;
    const bool is_fast = options.fast_math || std::ranges::any_of(options.flags, [](const std::string& flag) {
                             return flag.ends_with("use_fast_math");
                         });
    if (auto found = is_fast ? std::nullopt : costly_function(line)) return found;
    // A division that the source does not show is a library's own.
    const auto divides = [](const Token& token) { return token.text.starts_with('/') || token.text.starts_with('%'); };
    if (std::ranges::none_of(line.text, divides)) return std::nullopt;
    for (const Statement* instruction : line.instructions)
        if (auto found = costly_division(line, *instruction, survey.is_in_loop(instruction->ptx_line))) return found;
    return std::nullopt;
}

}  // namespace

void check_arithmetic(const Survey& survey, Findings& findings) {
    const std::set doubles = names_of_double(survey.facts.source);
    const bool is_for_floats = !survey.code.functions.empty() && is_float_kernel(survey, doubles);
    for (std::size_t index = 0; index < survey.code.functions.size(); ++index) {
        const FunctionCode& function = survey.code.functions[index];
        std::map<Location, std::vector<const Statement*>> by_line;
        for (std::size_t i = 0; i < function.statements.size(); ++i)
            if (function.statements[i].kind == LineKind::instruction && function.locations[i].is_known())
                by_line[function.locations[i]].push_back(&function.statements[i]);
        for (auto& [location, instructions] : by_line) {
            const double heat = survey.heat(location);
            if (heat == 0) continue;
            const Line line{location, survey.text_at(location), survey.values[index], std::move(instructions)};
            const auto add = [&](std::optional<Finding> finding, double share) {
                if (!finding) return;
                finding->location =
                    finding->kind == FindingKind::accidental_double ? line_with_constant(survey, line) : line.location;
                finding->weight = heat * share;
                findings.push_back(std::move(*finding));
            };
            if (auto found = accidental_double(line, is_for_floats, doubles);
                found && !assigns_to_double(survey, line, doubles))
                add(found, 0.8);
            if (heat < least_heat) continue;
            // Inside a library function, the user cannot move one instruction to the host.
            if (!costly_function(line)) add(common_value(line), 0.4);
            add(costly_math(survey, line), 0.5);
        }
    }
}

}  // namespace spillway
