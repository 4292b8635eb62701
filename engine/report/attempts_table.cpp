#include "engine/report/attempts_table.hpp"

#include <algorithm>
#include <unordered_map>

#include "engine/base/text.hpp"
#include "engine/listing/alignment.hpp"
#include "engine/results/resource_columns.hpp"
#include "engine/results/verdict.hpp"

namespace spillway {
namespace {

const Times& times_of(const StoredAttempt& attempt) {
    return *attempt.results->points.front().times;
}

/// "lines 12, 14", of the later text; a removal counts on the line after it.
std::string changed_lines(std::string_view earlier, std::string_view later) {
    constexpr std::size_t most_named = 4;
    std::unordered_map<std::string_view, int> numbers;
    const auto numbered = [&](std::string_view text) {
        std::vector<int> lines;
        for (const auto line : split(text, '\n'))
            lines.push_back(numbers.try_emplace(line, static_cast<int>(numbers.size())).first->second);
        return lines;
    };
    const std::vector<int> old_lines = numbered(earlier);
    const std::vector<int> new_lines = numbered(later);
    auto kept = common_subsequence(old_lines, new_lines);
    kept.emplace_back(old_lines.size(), new_lines.size());
    std::vector<std::string> places;
    for (std::pair<std::size_t, std::size_t> next; const auto& pair : kept) {
        if (pair != next && places.size() <= most_named)
            places.push_back(places.size() == most_named     ? "..."
                             : pair.second > next.second + 1 ? fmt("{}-{}", next.second + 1, pair.second)
                                                             : std::to_string(next.second + 1));
        next = {pair.first + 1, pair.second + 1};
    }
    return fmt("line{} {}", places.size() > 1 || join(places, "").contains('-') ? "s" : "", join(places, ", "));
}

std::string what_changed(const Results& earlier, const Results& later) {
    std::vector<std::string> parts;
    const Point& point = later.points.front();
    if (earlier.source.text != later.source.text)
        parts.push_back(changed_lines(earlier.source.text, later.source.text));
    if (differ(earlier.headers, later.headers)) parts.emplace_back("a header");
    if (earlier.experiment != later.experiment) parts.emplace_back("the experiment");
    if (earlier.points.front().kernel != point.kernel && point.times) parts.push_back(point.kernel);
    if (earlier.points.front().configuration != point.configuration) parts.push_back(label_of(point.configuration));
    if (later.gpu && earlier.gpu->name != later.gpu->name) parts.push_back(later.gpu->name);
    return join(parts, "; ");
}

Cell failure_cell(Status status) {
    return {.text = status == Status::compile_error  ? "does not compile"
                    : status == Status::not_launched ? "not checked"
                                                     : "wrong",
            .is_alarming = true};
}

Cell change_cell(const StoredAttempt& earlier, const StoredAttempt& later) {
    if (!are_comparable_attempts(*earlier.results, *later.results)) return {};
    const double ratio = (times_of(later).median_ms / times_of(earlier).median_ms) - 1;
    if (is_tie(times_of(earlier), times_of(later))) return {"same", 0};
    return {.text = fmt("{:+.1f}%", 100 * ratio), .number = ratio, .is_alarming = ratio > 0};
}

}  // namespace

Table attempts_table(const std::vector<StoredAttempt>& attempts) {
    Table table{{{"attempt", "", "", "No."},
                 {"ms", "The median time of a launch", "", "ms"},
                 {"change", "In time, from the attempt before, if that did the same work on the same GPU"},
                 *registers_column().heading,
                 *local_columns().front().heading,
                 *occupancy_column().heading,
                 {"changed", "Since the attempt before"},
                 {"best of its sweep"},
                 {"measured (UTC)"}}};
    double longest_ms = 0;
    for (const StoredAttempt& attempt : attempts | std::views::filter(&StoredAttempt::has_passed))
        longest_ms = std::max(longest_ms, times_of(attempt).median_ms);
    for (std::size_t i = attempts.size(); i-- > 0;) {
        const Results& results = *attempts[i].results;
        const Point& point = results.points.front();
        const Point& best = results.points.back();
        const auto earlier = attempts | std::views::take(i) | std::views::reverse;
        const auto before = std::ranges::find_if(earlier, &StoredAttempt::has_passed);
        const bool has_earlier = before != earlier.end();
        table.rows.push_back({{number_cell(attempts[i].number),
                               point.times ? Cell{format_number(point.times->median_ms), point.times->median_ms,
                                                  point.times->median_ms / longest_ms}
                                           : Cell{},
                               !point.times  ? failure_cell(point.status)
                               : has_earlier ? change_cell(*before, attempts[i])
                                             : Cell{},
                               point.resources ? cell_in(registers_column(), *point.resources) : Cell{},
                               point.resources ? cell_in(local_columns().front(), *point.resources) : Cell{},
                               point.occupancy ? percent_cell(point.occupancy->fraction) : Cell{},
                               {has_earlier ? what_changed(*before->results, results) : ""},
                               {&best == &point ? ""
                                                : fmt("{} ms with {}", format_number(best.times->median_ms),
                                                      label_of(best.configuration))},
                               {replace_all(results.created.substr(0, 16), "T", " ")}},
                              point.times ? provenance(results) : point.cause});
    }
    return table;
}

std::string describe_progress(const std::vector<StoredAttempt>& attempts) {
    if (attempts.empty()) return {};
    const StoredAttempt& last = attempts.back();
    if (!last.has_passed()) return fmt("Attempt {} did not pass. {}", last.number, last.results->points.front().cause);
    auto alike = attempts | std::views::filter([&](const StoredAttempt& other) {
                     return are_comparable_attempts(*other.results, *last.results);
                 });
    const StoredAttempt& first = alike.front();
    const StoredAttempt& best =
        *std::ranges::min_element(alike, {}, [](const StoredAttempt& each) { return times_of(each).median_ms; });
    if (&first == &last)
        return fmt("Attempt {} takes {} ms. Edit and measure again to compare.", last.number,
                   format_number(times_of(last).median_ms));
    const bool is_behind = !is_tie(times_of(best), times_of(last));
    const StoredAttempt& winner = is_behind ? best : last;
    const StoredAttempt& loser = is_behind ? last : first;
    if (is_tie(times_of(winner), times_of(loser)))
        return fmt("Attempt {} is as fast as attempt {}.", last.number, first.number);
    return fmt("Attempt {} is the fastest: {}.", winner.number,
               describe(gain_of(times_of(winner), times_of(loser)), fmt("attempt {}", loser.number)));
}

}  // namespace spillway
