#include "engine/profile/issue_cycles.hpp"

#include <algorithm>

#include "engine/listing/control.hpp"
#include "engine/listing/flow.hpp"
#include "engine/listing/instruction.hpp"
#include "engine/listing/loops.hpp"

namespace spillway {
namespace {

bool starts_function(const ListingLine& line) {
    return line.kind == LineKind::label && !line.text.starts_with(".L_");
}

/// The rows of ptxas's own functions, of the runs that call them, and of the padding at a function's end.
std::vector<bool> uncounted_rows(const Listing& sass) {
    std::vector<bool> uncounted(sass.size());
    const Edges incoming = predecessors(sass);
    bool is_internal = false;
    bool is_reached = true;
    for (std::size_t row = 0; row < sass.size(); ++row) {
        const ListingLine& line = sass[row];
        if (starts_function(line)) is_internal = line.text.contains("__internal_") || line.text.contains("__cuda_sm");
        is_reached = starts_function(line) || std::ranges::any_of(incoming[row], [&](std::size_t from) {
                         return from + 1 == row ? is_reached : from != row + 1;
                     });
        uncounted[row] = is_internal || !is_reached;
    }
    for (const auto& [first, end] : straight_runs(sass)) {
        const std::string& last = sass[end - 1].text;
        if (mnemonic_of(last) == "CALL" && !is_predicated(last) &&
            (last.contains("__internal_") || last.contains("__cuda_sm")))
            for (std::size_t row = first; row < end; ++row) uncounted[row] = true;
    }
    return uncounted;
}

/// Where the executions of one PTX instruction go. ptxas may copy it into an unrolled loop, into loops for the rest,
/// and into the tests before them; nearly all executions are then in the deepest and longest of those loops.
struct Home {
    int depth = 0;
    std::size_t length = 0;
    std::size_t loop = 0;
    int copies = 0;

    auto operator<=>(const Home&) const = default;
};

/// For each row, the depth and number of its innermost loop.
std::vector<Home> loops_by_row(const Listing& sass) {
    std::vector<Home> places(sass.size());
    for (std::size_t number = 0; const auto& loop : loops_of(sass)) {
        ++number;
        for (const std::size_t row : loop) places[row] = {places[row].depth + 1, loop.size(), number};
    }
    return places;
}

std::map<int, Home> homes_by_ptx_line(const Listing& sass, const std::vector<Home>& places,
                                      const std::vector<bool>& uncounted) {
    std::map<std::pair<int, Home>, std::map<std::string_view, int>> opcodes;
    for (std::size_t row = 0; row < sass.size(); ++row)
        if (sass[row].control && !uncounted[row])
            ++opcodes[{sass[row].ptx_line, places[row]}][opcode_of(sass[row].text)];
    std::map<int, Home> homes;
    for (const auto& [key, counts] : opcodes) {
        // One copy can be several instructions, but has each of their opcodes.
        const auto& [ptx_line, place] = key;
        homes[ptx_line] = std::max(
            homes[ptx_line], {place.depth, place.length, place.loop, std::ranges::min(std::views::values(counts))});
    }
    return homes;
}

}  // namespace

std::optional<IssueCycles> issue_cycles_of(const Counts& counts, const Listing& sass) {
    if (!has_controls(sass) || counts.warps_by_ptx_line.empty()) return std::nullopt;
    const std::vector<bool> uncounted = uncounted_rows(sass);
    const std::vector<Home> places = loops_by_row(sass);
    const std::map<int, Home> homes = homes_by_ptx_line(sass, places, uncounted);
    IssueCycles cycles{.executions = std::vector<double>(sass.size())};
    double calls = 0;  // of the function, which nothing outside its loops can exceed
    for (const auto& [first, end] : straight_runs(sass)) {
        std::vector<double> estimates;
        for (std::size_t row = first; row < end; ++row) {
            const auto ran = counts.warps_by_ptx_line.find(sass[row].ptx_line);
            if (ran == counts.warps_by_ptx_line.end() || uncounted[row]) continue;
            const Home& home = homes.at(ran->first);
            estimates.push_back(home.loop == places[row].loop ? static_cast<double>(ran->second) / home.copies : 0);
        }
        if (estimates.empty()) continue;
        std::ranges::sort(estimates);
        const double median = estimates[estimates.size() / 2];
        if (first == 0 || starts_function(sass[first - 1]) || calls == 0) calls = median;
        for (std::size_t row = first; row < end; ++row) {
            cycles.executions[row] = places[row].depth == 0 ? std::min(median, calls) : median;
            const double own = cycles.executions[row] * issue_cycles_of(*sass[row].control);
            cycles.total += own;
            if (sass[row].origin) cycles.lines[sass[row].location()] += own;
        }
    }
    return cycles;
}

}  // namespace spillway
