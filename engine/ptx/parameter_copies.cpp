#include "engine/ptx/parameter_copies.hpp"

#include <algorithm>

#include "engine/base/text.hpp"

namespace spillway {
namespace {

std::vector<std::string_view> registers_in(std::string_view operands) {
    std::vector<std::string_view> names;
    for (auto rest = after(operands, "%"); !rest.empty(); rest = after(rest, "%"))
        names.emplace_back(rest.begin(), std::ranges::find_if_not(rest, is_identifier_char));
    return names;
}

/// 16 for "st.local.v4.f32".
std::size_t access_bytes(std::string_view opcode) {
    return ptx_type_bytes(opcode.substr(opcode.rfind('.') + 1)) * (opcode.contains(".v4")   ? 4
                                                                   : opcode.contains(".v2") ? 2
                                                                                            : 1);
}

/// Follows what is loaded from each parameter through the moves that lead to a store.
class CopyFinder {
public:
    void read(std::string_view line, int number) {
        const auto opcode = line.substr(0, line.find_first_of(" \t"));
        const auto operands = line.substr(opcode.size());
        if (opcode == ".param" && line.contains('['))
            copies[leading_integer(after(line, "_param_")).value_or(0)].bytes =
                leading_integer(after(line, "[")).value_or(0);
        if (opcode == ".local") frame_bytes += leading_integer(after(line, "[")).value_or(0);
        if (opcode.starts_with("ld.param."))
            load(before(operands, "["), after(operands, "["));
        else if (opcode.starts_with("st.local.") || (opcode.starts_with("st.") && operands.contains("[%SP")))
            store(after(operands, "]"), access_bytes(opcode), number);
        else if (opcode.starts_with("mov.") || opcode.starts_with("cvt.") || opcode.starts_with("prmt.") ||
                 (opcode.starts_with("add.") && held_in(after(operands, ",")).value_or(Held{}).is_address))
            move(operands);
    }

    struct Copy {
        std::size_t bytes = 0;
        std::size_t stored = 0;
        std::vector<int> lines;
    };
    std::map<std::size_t, Copy> copies;  // for each parameter that is a struct or an array
    std::size_t frame_bytes = 0;

private:
    struct Held {
        std::size_t parameter = 0;
        bool is_address = false;
        bool is_in_loop = false;  // loaded through a register, as by the loop that copies a large one
    };

    [[nodiscard]] std::optional<Held> held_in(std::string_view operands) const {
        if (const auto index = leading_integer(after(operands, "_param_")))
            return Held{static_cast<std::size_t>(*index), true};
        for (const auto name : registers_in(operands))
            if (const auto found = held_.find(name); found != held_.end()) return found->second;
        return std::nullopt;
    }

    void load(std::string_view targets, std::string_view address) {
        if (const auto from = held_in(address); from && from->is_address)
            for (const auto name : registers_in(targets))
                held_[name] = {from->parameter, false, address.starts_with('%')};
    }

    void move(std::string_view operands) {
        const auto targets = before(operands, trim(operands).starts_with('{') ? "}" : ",");
        if (const auto from = held_in(operands.substr(targets.size())))
            for (const auto name : registers_in(targets)) held_[name] = *from;
    }

    void store(std::string_view values, std::size_t bytes, int number) {
        const auto from = held_in(values);
        if (!from || from->is_address || !copies.contains(from->parameter)) return;
        Copy& copy = copies.at(from->parameter);
        copy.stored += from->is_in_loop ? copy.bytes : bytes;
        copy.lines.push_back(number);
    }

    std::map<std::string_view, Held> held_;
};

CopyFinder read_function(const PtxFunction& function, std::span<const std::string_view> ptx) {
    CopyFinder finder;
    for (int number = function.first_line; number <= function.last_line; ++number)
        finder.read(trim(ptx[number - 1]), number);
    return finder;
}

}  // namespace

std::vector<ParameterCopy> find_parameter_copies(const PtxModule& module, const std::string& symbol,
                                                 std::span<const std::string_view> ptx) {
    const PtxFunction& kernel = module.functions.at(symbol);
    const CopyFinder finder = read_function(kernel, ptx);
    std::vector<ParameterCopy> found;
    std::size_t copied = 0;
    for (const auto& [parameter, copy] : finder.copies) {
        // Padding need not be copied. A few members in an array of the kernel's own are no copy.
        const bool is_whole = 4 * copy.stored >= 3 * copy.bytes && finder.frame_bytes >= copy.bytes && copy.bytes > 0;
        const bool may_be_printed = kernel.calls.contains("vprintf") && copy.bytes <= 16;  // a vector's members
        if (!is_whole || may_be_printed) continue;
        found.push_back({parameter, copy.bytes, copy.lines});
        copied += copy.bytes;
    }
    if (found.empty()) return found;
    std::size_t frame_bytes = finder.frame_bytes;
    for (const std::string& callee : module.callees(symbol))
        frame_bytes += read_function(module.functions.at(callee), ptx).frame_bytes;
    for (ParameterCopy& copy : found) copy.is_alone = frame_bytes < copied + 8;  // alignment apart
    return found;
}

}  // namespace spillway
