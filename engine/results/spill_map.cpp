#include "engine/results/spill_map.hpp"

#include <algorithm>

#include "engine/base/parallel.hpp"
#include "engine/listing/profiled_lines.hpp"
#include "engine/listing/sass.hpp"

namespace spillway {
namespace {

bool has_frame(const Resources& used) {
    return used.frame != Frame{} ||
           std::ranges::any_of(used.callees, [](const Callee& callee) { return callee.frame != Frame{}; });
}

}  // namespace

std::vector<std::optional<std::vector<LocalUse>>> find_local_uses(const Toolchain& toolchain,
                                                                  const std::vector<Point>& points,
                                                                  const std::stop_token& stop) {
    const auto first_alike = [&](std::size_t index) -> std::size_t {
        const Point& original = points[points[index].same_as.value_or(index)];
        const auto is_alike = [&](const Point& other) {
            return other.build == original.build && other.kernel == original.kernel;
        };
        return std::ranges::find_if(points, is_alike) - points.begin();
    };
    std::vector<std::optional<std::vector<LocalUse>>> uses(points.size());
    std::vector<std::size_t> wanted;
    for (std::size_t i = 0; i < points.size(); ++i) {
        if (!points[i].resources) continue;
        if (!has_frame(*points[i].resources))
            uses[i].emplace();
        else if (points[i].build && !std::ranges::contains(wanted, first_alike(i)))
            wanted.push_back(first_alike(i));
    }
    parallel_for(wanted.size(), [&](std::size_t i) {
        const Point& point = points[wanted[i]];
        const auto sass = find_kernel(*point.build, point.kernel).and_then([&](const Kernel* kernel) {
            return list_sass(toolchain, *point.build, *kernel, stop);
        });
        if (sass) uses[wanted[i]] = local_uses(with_profiled_lines(*sass, *point.build));
    });
    for (std::size_t i = 0; i < points.size(); ++i)
        if (!uses[i] && points[i].resources) uses[i] = uses[first_alike(i)];
    return uses;
}

std::vector<SpillColumn> spill_columns(const Results& results, const Configuration& program) {
    std::vector<SpillColumn> columns;
    for (std::size_t i = 0; i < results.points.size(); ++i) {
        const Point& point = results.points[i];
        if (point.configuration.program() != program.program() || !point.resources) continue;
        if (!point.local_uses) return {};
        columns.push_back({point.configuration.cap, *point.local_uses, i});
    }
    return columns;
}

SpillMap spill_map(std::vector<SpillColumn> columns) {
    std::ranges::stable_sort(columns, std::greater(), [](const SpillColumn& column) { return cap_rank(column.cap); });
    columns.erase(std::ranges::unique(columns, {}, &SpillColumn::cap).begin(), columns.end());
    SpillMap map{std::move(columns)};
    for (std::size_t column = 0; column < map.columns.size(); ++column) {
        for (const LocalUse& use : map.columns[column].uses) {
            auto row = std::ranges::find_if(map.rows, [&](const SpillRow& other) {
                return other.location == use.location && other.cause == use.cause;
            });
            if (row == map.rows.end())
                row = map.rows.insert(
                    row, {use.location, use.cause, map.columns[column].cap, std::vector<int>(map.columns.size())});
            row->accesses[column] = use.loads + use.stores;
            row->loop_depth = std::max(row->loop_depth, use.loop_depth);
        }
    }
    std::ranges::stable_sort(map.rows, std::greater(), &SpillRow::loop_depth);
    return map;
}

}  // namespace spillway
