#include "engine/instrument/ptx_edits.hpp"

#include <algorithm>

#include "engine/base/text.hpp"

namespace spillway {
namespace {

/// "r<4>" declares r0 to r3.
bool is_declared(std::string_view name, const std::set<std::string_view>& names) {
    return names.contains(name) || names.contains(name.substr(0, name.find_last_not_of("0123456789") + 1));
}

}  // namespace

std::string apply_edits(std::string_view ptx, std::vector<PtxEdit> edits) {
    std::ranges::stable_sort(edits, {}, [](const PtxEdit& edit) { return edit.replaced.data(); });
    std::string result;
    std::size_t done = 0;
    for (const PtxEdit& edit : edits) {
        const std::size_t at = edit.replaced.data() - ptx.data();
        result.append(ptx.substr(done, at - done)).append(edit.text);
        done = at + edit.replaced.size();
    }
    return result.append(ptx.substr(done));
}

std::string_view start_of_declarations(std::string_view ptx) {
    const auto declarations = after(after(ptx, "\n.address_size"), "\n");
    return declarations.empty() ? std::string_view() : declarations.substr(0, 0);
}

void replace_bounds(std::string_view head, int registers, std::vector<PtxEdit>& edits) {
    for (const auto line : split(head, '\n')) {
        const auto directive = trim(line);
        for (const char* bound : {".maxntid", ".minnctapersm", ".maxnreg"})
            if (directive.starts_with(bound)) edits.push_back({directive, ""});
    }
    edits.push_back({head.substr(head.size() - 1, 0), fmt(".maxnreg {}\n", registers)});
}

DeclaredRegisters::DeclaredRegisters(const FunctionCode& function) {
    for (const Statement& statement : function.statements) {
        if (!statement.opcode.starts_with(".reg")) continue;
        for (const auto name : names_in(statement.text)) {
            registers_.insert(name);
            if (statement.text.contains(".pred")) predicates_.insert(name);
        }
    }
}

bool DeclaredRegisters::are_base_of(std::string_view address) const {
    const auto base = trim(address.substr(0, address.find_first_of("+-")));
    return base.starts_with('%') || is_declared(base, registers_);
}

bool DeclaredRegisters::is_predicate(std::string_view name) const {
    return name.starts_with('!') || is_declared(name, predicates_);
}

}  // namespace spillway
