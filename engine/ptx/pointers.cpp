#include "engine/ptx/pointers.hpp"

#include <algorithm>

#include "engine/base/text.hpp"
#include "engine/ptx/statements.hpp"

namespace spillway {
namespace {

/// Which operands' address a statement passes on to its first.
std::vector<std::size_t> address_sources(const Statement& statement) {
    const auto name = statement.name();
    if (name == "mov" || name == "cvta" || name == "sub") return {1};
    if (name == "add" || name == "selp") return {1, 2};
    return name == "mad" ? std::vector<std::size_t>{3} : std::vector<std::size_t>();
}

}  // namespace

std::vector<std::optional<std::string>> pointee_types(const PtxFunction& kernel, std::string_view body) {
    std::vector<std::optional<std::string>> types(kernel.parameters.size());
    std::map<std::string_view, std::size_t> holders;  // from a parameter or a register, to the parameter's index
    for (std::size_t i = 0; i < types.size(); ++i) {
        const PtxDeclaration& parameter = kernel.parameters[i];
        if (parameter.bytes() == 8 && !parameter.count && parameter.type != "f64") holders[parameter.name] = i;
        if (parameter.is_pointer) types[i] = "";
    }
    const auto parameter_in = [&](std::string_view operand) -> std::optional<std::size_t> {
        const auto found = holders.find(trim(before(operand, "+")));
        return found == holders.end() ? std::nullopt : std::optional(found->second);
    };
    for (const Statement& statement : parse_statements(body, kernel.body_line)) {
        if (statement.has("param")) {
            if (const auto loaded = statement.name() == "ld" ? parameter_in(statement.address()) : std::nullopt)
                holders[statement.operand(0)] = *loaded;
            continue;
        }
        for (const int skip : {0, 1}) {
            const auto accessed = parameter_in(statement.address(skip));
            if (!accessed) continue;
            const auto type = statement.opcode.substr(statement.opcode.rfind('.') + 1);
            if (types[*accessed].value_or("").empty()) types[*accessed] = ptx_type_bytes(type) > 0 ? type : "";
        }
        std::optional<std::size_t> passed;  // of a pointer and an offset, the pointer
        for (const std::size_t source : address_sources(statement))
            if (const auto held = parameter_in(statement.operand(source)); held && (!passed || types[*held]))
                passed = held;
        if (!passed) continue;
        holders[statement.operand(0)] = *passed;
        if (statement.name() == "cvta" && !types[*passed]) types[*passed] = "";
    }
    return types;
}

}  // namespace spillway
