#include "engine/recorder/kernel_log.hpp"

#include <ranges>

#include "engine/base/hash.hpp"
#include "engine/base/text.hpp"
#include "engine/capture/capture_json.hpp"

namespace spillway::recorder {
namespace {

Dim3 dim3_of(auto x, auto y, auto z) {
    return {static_cast<std::uint32_t>(x), static_cast<std::uint32_t>(y), static_cast<std::uint32_t>(z)};
}

}  // namespace

KernelLog::KernelLog(fs::path file, const std::optional<Selection>& selection)
    : file_(std::move(file)), selection_(selection), chooser_(selection.value_or(Selection{})) {}

KernelLog::Entry& KernelLog::entry_for(const std::string& symbol) {
    const auto [entry, is_new] = kernels_.try_emplace(symbol);
    if (is_new)
        entry->second = {{symbol}, selection_ ? match_of(*selection_, symbol) : Match::none, is_autotuners_own(symbol)};
    return entry->second;
}

Standing KernelLog::standing() {
    if (!least_ns_) {
        std::vector<double> times(selection_->kernels);
        for (const Entry& entry : kernels_ | std::views::values)
            if (entry.match != Match::none && !entry.is_autotuners_own)
                times.push_back(entry.use.expected_ns().value_or(0) * (entry.use.is_rare() ? start_up_weight : 1));
        std::ranges::sort(times, std::greater());
        least_ns_ = times[selection_->kernels - 1];
    }
    const double recording_seconds = static_cast<double>(log_.recording_ns) / 1e9;
    return {*least_ns_, recording_seconds, Seconds(Clock::now() - started_).count() - recording_seconds};
}

bool KernelLog::matches(const std::string& symbol) {
    const std::scoped_lock lock(mutex_);
    return entry_for(symbol).match != Match::none;
}

KernelLog::Launch KernelLog::count(const std::string& symbol, const SeenLaunch* seen, LaunchKind kind,
                                   std::uint32_t correlation_id) {
    const std::scoped_lock lock(mutex_);
    Entry& entry = entry_for(symbol);
    KernelUse& use = entry.use;
    const bool is_autotuning = std::exchange(follows_autotuner_, entry.is_autotuners_own) || entry.is_autotuners_own;
    auto launch = std::make_shared<Counted>(
        &entry, OfferedLaunch{entry.match, use.launches(), chooser_.count(entry.match), 0, 0, is_autotuning}, kind);
    ++(kind == LaunchKind::direct ? use.direct_launches : use.graph_launches);
    use.autotuning_launches += is_autotuning ? 1 : 0;
    ++entry.untimed_launches;
    if (seen != nullptr) {
        const LaunchGroup& group = use.summary.groups[launch->group.emplace(entry.summarizer.add(use.summary, *seen))];
        launch->offer.group_key = group.key;
        launch->offer.shape_key = group.shape_key;
        launch->arguments_hash = hash_of(fmt("{} {} {} {} {}", group.shape_key, seen->config.grid.x,
                                             seen->config.grid.y, seen->config.block.x, join(seen->parameters, "")));
        for (Repeats& each : entry.repeats) {
            --each.launches_left;
            if (each.arguments_hash != launch->arguments_hash) continue;
            --each.repeats_left;
            launch->repeated_attempts.push_back(each.attempt);
        }
        std::erase_if(entry.repeats,
                      [](const Repeats& each) { return each.launches_left == 0 || each.repeats_left == 0; });
    }
    untimed_[correlation_id].push_back(launch);
    has_changed_ = true;
    return last_launch_ = launch;
}

void KernelLog::take_back(std::uint32_t correlation_id) {
    const std::scoped_lock lock(mutex_);
    for (const Launch& launch : untimed_[correlation_id]) {
        KernelUse& use = launch->entry->use;
        --(launch->kind == LaunchKind::direct ? use.direct_launches : use.graph_launches);
        --launch->entry->untimed_launches;
        if (launch->group) --use.summary.groups[*launch->group].launches;
    }
    untimed_.erase(correlation_id);
}

/// Triton's and PyTorch's autotuners fill a tensor to flush L2, record an event, and launch what they time.
void KernelLog::note_event_record() {
    const std::scoped_lock lock(mutex_);
    const Launch last = std::exchange(last_launch_, nullptr);
    if (!last || last->offer.is_autotuning || !last->entry->use.symbol.contains("FillFunctor")) return;
    ++last->entry->use.autotuning_launches;
    follows_autotuner_ = true;
}

/// The nodes of a graph share one correlation id.
KernelLog::Launch KernelLog::take_launch(const Entry& entry, const CUpti_ActivityKernel9& record) {
    const auto found = untimed_.find(record.correlationId);
    if (found == untimed_.end()) return nullptr;
    std::list<Launch>& launches = found->second;
    const auto own = std::ranges::find_if(launches, [&](const Launch& launch) {
        if (launch->entry != &entry) return false;
        if (launch->kind == LaunchKind::direct || !launch->group) return true;
        const LaunchGroup& group = entry.use.summary.groups[*launch->group];
        return group.has_any_shape() || (group.grid == dim3_of(record.gridX, record.gridY, record.gridZ) &&
                                         group.block == dim3_of(record.blockX, record.blockY, record.blockZ));
    });
    if (own == launches.end()) return nullptr;
    Launch launch = *own;
    launches.erase(own);
    if (launches.empty()) untimed_.erase(found);
    return launch;
}

void KernelLog::add_time(const CUpti_ActivityKernel9& record, int capability) {
    if (record.name == nullptr || record.start == 0 || record.end < record.start) return;
    const std::scoped_lock lock(mutex_);
    const std::uint64_t time_ns = record.end - record.start;
    const auto later = std::ranges::upper_bound(pauses_, record.start, {}, &TimeSpan::end_ns);
    const std::uint64_t start_ns = record.start - (later == pauses_.begin() ? 0 : std::prev(later)->busy_ns);

    Entry& entry = entry_for(record.name);
    const Launch launch = take_launch(entry, record);
    if (launch) --entry.untimed_launches;
    if (std::ranges::any_of(fruitless_waits_, [&](const TimeSpan& wait) {
            return record.start < wait.end_ns && record.end - wait.end_ns < (wait.end_ns - wait.start_ns) / 4;
        }))
        return;
    entry.use.add({.symbol = entry.use.symbol,
                   .graph_launches = record.graphId != 0 && !launch ? 1U : 0U,
                   .timed_launches = 1,
                   .total_ns = time_ns,
                   .longest_ns = time_ns,
                   .config = {.grid = dim3_of(record.gridX, record.gridY, record.gridZ),
                              .block = dim3_of(record.blockX, record.blockY, record.blockZ),
                              .shared_bytes = record.dynamicSharedMemory},
                   .registers = record.registersPerThread,
                   .static_shared_bytes = record.staticSharedMemory,
                   .capability = capability,
                   .spans = {{start_ns, start_ns + time_ns, time_ns}}});
    least_ns_.reset();
    has_changed_ = true;
    if (!launch) return;
    if (launch->group) {
        ++entry.use.summary.groups[*launch->group].timed_launches;
        entry.use.summary.groups[*launch->group].total_ns += time_ns;
    }
    if (launch->attempt) entry.attempts[*launch->attempt].time_ns = time_ns;
    for (const std::size_t attempt : launch->repeated_attempts) entry.attempts[attempt].repeats_ns.push_back(time_ns);
}

bool KernelLog::wants(const Launch& launch) {
    const std::scoped_lock lock(mutex_);
    return selection_ && !log_.has_ended &&
           chooser_.wants(launch->offer, launch->entry->use, launch->entry->attempts, standing());
}

std::string KernelLog::begin_attempt(const Launch& launch) {
    const std::scoped_lock lock(mutex_);
    Entry& entry = *launch->entry;
    const std::int64_t now_ns = std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count();
    launch->attempt = entry.attempts.size();
    entry.attempts.push_back({.symbol = entry.use.symbol,
                              .launch_index = launch->offer.index,
                              .started_ns = now_ns,
                              .group_key = launch->offer.group_key,
                              .shape_key = launch->offer.shape_key});
    entry.repeats.push_back({*launch->attempt, launch->arguments_hash});
    chooser_.note_attempt(entry.match);
    return fmt("{}-{}", fs::path(file_).replace_extension().string(), now_ns);
}

bool KernelLog::has_time_for(const Launch& launch) {
    const std::scoped_lock lock(mutex_);
    const Entry& entry = *launch->entry;
    return !selection_->takes_longest ||
           chooser_.wants(launch->offer, entry.use, std::span(entry.attempts).first(*launch->attempt), standing());
}

bool KernelLog::keeps(const Launch& launch, std::uint64_t memory_bytes) {
    const std::scoped_lock lock(mutex_);
    return launch->offer.index > 0 || chooser_.keeps(launch->entry->use, memory_bytes, standing());
}

void KernelLog::note_missed(const Launch& launch) {
    const std::scoped_lock lock(mutex_);
    launch->entry->attempts.push_back(
        {.symbol = launch->entry->use.symbol,
         .launch_index = launch->offer.index,
         .problem = "Other kernels were still running, and might have been waiting for it. Name it with --kernel."});
}

void KernelLog::end_attempt(const Launch& launch, const Result<std::string>& file) {
    const std::scoped_lock lock(mutex_);
    CaptureAttempt& attempt = launch->entry->attempts[*launch->attempt];
    attempt.file = file.value_or("");
    if (!file && file.error().kind != ErrorKind::cancelled) attempt.problem = file.error().message;
    has_changed_ = true;
}

Seconds KernelLog::untimed_time() {
    const std::scoped_lock lock(mutex_);
    double sum_ns = 0;
    for (const Entry& entry : kernels_ | std::views::values)
        sum_ns += static_cast<double>(entry.untimed_launches) * static_cast<double>(entry.use.longest_ns);
    return Seconds(sum_ns / 1e9);
}

void KernelLog::add_pause(std::uint64_t start_ns, std::uint64_t end_ns) {
    const std::scoped_lock lock(mutex_);
    log_.recording_ns += end_ns - start_ns;
    pauses_.push_back({start_ns, end_ns, log_.recording_ns});
}

void KernelLog::add_fruitless_wait(std::uint64_t start_ns, std::uint64_t end_ns) {
    const std::scoped_lock lock(mutex_);
    fruitless_waits_.push_back({start_ns, end_ns});
}

void KernelLog::note_graph_pauses() {
    const std::scoped_lock lock(mutex_);
    log_.has_graph_pauses = true;
}

void KernelLog::report(const Error& problem) {
    const std::scoped_lock lock(mutex_);
    log_.problem = problem.message;
    has_changed_ = true;
}

void KernelLog::save(bool has_ended) {
    const std::scoped_lock lock(mutex_);
    if (!std::exchange(has_changed_, false) && !has_ended) return;
    log_.has_ended |= has_ended;
    log_.kernels.clear();
    log_.attempts.clear();
    for (const Entry& entry : kernels_ | std::views::values) {
        if (entry.use.launches() > 0) log_.kernels.push_back(entry.use);
        log_.attempts.insert(log_.attempts.end(), entry.attempts.begin(), entry.attempts.end());
    }
    std::ignore = write_file(file_, capture_json(log_), Sync::no);
}

}  // namespace spillway::recorder
