#include "engine/instrument/kernel_code.hpp"

#include <algorithm>
#include <map>

#include "engine/base/text.hpp"
#include "engine/listing/profiled_lines.hpp"
#include "engine/listing/ptx.hpp"
#include "engine/ptx/module.hpp"

namespace spillway {
namespace {

FunctionCode read_function(const std::vector<std::string_view>& lines, const PtxFunction& function) {
    const auto [head, body] = function_text(function, lines);
    return {head, parse_statements(body, function.body_line)};
}

bool calls_indirectly(const FunctionCode& function) {
    return std::ranges::any_of(function.statements, [](const Statement& statement) {
        return statement.name() == "call" && is_indirect(statement);
    });
}

}  // namespace

KernelCode read_kernel_code(const Build& build, const Kernel& kernel) {
    const PtxModule module = parse_ptx_module(build.ptx);
    if (!module.functions.contains(kernel.symbol)) return {};
    const auto lines = split(build.ptx, '\n');
    KernelCode code;
    std::map<int, Location> origins;  // from lines of PTX to lines of the source
    const auto add_with_callees = [&](const std::string& root) {
        std::vector<std::string> symbols = module.callees(root);
        symbols.insert(symbols.begin(), root);
        for (const std::string& symbol : symbols)
            if (code.defined.insert(symbol).second)
                code.functions.push_back(read_function(lines, module.functions.at(symbol)));
        for (const ListingLine& line : with_profiled_lines(list_ptx(build, root), build))
            if (line.kind == LineKind::instruction) origins[line.ptx_line] = line.location();
    };
    add_with_callees(kernel.symbol);
    if (std::ranges::any_of(code.functions, calls_indirectly))
        for (const auto& [symbol, function] : module.functions)
            if (!function.is_kernel && !code.defined.contains(symbol)) add_with_callees(symbol);

    for (FunctionCode& function : code.functions) {
        for (const Statement& statement : function.statements) {
            const auto next = origins.upper_bound(statement.ptx_line);
            function.locations.push_back(next == origins.begin() ? Location{} : std::prev(next)->second);
        }
    }
    return code;
}

std::string_view callee_of(const Statement& call) {
    return call.operand(call.operand(0).starts_with('(') ? 1 : 0);
}

bool is_indirect(const Statement& call) {
    // Only such a call ends in the name of a prototype or of a list of targets.
    return call.operands.size() > 1 && !call.operands.back().starts_with('(') &&
           call.operands.back() != callee_of(call);
}

}  // namespace spillway
