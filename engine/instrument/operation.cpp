#include "engine/instrument/operation.hpp"

#include <algorithm>
#include <array>

#include "engine/base/text.hpp"

namespace spillway {
namespace {

/// Whether `word` is one of `words`, each of which has a blank on either side.
bool is_among(std::string_view word, std::string_view words) {
    if (word.empty()) return false;
    for (auto at = words.find(word); at != std::string_view::npos; at = words.find(word, at + 1))
        if (at > 0 && words[at - 1] == ' ' && words.substr(at + word.size()).starts_with(' ')) return true;
    return false;
}

constexpr std::string_view flow_names = " bra brx call ret exit trap ";
constexpr std::string_view special_names = " div rcp sqrt rsqrt ex2 lg2 sin cos tanh ";
constexpr std::string_view integer_names =
    " add addc sub subc mul mul24 div rem abs neg min max and or xor not cnot lop3 shl shr shf popc clz bfind fns brev"
    " bfe bfi bmsk szext prmt sad ";
/// These move, convert, compare or wait, and ask nothing of global memory.
constexpr std::string_view workless_names =
    " mov cvt cvta set setp selp slct testp copysign isspacep mapa getctarank shfl vote match redux activemask elect"
    " movmatrix bar barrier membar fence mbarrier griddepcontrol nanosleep prefetch prefetchu createpolicy discard"
    " applypriority alloca stacksave stackrestore setmaxnreg pmevent brkpt istypep txq suq ";

struct DataType {
    std::string_view name;
    int bits = 0;  // of one number
    int packed = 1;
    std::optional<Precision> precision;
};

std::optional<DataType> type_named(std::string_view word) {
    DataType type{word};
    if (word.ends_with("x2")) type.packed = 2;
    word = before(word, "x");
    if (word.size() >= 4 && word[0] == 'e' && word[2] == 'm') return DataType{type.name, 8, 1, Precision::narrow};
    const auto letters = word.substr(0, word.find_first_of("0123456789"));
    type.bits = to_integer(word.substr(letters.size())).value_or(0);
    if (type.bits <= 0 || type.bits > 128 || !is_among(letters, " b u s f bf tf ")) return std::nullopt;
    if (letters == "bf") type.precision = Precision::bfloat16;
    if (letters == "tf") type.precision = Precision::tf32;
    if (letters == "f")
        type.precision = type.bits == 16 ? Precision::half : type.bits == 32 ? Precision::fp32 : Precision::fp64;
    return type;
}

/// What the words of an opcode say.
struct Modifiers {
    std::vector<DataType> types;
    int vector = 1;
    int matrices = 1;
    std::string_view shape;  // "m16n8k16"
    std::array<int, 3> mnk{};

    explicit Modifiers(std::string_view opcode) {
        const auto size = [](std::string_view digits) { return std::min(leading_integer(digits).value_or(0), 512); };
        for (const auto word : split(after(opcode, "."), '.')) {
            if (const auto type = type_named(word)) types.push_back(*type);
            if (is_among(word, " v2 v4 v8 ")) vector = word[1] - '0';
            if (is_among(word, " x2 x4 ")) matrices = word[1] - '0';
            if (!word.starts_with('m') || size(word.substr(1)) == 0) continue;
            shape = word;
            mnk = {size(word.substr(1)), size(after(word, "n")), size(after(word, "k"))};
        }
    }
};

Operation not_understood() {
    return {.is_understood = false};
}

Operation arithmetic_operation(std::string_view name, const DataType& type) {
    Operation operation;
    if (!type.precision) {
        const int each = is_among(name, " mad madc mad24 ") ? 2 : name == "dp2a" ? 4 : name == "dp4a" ? 8 : 1;
        operation.integer_operations = static_cast<std::uint64_t>(each) * type.packed;
        return operation;
    }
    FloatWork& work = operation.arithmetic;
    work.precision = *type.precision;
    if (name == "add" || name == "sub") work.adds = type.packed;
    if (name == "mul") work.multiplies = type.packed;
    if (name == "fma" || name == "mad") work.fmas = type.packed;
    if (is_among(name, special_names)) work.others = type.packed;
    return operation;
}

Operation matrix_operation(const Statement& instruction, const Modifiers& modifiers) {
    const auto [m, n, k] = modifiers.mnk;
    if (k == 0 || modifiers.types.size() < 2) return not_understood();
    // wmma leaves out the type of its factors when that is half.
    const DataType factors = modifiers.types.size() > 2 ? modifiers.types[1] : *type_named("f16");
    const bool is_fourfold = modifiers.shape == "m8n8k4" && factors.bits == 16;  // a product for each eight lanes
    const int threads = instruction.name() == "wgmma" ? 128 : is_fourfold ? 8 : 32;
    const std::uint64_t share = std::uint64_t{2} * m * n * k / threads;
    if (!factors.precision) return {.integer_operations = share};
    return {.arithmetic = {.precision = *factors.precision, .matrix_flops = share},
            .matrix_shape = fmt("{}.{}.{}", instruction.name(), modifiers.shape, factors.name)};
}

Operation memory_operation(const Statement& instruction, Access access) {
    if (instruction.has("local") || instruction.has("const") || instruction.has("param")) return {};
    if (instruction.address().empty()) return not_understood();
    if (instruction.has("global")) access.space = StateSpace::global;
    if (instruction.has("shared")) access.space = StateSpace::shared;
    return {.access = access};
}

Operation plain_access(const Statement& instruction, const Modifiers& modifiers) {
    const auto name = instruction.name();
    const DataType& type = modifiers.types.back();
    const int numbers = type.packed * modifiers.vector;
    const bool is_atomic = name == "atom" || name == "red";
    Operation operation = memory_operation(
        instruction, {.bytes = numbers * type.bits / 8, .loads = name != "st", .stores = name == "st" || is_atomic});
    if (is_atomic && !type.precision) operation.integer_operations = numbers;
    if (is_atomic && type.precision && instruction.has("add"))
        operation.arithmetic = {.precision = *type.precision, .others = static_cast<std::uint64_t>(numbers)};
    return operation;
}

Operation fragment_access(const Statement& instruction, const Modifiers& modifiers) {
    const auto [m, n, k] = modifiers.mnk;
    const int numbers = instruction.has("a") ? m * k : instruction.has("b") ? k * n : m * n;
    const bool loads = instruction.has("load");
    return memory_operation(
        instruction,
        {.bytes = numbers * modifiers.types.back().bits / 8 / 32, .loads = loads, .stores = !loads, .lanes = 0});
}

/// A PTX literal: decimal, hexadecimal, binary or octal, and unsigned or not.
std::optional<int> integer_literal(std::string_view text) {
    std::string digits = lower_case(text);
    if (digits.ends_with('u')) digits.pop_back();
    if (digits.starts_with("0x") || digits.starts_with("0b"))
        return to_integer(digits.substr(2), digits[1] == 'x' ? 16 : 2);
    return to_integer(digits, digits.starts_with('0') ? 8 : 10);
}

/// What cp.async does not read of its size, it fills with zeros.
Operation copy_operation(const Statement& instruction) {
    if (instruction.address(1).empty()) return {};  // it commits, waits or prefetches
    const auto bytes = integer_literal(instruction.operand(2));
    if (instruction.has("bulk") || !bytes || *bytes < 4 || *bytes > 16) return not_understood();
    const std::size_t policies = instruction.opcode.contains("cache_hint") ? 1 : 0;
    const auto source_size = instruction.operands.size() > 3 + policies ? instruction.operand(3) : "";
    const auto fixed = source_size.empty() ? bytes : integer_literal(source_size);
    if (fixed == 0) return {};
    return {.access = Access{.space = StateSpace::global,
                             .address = 1,
                             .bytes = std::min(fixed.value_or(*bytes), *bytes),
                             .loads = true,
                             .source_size = std::string(fixed ? "" : source_size)}};
}

}  // namespace

Operation operation_of(const Statement& instruction) {
    const auto name = instruction.name();
    if (is_among(name, workless_names) || changes_flow(instruction) || instruction.has("pred")) return {};
    if (name == "cp") return copy_operation(instruction);
    if (name == "wgmma" && !instruction.has("mma_async")) return {};
    const Modifiers modifiers(instruction.opcode);
    if (modifiers.types.empty()) return not_understood();
    if (is_among(name, " ld ldu st atom red ")) return plain_access(instruction, modifiers);
    if (name == "mma" || name == "wgmma" || (name == "wmma" && instruction.has("mma")))
        return matrix_operation(instruction, modifiers);
    if (name == "wmma") return fragment_access(instruction, modifiers);
    if (name == "ldmatrix" || name == "stmatrix") {
        if (modifiers.shape != "m8n8") return not_understood();
        const bool loads = name == "ldmatrix";
        return memory_operation(instruction,
                                {.bytes = 16, .loads = loads, .stores = !loads, .lanes = 8 * modifiers.matrices});
    }
    if (is_among(name, " fma mad madc mad24 dp2a dp4a ") || is_among(name, integer_names) ||
        is_among(name, special_names))
        return arithmetic_operation(name, modifiers.types.front());
    return not_understood();
}

bool changes_flow(const Statement& instruction) {
    return is_among(instruction.name(), flow_names);
}

}  // namespace spillway
