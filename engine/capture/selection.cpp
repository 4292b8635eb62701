#include "engine/capture/selection.hpp"

#include <algorithm>
#include <cmath>

#include "engine/base/text.hpp"

namespace spillway {
namespace {

/// A kernel counts as leading well before it does, since its last launch may be the one that puts it ahead.
constexpr double near_the_lead = 0.4;

/// Recording launches that may never be used takes no more than this, and half as long as the program itself.
constexpr double spare_seconds = 10;

bool is_within_budget(const Standing& standing, double budgets) {
    return standing.recording_seconds < budgets * (spare_seconds + (standing.program_seconds / 2));
}

bool has_file(const CaptureAttempt& attempt) {
    return !attempt.file.empty();
}

}  // namespace

Match match_of(const Selection& selection, const std::string& symbol) {
    const std::string signature = readable_signature(symbol);
    Match best = selection.patterns.empty() ? Match::exact : Match::none;
    for (const std::string& pattern : selection.patterns)
        best = std::max(best, match_kernel(pattern, symbol, signature));
    return best;
}

std::uint64_t LaunchChooser::count(Match match) {
    return match == Match::none ? 0 : (match == Match::exact ? exact_ : partial_).launches++;
}

void LaunchChooser::note_attempt(Match match) {
    (match == Match::exact ? exact_ : partial_).is_done = true;
}

bool LaunchChooser::wants(const OfferedLaunch& launch, const KernelUse& kernel,
                          std::span<const CaptureAttempt> attempts, const Standing& standing) const {
    if (launch.match == Match::none || (launch.match == Match::partial && exact_.launches > 0)) return false;
    if (!selection_.takes_longest)
        return !(launch.match == Match::exact ? exact_ : partial_).is_done &&
               launch.match_index >= selection_.skip.value_or(0);
    if (launch.index < selection_.skip.value_or(0) || (launch.is_autotuning && !selection_.names_kernel()))
        return false;
    if (attempts.empty() && !selection_.skip && is_within_budget(standing, launch.index < 2 ? 1 : 4)) return true;

    const auto failures = std::ranges::count_if(attempts, [](const auto& each) { return !each.problem.empty(); });
    if (failures >= 2 ||
        kernel.expected_ns().value_or(selection_.skip ? HUGE_VAL : 0) < near_the_lead * standing.least_ns)
        return false;
    if (std::ranges::none_of(attempts, has_file)) return attempts.size() < 4;
    if (selection_.skip) return false;
    if (std::ranges::none_of(attempts, [](const auto& each) { return has_file(each) && each.launch_index > 0; }))
        return attempts.size() < 4 && is_within_budget(standing, 3);
    // One that was dropped, because its kernel was not yet near the lead, stands for no launch.
    std::vector<CaptureAttempt> standing_for_one;
    std::ranges::copy_if(attempts, std::back_inserter(standing_for_one),
                         [](const CaptureAttempt& each) { return has_file(each) || !each.problem.empty(); });
    constexpr std::size_t most_with_dropped = 12;
    const bool is_new_shape = !std::ranges::contains(standing_for_one, launch.shape_key, &CaptureAttempt::shape_key);
    return attempts.size() < most_with_dropped &&
           is_within_budget(standing, is_new_shape && selection_.launches > 1 ? 3 : 1) &&
           wants_another(launch, standing_for_one);
}

/// A program's launches often change gradually, so after the first few they are taken further and further apart.
bool LaunchChooser::wants_another(const OfferedLaunch& launch, std::span<const CaptureAttempt> attempts) const {
    constexpr std::size_t most_attempts = 7;
    if (attempts.size() >= most_attempts ||
        std::ranges::contains(attempts, launch.group_key, &CaptureAttempt::group_key))
        return false;
    const bool has_new_shape = !std::ranges::contains(attempts, launch.shape_key, &CaptureAttempt::shape_key);
    const bool is_much_later = launch.index >= 4 * attempts.back().launch_index;
    if (has_new_shape) return attempts.size() < 4 || is_much_later;
    return selection_.launches > 1 && attempts.size() < 4 && (attempts.size() < 3 || is_much_later);
}

bool LaunchChooser::keeps(const KernelUse& kernel, std::uint64_t memory_bytes, const Standing& standing) const {
    constexpr std::uint64_t small_bytes = std::uint64_t{64} << 20U;
    return !selection_.takes_longest || memory_bytes <= small_bytes ||
           kernel.expected_ns(1).value_or(HUGE_VAL) >= near_the_lead * standing.least_ns;
}

std::vector<KernelUse> matching_kernels(const Selection& selection, std::vector<KernelUse> kernels) {
    Match best = Match::partial;
    for (const KernelUse& kernel : kernels) best = std::max(best, match_of(selection, kernel.symbol));
    std::erase_if(kernels, [&](const KernelUse& kernel) { return match_of(selection, kernel.symbol) != best; });
    return kernels;
}

std::vector<KernelUse> chosen_kernels(const Selection& selection, const std::vector<KernelUse>& kernels,
                                      const std::vector<CaptureAttempt>& attempts) {
    std::vector<KernelUse> wanted = matching_kernels(selection, kernels);
    const auto first_attempt = [&](const KernelUse& kernel) {
        std::pair first(true, std::numeric_limits<std::int64_t>::max());
        for (const CaptureAttempt& attempt : attempts)
            if (attempt.symbol == kernel.symbol) first = std::min(first, {!has_file(attempt), attempt.started_ns});
        return first;
    };
    if (selection.takes_longest)
        std::ranges::stable_sort(wanted, std::greater(), &KernelUse::rank_ns);
    else
        std::ranges::stable_sort(wanted, {}, first_attempt);
    if (selection.patterns.empty())
        std::erase_if(wanted, [](const KernelUse& kernel) { return is_autotuners_own(kernel.symbol); });
    wanted.resize(std::min(wanted.size(), selection.kernels));
    return wanted;
}

std::vector<CaptureAttempt> chosen_attempts(const Selection& selection, const KernelUse& kernel,
                                            std::vector<CaptureAttempt> attempts) {
    std::erase_if(attempts,
                  [&](const CaptureAttempt& each) { return each.symbol != kernel.symbol || !has_file(each); });
    const auto rank = [&](const CaptureAttempt& attempt) {
        std::uint64_t shape_ns = 0;
        std::uint64_t launches = 0;
        for (const LaunchGroup& group : kernel.summary.groups) {
            if (group.shape_key == attempt.shape_key) shape_ns += group.total_ns;
            if (group.key == attempt.group_key && group.arguments) launches = group.launches;
        }
        if (!selection.takes_longest) return std::tuple(std::uint64_t{0}, std::uint64_t{0}, false, -attempt.started_ns);
        return std::tuple(shape_ns, std::max<std::uint64_t>(launches, 1), attempt.launch_index > 0,
                          -attempt.started_ns);
    };
    std::ranges::stable_sort(attempts, std::greater(), rank);
    std::vector<CaptureAttempt> chosen;
    for (const auto key : {&CaptureAttempt::shape_key, &CaptureAttempt::group_key})
        for (const CaptureAttempt& attempt : attempts)
            if (chosen.size() < selection.launches && !std::ranges::contains(chosen, attempt.*key, key))
                chosen.push_back(attempt);
    return chosen;
}

std::vector<std::uint64_t> represented_ns(const KernelUse& kernel, std::span<const CaptureAttempt> chosen) {
    std::vector<std::uint64_t> times(chosen.size());
    for (const LaunchGroup& group : chosen.empty() ? std::vector<LaunchGroup>() : kernel.summary.groups) {
        const auto distance = [&](const CaptureAttempt& attempt) {
            const double ratio =
                (1 + group.mean_ns().value_or(0)) / static_cast<double>(1 + attempt.time_ns.value_or(0));
            return std::tuple(attempt.group_key != group.key, attempt.shape_key != group.shape_key,
                              std::abs(std::log(ratio)));
        };
        times[std::ranges::min_element(chosen, {}, distance) - chosen.begin()] += group.total_ns;
    }
    return times;
}

}  // namespace spillway
