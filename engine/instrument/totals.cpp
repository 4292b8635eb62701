#include "engine/instrument/totals.hpp"

#include <algorithm>
#include <map>

namespace spillway {
namespace {

void add_named(std::vector<NamedCount>& list, const std::string& name, std::uint64_t count) {
    if (name.empty() || count == 0) return;
    const auto found = std::ranges::find(list, name, &NamedCount::name);
    (found == list.end() ? list.emplace_back(name) : *found).count += count;
}

void add_arithmetic(std::vector<FloatWork>& list, const FloatWork& each, std::uint64_t times) {
    if (each.flops() == 0 || times == 0) return;
    const auto found = std::ranges::find(list, each.precision, &FloatWork::precision);
    FloatWork& sum = found == list.end() ? list.emplace_back(each.precision) : *found;
    for (const auto part :
         {&FloatWork::adds, &FloatWork::multiplies, &FloatWork::fmas, &FloatWork::others, &FloatWork::matrix_flops})
        sum.*part += each.*part * times;
}

void add_totals(Counts& counts, const Site& site, const std::vector<Counter>& counters) {
    const Operation& operation = site.operation;
    const std::uint64_t times = counters[site.executions].lanes;
    add_arithmetic(counts.arithmetic, operation.arithmetic, times);
    add_named(counts.matrix_flops, operation.matrix_shape, operation.arithmetic.matrix_flops * times);
    add_named(counts.not_understood, site.name, times);
    counts.integer_operations += operation.integer_operations * times;
    if (!site.in_global) return;
    const std::uint64_t bytes =
        site.bytes_read ? counters[*site.bytes_read].lanes : counters[*site.in_global].lanes * operation.access->bytes;
    if (operation.access->loads) counts.global_load_bytes += bytes;
    if (operation.access->stores) counts.global_store_bytes += bytes;
}

void add_detail(Counts& counts, LineCounts& line, const Site& site, const std::vector<Counter>& counters) {
    const Counter& ran = counters[site.executions];
    line.location = site.location;
    counts.warps_by_ptx_line[site.ptx_line] = ran.warps;
    line.executions = std::max(line.executions, ran.lanes);
    line.warp_instructions += ran.warps;
    line.thread_instructions += ran.lanes;
    line.flops += site.operation.arithmetic.flops() * ran.lanes;
    if (site.splits) {
        line.branches += ran.warps;
        line.split_branches += counters[*site.splits].warps;
    }
    for (const bool is_shared : {false, true}) {
        const auto index = is_shared ? site.bank_passes : site.sectors;
        if (!index || counters[*index].warps == 0) continue;
        const auto& [requests, addresses, cost, least] = counters[*index];
        const Traffic traffic{requests, cost, least};
        (is_shared ? line.shared : line.global) += traffic;
        counts.accesses.push_back(
            {site.ptx_line, site.location, is_shared, site.operation.access->stores, traffic, addresses});
    }
}

}  // namespace

Counts add_up(const Instrumented& instrumented, const std::vector<Counter>& counters) {
    Counts counts{instrumented.level};
    std::map<Location, LineCounts> lines;
    for (const Site& site : instrumented.sites) {
        add_totals(counts, site, counters);
        if (counts.level == ProfileLevel::lines) add_detail(counts, lines[site.location], site, counters);
    }
    for (const auto& [location, line] : lines)
        if (location.is_known()) counts.lines.push_back(line);
    std::ranges::sort(counts.arithmetic, {}, &FloatWork::precision);
    return counts;
}

}  // namespace spillway
