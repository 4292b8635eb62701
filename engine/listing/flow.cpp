#include "engine/listing/flow.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "engine/base/text.hpp"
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

/// Nothing leads to the endless loop that pads a function's end.
bool is_padding(const Edges& incoming, std::size_t head) {
    return std::ranges::none_of(incoming[head], [&](std::size_t from) { return from < head; });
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
        for (const auto target :
             branches || is_call_of_label(text) ? targets_of(text) : std::vector<std::string_view>())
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

std::vector<std::pair<std::size_t, std::size_t>> straight_runs(const Listing& sass) {
    std::vector<std::pair<std::size_t, std::size_t>> runs;
    for (std::size_t row = 0; row < sass.size(); ++row) {
        if (sass[row].kind != LineKind::instruction) continue;
        if (runs.empty() || runs.back().second != row || is_jump(sass[row - 1].text)) runs.emplace_back(row, row);
        ++runs.back().second;
    }
    return runs;
}

std::vector<std::vector<std::size_t>> loops_of(const Listing& sass) {
    const Edges incoming = predecessors(sass);
    std::vector<std::vector<std::size_t>> loops;
    for (std::size_t head = 0; head < sass.size(); ++head) {
        if (is_padding(incoming, head)) continue;
        std::set<std::size_t> body;
        for (const std::size_t latch : incoming[head])
            if (latch > head) body.merge(loop_body(incoming, head, latch));
        if (!body.empty()) loops.emplace_back(body.begin(), body.end());
    }
    return loops;
}

std::vector<int> loop_depths(const Listing& sass) {
    std::vector<int> depths(sass.size());
    for (const auto& loop : loops_of(sass))
        for (const std::size_t row : loop) ++depths[row];
    return depths;
}

std::vector<Branch> branches_of(const Listing& sass) {
    const Edges incoming = predecessors(sass);
    std::vector<Branch> branches;
    for (std::size_t to = 0; to < sass.size(); ++to)
        for (const std::size_t from : incoming[to])
            if (from + 1 != to && (from != to + 1 || !is_padding(incoming, to))) branches.push_back({from, to});
    std::ranges::stable_sort(
        branches, {}, [](const Branch& each) { return std::max(each.from, each.to) - std::min(each.from, each.to); });
    std::vector<std::map<std::size_t, std::size_t>> levels;  // the first and last row of each arrow
    for (Branch& branch : branches) {
        const auto [first, last] = std::minmax(branch.from, branch.to);
        const auto level = std::ranges::find_if(levels, [&](const auto& taken) {
            const auto later = taken.upper_bound(last);
            return later == taken.begin() || std::prev(later)->second < first;
        });
        branch.level = static_cast<int>(level - levels.begin());
        (level == levels.end() ? levels.emplace_back() : *level).emplace(first, last);
    }
    return branches;
}

}  // namespace spillway
