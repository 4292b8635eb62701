#include "engine/results/attempts.hpp"

#include <algorithm>
#include <set>

#include "engine/base/text.hpp"
#include "engine/results/measures.hpp"
#include "engine/results/results_file.hpp"
#include "engine/source/kernel_name.hpp"

namespace spillway {
namespace {

std::set<int> attempt_numbers(const fs::path& folder) {
    std::set<int> numbers;
    std::error_code error;
    for (const auto& entry : fs::directory_iterator(folder, error))
        if (const auto number = to_integer(entry.path().stem().string());
            number > 0 && entry.path().extension() == ".json")
            numbers.insert(*number);
    return numbers;
}

bool is_attempt(const Results& results) {
    const auto is_timed = [](const Point& point) { return point.times && point.resources; };
    const bool has_failed = results.points.size() == 1 && !results.points.front().times;
    return has_failed || (results.gpu && !results.points.empty() && std::ranges::all_of(results.points, is_timed));
}

}  // namespace

std::optional<Results> attempt_from(const Results& sweep) {
    const Point* own = sweep.default_point        ? &*sweep.default_point
                       : sweep.points.size() == 1 ? sweep.points.data()
                                                  : nullptr;
    if (own == nullptr || own->status != Status::ok || !own->times || !sweep.gpu) return std::nullopt;
    Results attempt{.kernel = sweep.kernel,
                    .source = sweep.source,
                    .experiment = sweep.experiment,
                    .options = sweep.options,
                    .compiler_version = sweep.compiler_version,
                    .gpu = sweep.gpu,
                    .timing = sweep.timing,
                    .created = sweep.created,
                    .guesses = sweep.guesses,
                    .points = {*own},
                    .timer_floor_ms = sweep.timer_floor_ms,
                    .timer = sweep.timer,
                    .headers = sweep.headers,
                    .capture = sweep.capture,
                    .version = sweep.version};
    if (const auto best = best_point(sweep); best && !is_tie(*sweep.points[*best].times, *own->times))
        attempt.points.push_back(sweep.points[*best]);
    for (Point& point : attempt.points) {
        point.same_as.reset();
        point.build.reset();
    }
    attempt.default_point = attempt.points.front();

    return attempt;
}

bool is_same_attempt(const Results& a, const Results& b) {
    return a.source.text == b.source.text && a.source.edited_headers == b.source.edited_headers &&
           !differ(a.headers, b.headers) && a.experiment == b.experiment &&
           a.points.front().configuration == b.points.front().configuration && a.options.arch == b.options.arch &&
           are_comparable_attempts(a, b);
}

bool are_comparable_attempts(const Results& a, const Results& b) {
    const auto has_events_in_time = [](const Results& each) {
        const auto& times = each.points.front().times;
        return each.timer == Timer::events && times && times->median_ms < short_launch_ms;
    };
    if (!a.points.front().times || !b.points.front().times) return false;
    if (a.timer != b.timer && (has_events_in_time(a) || has_events_in_time(b))) return false;
    return a.gpu->name == b.gpu->name && a.timing.cache == b.timing.cache && problem_size(a) == problem_size(b) &&
           without_template_arguments(a.points.front().kernel) == without_template_arguments(b.points.front().kernel);
}

fs::path attempts_folder(const fs::path& source) {
    return xdg_folder("XDG_STATE_HOME", ".local/state") / "spillway/attempts" /
           fmt("{:016x}", hash_of(real_path(source).native()));
}

std::vector<StoredAttempt> read_attempts(const fs::path& folder) {
    std::vector<StoredAttempt> attempts;
    const std::set<int> numbers = attempt_numbers(folder);
    for (const int number : numbers | std::views::reverse | std::views::take(max_shown_attempts))
        if (auto results = read_results(folder / fmt("{}.json", number)); results && is_attempt(*results))
            attempts.push_back({number, std::make_shared<const Results>(std::move(*results))});
    std::ranges::reverse(attempts);
    return attempts;
}

Result<> write_attempt(const fs::path& folder, StoredAttempt& attempt) {
    std::error_code error;
    fs::create_directories(folder, error);
    fs::permissions(folder, fs::perms::owner_all, error);
    if (const std::set<int> taken = attempt_numbers(folder); attempt.number == 0)
        attempt.number = taken.empty() ? 1 : *taken.rbegin() + 1;
    return write_file(folder / fmt("{}.json", attempt.number), to_json(*attempt.results), Sync::no);
}

}  // namespace spillway
