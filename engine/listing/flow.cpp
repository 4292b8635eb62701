#include "engine/listing/flow.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "engine/listing/instruction.hpp"

namespace spillway {
namespace {

/// A branch names its target as "`(.L_x_1)", and an indirect one lists them in an annotation.
std::vector<std::string_view> targets_of(std::string_view branch) {
    if (branch.contains("BRANCH_TARGETS ")) return split(before(after(branch, "BRANCH_TARGETS "), "\""), ',');
    return {before(after(branch, "`("), ")")};
}

/// The rows from which `latch` is reached without passing `head`. None if that can be done from above the head, as
/// with a rare path that was moved out of line and jumps back.
std::set<std::size_t> loop_body(const Edges& incoming, std::size_t head, std::size_t latch) {
    std::set<std::size_t> body{head};
    for (std::vector<std::size_t> open{latch}; !open.empty();) {
        const std::size_t row = open.back();
        open.pop_back();
        if (row < head) return {};
        if (body.insert(row).second) open.insert(open.end(), incoming[row].begin(), incoming[row].end());
    }
    return body;
}

}  // namespace

Edges successors(const Listing& sass) {
    std::map<std::string_view, std::size_t> labels;
    for (std::size_t row = 0; row < sass.size(); ++row)
        if (sass[row].kind == LineKind::label) labels[before(sass[row].text, ":")] = row;

    Edges edges(sass.size());
    for (std::size_t row = 0; row < sass.size(); ++row) {
        const std::string_view text = sass[row].text;
        const auto mnemonic = mnemonic_of(text);
        const bool branches = mnemonic == "BRA" || mnemonic.starts_with("BRX") || mnemonic == "JMP";
        for (const auto target : branches ? targets_of(text) : std::vector<std::string_view>())
            if (const auto label = labels.find(target); label != labels.end()) edges[row].push_back(label->second);
        // A branch can have a condition among its operands too: "BRA.U UP0, `(.L_x_1)".
        const bool is_conditional = is_predicated(text) || (mnemonic == "BRA" && text.contains(','));
        const bool leaves = (branches || mnemonic == "EXIT" || mnemonic == "RET") && !is_conditional;
        if (!leaves && row + 1 < sass.size()) edges[row].push_back(row + 1);
    }
    return edges;
}

Edges predecessors(const Listing& sass) {
    const Edges outgoing = successors(sass);
    Edges incoming(sass.size());
    for (std::size_t row = 0; row < sass.size(); ++row)
        for (const std::size_t next : outgoing[row]) incoming[next].push_back(row);
    return incoming;
}

std::vector<int> loop_depths(const Listing& sass) {
    const Edges incoming = predecessors(sass);
    std::vector<int> depths(sass.size());
    for (std::size_t head = 0; head < sass.size(); ++head) {
        // Nothing leads to the endless loop that pads a function's end.
        if (std::ranges::none_of(incoming[head], [&](std::size_t from) { return from < head; })) continue;
        std::set<std::size_t> body;
        for (const std::size_t latch : incoming[head])
            if (latch > head) body.merge(loop_body(incoming, head, latch));
        for (const std::size_t row : body) ++depths[row];
    }
    return depths;
}

}  // namespace spillway
