#include "engine/results/verdict_caveats.hpp"

#include <cmath>

#include "engine/base/text.hpp"
#include "engine/results/measures.hpp"

namespace spillway {
namespace {

std::string on_withheld_leader(const Results& results, const Point* named) {
    const auto index = leading_point(results);
    if (!index || !results.points[*index].is_withheld) return {};
    const Point& leader = results.points[*index];
    if (named != nullptr && is_tie(*leader.times, *named->times)) return {};
    const Measure measure = deciding_measure(results);
    return fmt("'{}' measured {}, but is not recommended. {}", label_of(leader.configuration),
               with_unit(value_of(leader, measure).value_or(0), measure), leader.not_checked);
}

std::string on_weighed_launches(const Results& results, const Point* named) {
    const auto& own = results.default_point;
    const std::vector<WeighedLaunch>& launches = results.capture->weighed_launches;
    if (launches.empty() || named == nullptr || !own) return {};
    std::vector<std::string> shares;
    std::string losses;
    for (std::size_t i = 0; i < launches.size(); ++i) {
        shares.push_back(format_percent(launches[i].share));
        const auto times_of = [&](const Point& point) {
            return i == 0                                 ? point.times
                   : i <= point.other_launch_times.size() ? point.other_launch_times[i - 1]
                                                          : std::nullopt;
        };
        const auto [times, before] = std::pair(times_of(*named), times_of(*own));
        if (times && before && times->median_ms > before->median_ms && !is_tie(*times, *before))
            losses += fmt(" On launch {} (grid {}, block {}), '{}' takes {} more time than the source as written.",
                          launches[i].launch_index + 1, to_string(launches[i].grid), to_string(launches[i].block),
                          label_of(named->configuration), format_percent((times->median_ms / before->median_ms) - 1));
    }
    return fmt("That is over {} launches, which stand for {} of the kernel's time.{}", launches.size(),
               join(shares, ", "), losses);
}

}  // namespace

std::string replay_warning(const ReplayedCapture& replayed) {
    const auto program_ms = replayed.summary.time_in_program_ms;
    if (!program_ms || !replayed.times) return {};
    const double difference_ms = replayed.times->median_ms - *program_ms;
    if (std::abs(difference_ms) <= std::max(0.05 * *program_ms, 0.0005)) return {};
    return fmt(
        "The replay takes {} {} time than the launch did in the program ({} ms against {} ms), so a gain here may "
        "differ there.",
        format_percent(std::abs(difference_ms) / *program_ms), difference_ms > 0 ? "more" : "less",
        format_number(replayed.times->median_ms), format_number(*program_ms));
}

std::vector<std::string> caveats_of(const Results& results, const Point* named) {
    std::vector<std::string> caveats{on_withheld_leader(results, named)};
    if (named != nullptr && !named->not_checked.empty() && !caveats.front().contains(named->not_checked))
        caveats.push_back("The source as written has not passed every check. " + named->not_checked);
    if (named != nullptr && named->not_checked.empty() && !named->unchecked.empty())
        caveats.push_back(
            fmt("The experiment file leaves '{}' out of the output check.", join(named->unchecked, "', '")));
    if (results.capture) caveats.insert(caveats.begin(), on_weighed_launches(results, named));
    if (results.capture) caveats.push_back(replay_warning(*results.capture));
    std::erase(caveats, "");
    return caveats;
}

}  // namespace spillway
