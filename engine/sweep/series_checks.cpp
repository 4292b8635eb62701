#include "engine/sweep/series_checks.hpp"

#include <algorithm>

#include "engine/base/text.hpp"

namespace spillway {
namespace {

constexpr std::array series_checks{Check::written, Check::bounds, Check::second_data, Check::races};

bool has_passed(const SeriesChecks& checks, Check check) {
    return checks.judgements.contains(check) && checks.judgements.at(check).kind == Judgement::Kind::passed;
}

std::string why_not_checked(const SeriesChecks& checks, const OutputCoverage& coverage, bool has_compared_output) {
    if (!coverage.unstable.empty())
        return fmt(
            "'{}' could not be checked, as the reference gives other values there on each launch, so no changed source "
            "is recommended.",
            join(coverage.unstable, "', '"));
    if (checks.role == Role::incomparable)
        return "Its buffers are not those of the source as written, so there is no output to compare it with. Give "
               "both the same buffers, or name a reference kernel.";
    for (const auto& [check, judgement] : checks.judgements)
        if (judgement.kind == Judgement::Kind::not_checked) return judgement.why;
    if (std::ranges::any_of(series_checks, [&](Check check) { return checks.lacks(check); }))
        return checks.role == Role::reference ? "" : "It has not been through all the checks.";
    return has_compared_output ? ""
                               : "The reference writes no buffer that is checked, so no changed source is recommended.";
}

}  // namespace

bool SeriesChecks::lacks(Check check) const {
    if (judgements.contains(check)) return false;
    if (check == Check::bounds) return true;
    if (role == Role::reference || role == Role::incomparable || is_captured_launch) return false;
    return check != Check::races || uses_shared_memory;
}

const Judgement* SeriesChecks::failure() const {
    // An access out of bounds is the cause of whatever else it leads to.
    for (const Check check : {Check::bounds, Check::races, Check::written, Check::second_data})
        if (const auto found = judgements.find(check);
            found != judgements.end() && found->second.kind == Judgement::Kind::failed)
            return &found->second;
    return nullptr;
}

bool SeriesChecks::may_pass() const {
    return role != Role::incomparable && failure() == nullptr &&
           !std::ranges::contains(judgements | std::views::values, Judgement::Kind::not_checked, &Judgement::kind);
}

void record_checks(Point& point, const SeriesChecks& checks, const OutputCoverage& coverage) {
    const bool has_run =
        point.status == Status::ok || point.status == Status::mismatch || point.status == Status::fault;
    if (!has_run) return;
    const bool had_right_output = point.status == Status::ok || std::ranges::contains(point.checks, Check::output);
    const bool has_compared_output = coverage.has_compared_output || has_passed(checks, Check::written);
    point.checks.clear();
    if (had_right_output && has_compared_output && checks.role != Role::incomparable)
        point.checks.push_back(Check::output);
    for (const Check check : series_checks)
        if (had_right_output && has_passed(checks, check)) point.checks.push_back(check);
    point.unchecked = coverage.unstable;
    point.unchecked.insert(point.unchecked.end(), coverage.excluded.begin(), coverage.excluded.end());

    if (const Judgement* failure = checks.failure();
        failure != nullptr && (had_right_output || failure->status == Status::fault)) {
        point.status = failure->status;
        point.cause = failure->why;
        if (point.status != Status::mismatch) point.times.reset();
    }
    point.not_checked = point.status == Status::ok ? why_not_checked(checks, coverage, has_compared_output) : "";
    point.is_withheld = !point.not_checked.empty() && checks.role != Role::reference &&
                        checks.role != Role::own_source && !checks.is_captured_launch;
}

}  // namespace spillway
