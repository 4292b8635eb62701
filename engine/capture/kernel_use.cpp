#include "engine/capture/kernel_use.hpp"

#include <algorithm>
#include <array>

namespace spillway {
namespace {

constexpr std::size_t most_spans = 128;

/// Halves the list by closing its smallest gaps.
void merge_closest(std::vector<TimeSpan>& spans) {
    std::ranges::sort(spans, {}, &TimeSpan::start_ns);
    const auto gap_before = [&](std::size_t i) {
        return spans[i].start_ns - std::min(spans[i - 1].end_ns, spans[i].start_ns);
    };
    std::vector<std::uint64_t> gaps(spans.size() - 1);
    for (std::size_t i = 1; i < spans.size(); ++i) gaps[i - 1] = gap_before(i);
    std::ranges::sort(gaps);
    std::vector merged{spans.front()};
    for (std::size_t i = 1; i < spans.size(); ++i) {
        if (gap_before(i) > gaps[gaps.size() / 2]) merged.push_back({spans[i].start_ns});
        merged.back().end_ns = std::max(merged.back().end_ns, spans[i].end_ns);
        merged.back().busy_ns += spans[i].busy_ns;
    }
    spans = std::move(merged);
}

std::uint64_t own_launches_of(const KernelUse& kernel) {
    return kernel.launches() - std::min(kernel.autotuning_launches, kernel.launches());
}

}  // namespace

std::optional<double> KernelUse::expected_ns(std::uint64_t more) const {
    if (timed_launches == 0) return std::nullopt;
    return static_cast<double>(total_ns) / static_cast<double>(timed_launches) *
           (static_cast<double>(own_launches_of(*this) + more) + (0.01 * static_cast<double>(autotuning_launches)));
}

bool KernelUse::is_rare() const {
    return own_launches_of(*this) <= 2;
}

double KernelUse::rank_ns() const {
    if (is_autotuners_own(symbol)) return 0;
    return expected_ns().value_or(0) * (phase == KernelPhase::steady ? 1 : start_up_weight);
}

void KernelUse::add(const KernelUse& other) {
    if (other.longest_ns > longest_ns || timed_launches == 0)
        std::tie(symbol, longest_ns, config, registers, static_shared_bytes, capability) = std::tie(
            other.symbol, other.longest_ns, other.config, other.registers, other.static_shared_bytes, other.capability);
    direct_launches += other.direct_launches;
    graph_launches += other.graph_launches;
    timed_launches += other.timed_launches;
    total_ns += other.total_ns;
    autotuning_launches += other.autotuning_launches;
    for (const TimeSpan& span : other.spans) add_span(span);
    summary.add(other.summary);
}

void KernelUse::add_span(TimeSpan span) {
    spans.push_back(span);
    if (spans.size() > most_spans) merge_closest(spans);
}

bool is_autotuners_own(std::string_view symbol) {
    constexpr auto of_xla =
        std::to_array<std::string_view>({"DelayKernel", "redzone_checker", "RedzoneAllocatorKernel",
                                         "xla_fp_comparison", "xla_int_comparison", "RepeatBufferKernel"});
    const bool is_from_xla = symbol.contains("xla") || symbol.contains("stream_executor") || !symbol.starts_with("_Z");
    return (is_from_xla && std::ranges::any_of(of_xla, [&](std::string_view name) { return symbol.contains(name); })) ||
           (symbol.starts_with("_ZN2at4cuda") && symbol.contains("spin_kernel"));
}

void mark_phases(std::vector<KernelUse>& kernels) {
    const auto end_of = [](const KernelUse& kernel) {
        return kernel.spans.empty() ? 0 : std::ranges::max(kernel.spans, {}, &TimeSpan::end_ns).end_ns;
    };
    std::uint64_t steady_end_ns = 0;
    for (const KernelUse& kernel : kernels)
        if (own_launches_of(kernel) >= 10) steady_end_ns = std::max(steady_end_ns, end_of(kernel));
    for (KernelUse& kernel : kernels) {
        if (kernel.is_rare() && !kernel.spans.empty() && end_of(kernel) < steady_end_ns)
            kernel.phase = KernelPhase::start_up;
        if (kernel.autotuning_launches > 0 && (kernel.is_rare() || own_launches_of(kernel) * 20 < kernel.launches()))
            kernel.phase = KernelPhase::autotuning;
    }
}

}  // namespace spillway
