#include "engine/recorder/kernel_log.hpp"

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
    if (is_new) entry->second = {{symbol}, selection_ ? match_of(*selection_, symbol) : Match::none};
    return entry->second;
}

double KernelLog::leader_ns() const {
    double most = 0;
    for (const auto& [symbol, entry] : kernels_)
        if (entry.match != Match::none) most = std::max(most, entry.use.expected_ns().value_or(0));
    return most;
}

bool KernelLog::matches(const std::string& symbol) {
    const std::scoped_lock lock(mutex_);
    return entry_for(symbol).match != Match::none;
}

bool KernelLog::wants(const std::string& symbol) {
    const std::scoped_lock lock(mutex_);
    const Entry& entry = entry_for(symbol);
    return chooser_.wants(entry.match, entry.use, leader_ns(), log_.attempts);
}

bool KernelLog::keeps(const std::string& symbol) {
    const std::scoped_lock lock(mutex_);
    return chooser_.keeps(entry_for(symbol).use, leader_ns());
}

std::uint64_t KernelLog::count_launch(const std::string& symbol, bool is_captured) {
    const std::scoped_lock lock(mutex_);
    Entry& entry = entry_for(symbol);
    chooser_.count(entry.match, is_captured);
    has_changed_ = true;
    return entry.use.direct_launches++;
}

void KernelLog::add_time(const CUpti_ActivityKernel9& record) {
    if (record.name == nullptr || record.start == 0 || record.end < record.start) return;
    const std::uint64_t time_ns = record.end - record.start;
    const std::scoped_lock lock(mutex_);
    KernelUse& use = entry_for(record.name).use;
    use.add(
        {.symbol = use.symbol,
         .graph_launches = record.graphId != 0 ? 1U : 0U,
         .timed_launches = 1,
         .total_ns = time_ns,
         .longest_ns = time_ns,
         .config = {.grid = dim3_of(record.gridX, record.gridY, record.gridZ),
                    .block = dim3_of(record.blockX, record.blockY, record.blockZ),
                    .shared_bytes = record.dynamicSharedMemory},
         .registers = record.registersPerThread,
         .static_shared_bytes = record.staticSharedMemory,
         .capability = use.capability != 0 ? use.capability : capability_of(static_cast<CUdevice>(record.deviceId))});
    if (record.correlationId == watched_id_) watched_ns_ = time_ns;
    while (const auto repeat = repeats_.extract(record.correlationId))
        log_.attempts[repeat.mapped()].repeats_ns.push_back(time_ns);
    has_changed_ = true;
}

void KernelLog::watch(std::uint32_t id) {
    const std::scoped_lock lock(mutex_);
    watched_id_ = id;
    watched_ns_.reset();
}

std::optional<std::uint64_t> KernelLog::watched_ns() {
    const std::scoped_lock lock(mutex_);
    return watched_ns_;
}

std::size_t KernelLog::add(CaptureAttempt attempt) {
    const std::scoped_lock lock(mutex_);
    log_.attempts.push_back(std::move(attempt));
    has_changed_ = true;
    return log_.attempts.size() - 1;
}

void KernelLog::watch_repeat(std::uint32_t id, std::size_t attempt) {
    const std::scoped_lock lock(mutex_);
    repeats_.emplace(id, attempt);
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
    for (const auto& [symbol, entry] : kernels_)
        if (entry.use.launches() > 0) log_.kernels.push_back(entry.use);
    std::ignore = write_file(file_, capture_json(log_), Sync::no);
}

}  // namespace spillway::recorder
