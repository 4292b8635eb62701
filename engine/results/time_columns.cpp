#include "engine/results/time_columns.hpp"

#include <cmath>

#include "engine/base/text.hpp"

namespace spillway {
namespace {

/// The sum of what `stalls_json` gives.
double rounded_total(const TimeShare& share) {
    double total = 0;
    for (const auto& [stall, part] : share.stalls) total += rounded_share(part);
    return std::min(1.0, rounded_share(total));
}

auto rounded(double TimeShare::* part) {
    return [part](const TimeShare& share) { return rounded_share(share.*part); };
}

}  // namespace

double rounded_share(double share) {
    return std::round(share * 1e6) / 1e6;
}

Json stalls_json(const TimeShare& share) {
    Json stalls = Json::object();
    for (const auto& [stall, part] : share.ranked()) stalls[stall_names[stall]] = rounded_share(part);
    return stalls;
}

Cell share_cell(double share) {
    return {share > 0 ? replace_all(format_share(share), "under ", "<") : "", share};
}

Columns<TimeShare> time_columns(double largest) {
    return {{"time_share", rounded_total, Column{"time", "Its share of the samples of all warps"},
             [largest](const TimeShare& share) {
                 Cell cell = share_cell(share.total());
                 cell.bar_parts = bar_parts_of(share, 1 / largest);
                 return cell;
             }},
            {"caused_share", rounded(&TimeShare::caused),
             Column{"causes",
                    "The time for which warps wait, here or elsewhere, for its loads and other slow instructions"},
             [](const TimeShare& share) { return share_cell(share.caused); }},
            {"passed_on_share", rounded(&TimeShare::passed_on)},
            {"spill_share", rounded(&TimeShare::spills),
             Column{"spills", "The time that its spill loads and stores take, with the waits for them"},
             [](const TimeShare& share) {
                 Cell cell = share_cell(share.spills);
                 cell.is_alarming = share.spills >= harmless_spill_share;
                 return cell;
             }},
            {"other_local_share", rounded(&TimeShare::other_local)},
            {"stalls", stalls_json, Column{"mostly", "The commonest stall reason"}, [](const TimeShare& share) {
                 return Cell{share.stalls.empty() ? "" : describe(share.ranked().front().first)};
             }}};
}

}  // namespace spillway
