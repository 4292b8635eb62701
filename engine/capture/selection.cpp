#include "engine/capture/selection.hpp"

#include <algorithm>

#include "engine/base/text.hpp"
#include "engine/source/kernel_name.hpp"

namespace spillway {
namespace {

/// Expected times are estimates, so a kernel counts as leading a little before it does.
constexpr double near_the_lead = 0.9;

}  // namespace

Match match_of(const Selection& selection, const std::string& symbol) {
    const std::string signature = readable_signature(symbol);
    Match best = selection.patterns.empty() ? Match::exact : Match::none;
    for (const std::string& pattern : selection.patterns)
        best = std::max(best, match_kernel(pattern, symbol, signature));
    return best;
}

std::optional<double> KernelUse::expected_ns(std::uint64_t more) const {
    if (timed_launches == 0) return std::nullopt;
    return static_cast<double>(total_ns) / static_cast<double>(timed_launches) * static_cast<double>(launches() + more);
}

void KernelUse::add(const KernelUse& other) {
    KernelUse sum = other.longest_ns > longest_ns || launches() == 0 ? other : *this;
    sum.direct_launches = direct_launches + other.direct_launches;
    sum.graph_launches = graph_launches + other.graph_launches;
    sum.timed_launches = timed_launches + other.timed_launches;
    sum.total_ns = total_ns + other.total_ns;
    *this = std::move(sum);
}

bool LaunchChooser::wants(Match match, const KernelUse& kernel, double leader_ns,
                          const std::vector<CaptureAttempt>& attempts) const {
    if (match == Match::none || (match == Match::partial && exact_.launches > 0)) return false;
    if (!selection_.takes_longest) {
        const Progress& progress = match == Match::exact ? exact_ : partial_;
        return !progress.is_done && progress.launches >= selection_.skip.value_or(0);
    }
    const std::uint64_t first_wanted = selection_.skip.value_or(1);
    if (kernel.direct_launches < first_wanted) return !selection_.skip;
    return kernel.expected_ns(1).value_or(leader_ns) >= near_the_lead * leader_ns &&
           std::ranges::none_of(attempts, [&](const CaptureAttempt& attempt) {
               return attempt.launch_index >= first_wanted && attempt.symbol == kernel.symbol;
           });
}

bool LaunchChooser::keeps(const KernelUse& kernel, double leader_ns) const {
    return !selection_.takes_longest || kernel.direct_launches > 1 ||
           kernel.expected_ns().value_or(leader_ns) >= near_the_lead * leader_ns;
}

void LaunchChooser::count(Match match, bool was_captured) {
    if (match == Match::none) return;
    Progress& progress = match == Match::exact ? exact_ : partial_;
    ++progress.launches;
    progress.is_done |= was_captured;
}

std::vector<KernelUse> matching_kernels(const Selection& selection, std::vector<KernelUse> kernels) {
    Match best = Match::partial;
    for (const KernelUse& kernel : kernels) best = std::max(best, match_of(selection, kernel.symbol));
    std::erase_if(kernels, [&](const KernelUse& kernel) { return match_of(selection, kernel.symbol) != best; });
    return kernels;
}

const CaptureAttempt* chosen_attempt(const Selection& selection, const std::vector<KernelUse>& kernels,
                                     const std::vector<CaptureAttempt>& attempts) {
    std::vector<KernelUse> wanted = matching_kernels(selection, kernels);
    if (selection.takes_longest && !wanted.empty()) wanted.resize(1);
    const auto rank = [&](const CaptureAttempt& attempt) {
        const bool is_first_launch = selection.takes_longest && !selection.skip && attempt.launch_index == 0;
        return std::tuple(attempt.file.empty(), is_first_launch, attempt.started_ns);
    };
    const CaptureAttempt* best = nullptr;
    for (const CaptureAttempt& attempt : attempts)
        if (std::ranges::contains(wanted, attempt.symbol, &KernelUse::symbol) &&
            (best == nullptr || rank(attempt) < rank(*best)))
            best = &attempt;
    return best;
}

}  // namespace spillway
