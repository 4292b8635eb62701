// The launches of a session that are made for their time.

#include <algorithm>
#include <numeric>
#include <random>
#include <thread>
#include <utility>

#include "engine/launch/monitor.hpp"
#include "engine/launch/printed.hpp"
#include "engine/launch/session.hpp"
#include "engine/launch/stop_rule.hpp"
#include "engine/system/process.hpp"

namespace spillway {
namespace {

/// Beside a launch this long, what a first launch costs on the GPU is lost in the noise.
constexpr double long_launch_ms = 2;

/// Asking NVML takes longer than a quick kernel does, so samples are judged in batches of about this length.
constexpr Seconds batch_length(0.005);

}  // namespace

bool Session::must_retake() {
    if (!throttling_.asks_for_retake(read_clock())) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    return true;
}

std::vector<std::string> Session::take_remarks() {
    std::vector<std::string> remarks = throttling_.take_remarks();
    const auto others = has_looked_for_others_ ? std::nullopt : count_other_programs();
    if (others) has_looked_for_others_ = true;
    if (others > 0)
        remarks.emplace_back(
            "Another program is using the GPU, so times may be high and noisy. nvidia-smi tells which; sweep again "
            "once it has ended.");
    return remarks;
}

Result<> Session::restore_for_timing(const OutputCheck::Buffers& written) const {
    for (const DeviceBuffer* buffer : written)
        if (!cleared_.contains(buffer)) SPILLWAY_TRY(buffer->restore());
    return {};
}

Result<std::optional<double>> Session::time_first_launch(Loaded& kernel, const Timing& timing) {
    SPILLWAY_TRY(restore_all());
    SPILLWAY_LET(timed, support_.time([&] { return kernel.enqueue(); }, timing));
    SPILLWAY_TRY(finish_launch());
    if (timed.includes_host || timed.ms < long_launch_ms || !cleared_.empty() || must_retake()) return std::nullopt;
    return timed.ms;
}

Result<double> Session::time_again(Loaded& kernel, const OutputCheck::Buffers& written, const Timing& timing) {
    constexpr int most_tries = 3;  // under a profiler the stream is never held
    for (int tries = 1;; ++tries) {
        SPILLWAY_TRY(restore_for_timing(written));
        SPILLWAY_LET(timed, support_.time([&] { return kernel.enqueue(); }, timing));
        take_printed();
        if (timed.ms < short_launch_ms && untried_cupti_) {
            support_.try_cupti(*std::exchange(untried_cupti_, std::nullopt));
            timer_floor_ms_.reset();
            continue;
        }
        if (!timed.includes_host || tries >= most_tries) return timed.ms;
    }
}

Result<std::vector<double>> Session::sample(Loaded& kernel, const OutputCheck::Buffers& written, const Trial& trial,
                                            std::optional<double> checked_ms) {
    std::vector<double> samples;
    if (checked_ms && trial.initial && !trial.timing.samples) {
        if (*checked_ms > trial.initial->far_behind_ms) return std::vector{*checked_ms};
        if (trial.timing.cache == CacheMode::flushed) samples.push_back(*checked_ms);
    }
    const StopRule rule = StopRule::of(trial);
    auto start = Clock::now();
    const auto is_wanted = [&] { return rule.wants_more(samples.size(), Clock::now() - start); };
    while (is_wanted()) {
        const std::size_t kept = samples.size();
        const auto batch_end = deadline_in(batch_length);
        do {
            SPILLWAY_LET(milliseconds, time_again(kernel, written, trial.timing));
            if (samples.empty() && milliseconds < short_launch_ms) start = Clock::now();  // CUPTI may just have started
            samples.push_back(milliseconds);
        } while (is_wanted() && Clock::now() < batch_end);
        if (must_retake()) samples.resize(kept);
    }
    return samples;
}

/// A variable lives in its module, and is put back after each launch: `attach` may take it for the initial value.
Result<> Session::restore_variables() const {
    for (const DeviceBuffer& buffer : buffers_)
        if (!buffer.spec().symbol.empty()) SPILLWAY_TRY(buffer.restore());
    return {};
}

Result<> Session::enter(const Launch& launch, const Timing& timing, OutputCheck::Buffers& changed) {
    SPILLWAY_LET(kernel, load(launch));
    SPILLWAY_LET(first_ms, time_first_launch(kernel, timing));
    take_printed();
    SPILLWAY_LET(written_now, written());
    for (DeviceBuffer* buffer : written_now)
        if (!std::ranges::contains(changed, buffer)) changed.push_back(buffer);
    members_.push_back({std::move(kernel), std::move(module_)});
    if (first_ms && timing.cache == CacheMode::flushed) members_.back().samples_ms.push_back(*first_ms);
    return restore_variables();
}

Result<> Session::take_turn(Candidate& member, const Timing& timing, const OutputCheck::Buffers& changed) {
    for (DeviceBuffer& buffer : buffers_) SPILLWAY_TRY(buffer.attach(member.module));
    SPILLWAY_LET(milliseconds, time_again(member.kernel, changed, timing));
    member.samples_ms.push_back(milliseconds);
    return restore_variables();
}

Result<RoundTimes> Session::run(const Round& round) {
    members_.clear();
    OutputCheck::Buffers changed;  // by any of them
    for (const Launch& launch : round.launches) SPILLWAY_TRY(enter(launch, round.timing, changed));

    const auto lacks_some = [&](const Candidate& member) {
        return std::cmp_less(member.samples_ms.size(), round.timing.samples.value_or(1));
    };
    // In a fixed order, anything that recurs every few launches would always fall on the same build.
    std::vector<std::size_t> order(members_.size());
    std::ranges::iota(order, std::size_t{0});
    static std::minstd_rand random;  // NOLINT(bugprone-random-generator-seed): any order will do
    while (std::ranges::any_of(members_, lacks_some)) {
        std::vector<std::size_t> kept(members_.size());
        std::ranges::transform(members_, kept.begin(), [](const Candidate& each) { return each.samples_ms.size(); });
        const auto batch_end = deadline_in(batch_length);
        do {
            std::ranges::shuffle(order, random);
            for (const std::size_t i : order)
                if (lacks_some(members_[i])) SPILLWAY_TRY(take_turn(members_[i], round.timing, changed));
        } while (std::ranges::any_of(members_, lacks_some) && Clock::now() < batch_end);
        if (!must_retake()) continue;
        for (std::size_t i = 0; i < kept.size(); ++i) members_[i].samples_ms.resize(kept[i]);
    }
    SPILLWAY_TRY(finish_launch());
    has_looked_for_others_ = false;
    RoundTimes times{.remarks = take_remarks()};
    for (Candidate& member : members_) times.samples_ms.push_back(std::move(member.samples_ms));
    return times;
}

}  // namespace spillway
