#include "engine/capture/pools.hpp"

#include <algorithm>
#include <cstring>
#include <ranges>

#include "engine/base/text.hpp"

namespace spillway {
namespace {

using PoolWindows = std::vector<PoolWindow>;

constexpr std::uint64_t mebibyte = std::uint64_t{1} << 20U;

/// A fault costs a new process, which takes as long as recording about this much.
constexpr std::uint64_t worth_a_process = 96 * mebibyte;

/// Whole pages, merged where they touch.
std::vector<MemoryRange> pages_of(const PoolWindows& windows) {
    std::vector<std::pair<MemoryRange, std::uint64_t>> ranges;  // with the pool's address
    for (const auto& [pool, pointer, before, after, is_argument] : windows) {
        const std::uint64_t first = pointer - std::min(before, pointer - pool.address);
        const std::uint64_t start = std::max(first / gpu_page_bytes * gpu_page_bytes, pool.address);
        const std::uint64_t last = pointer + std::max<std::uint64_t>(after, 1) - 1;
        ranges.emplace_back(
            MemoryRange{start, std::min((last / gpu_page_bytes + 1) * gpu_page_bytes, pool.end()) - start},
            pool.address);
    }
    std::ranges::sort(ranges);
    std::vector<MemoryRange> merged;
    for (std::uint64_t last_pool = 0; const auto& [range, pool] : ranges) {
        if (std::exchange(last_pool, pool) != pool || range.address > merged.back().end()) merged.push_back(range);
        merged.back().bytes = std::max(merged.back().bytes, range.end() - merged.back().address);
    }
    return merged;
}

std::uint64_t bytes_in(const PoolWindows& windows) {
    std::uint64_t bytes = 0;
    for (const MemoryRange& range : pages_of(windows)) bytes += range.bytes;
    return bytes;
}

/// One side of some windows, which is made smaller for all of them at once.
struct Shrinking {
    std::uint64_t PoolWindow::* side = nullptr;
    std::vector<std::size_t> windows;
    double step = 0;

    [[nodiscard]] std::uint64_t largest(const PoolWindows& all) const {
        std::uint64_t bytes = 0;
        for (const std::size_t i : windows) bytes = std::max(bytes, all[i].*side);
        return bytes;
    }
    void limit(PoolWindows& all, std::uint64_t bytes) const {
        for (const std::size_t i : windows) all[i].*side = std::min(all[i].*side, bytes);
    }
};

std::vector<Shrinking> shrinkings_of(const PoolWindows& windows) {
    constexpr std::size_t most_alone = 12;
    std::vector<std::size_t> all;
    std::vector<std::size_t> nested;
    for (std::size_t i = 0; i < windows.size(); ++i) {
        all.push_back(i);
        if (!windows[i].is_argument) nested.push_back(i);
    }
    std::vector<Shrinking> list{
        {&PoolWindow::before, all, 0.25}, {&PoolWindow::after, nested, 0.5}, {&PoolWindow::after, all, 0.8}};
    for (const auto side : {&PoolWindow::after, &PoolWindow::before})
        for (const std::size_t i : all)
            if (all.size() > 1 && i < most_alone) list.push_back({side, {i}, 0.8});
    return list;
}

class PoolNarrower {
public:
    PoolNarrower(Capture& capture, const ProgramMemory& program, const MemoryLimits& limits, const PoolTester& tester)
        : capture_(capture), program_(program), limits_(limits), tester_(tester) {
        for (const CapturedMemory& each : program.allocations)
            if (each.kind == MemoryKind::device && each.bytes > least_pool_bytes)
                pools_.push_back({each.address, each.bytes});
    }

    Result<ReachableMemory> read(PoolWindows& earlier) {
        if (PoolWindows windows = like(std::exchange(earlier, {})); !windows.empty()) {
            tester_.get_ready();
            SPILLWAY_LET(memory, read_with(windows));
            SPILLWAY_TRY(tester_.store(capture_, memory));
            if (tester_.run({pages_of(windows)}).passed > 0) {
                earlier = std::move(windows);
                return std::move(memory);
            }
        }
        for (std::uint64_t scale = 1;; scale *= 4) {
            PoolWindows windows;
            SPILLWAY_LET(generous, read_generously(windows, scale));
            if (windows.empty()) return std::move(generous);
            SPILLWAY_TRY(tester_.store(capture_, generous));
            const PoolTrialAnswer answer = shrink(windows);
            if (answer.passed > 0) return read_with(earlier = std::move(windows));
            if (answer.problem.empty() && limits_.is_quick && bytes_in(windows) > 256 * mebibyte &&
                windows[0].pool.bytes > limits_.max_bytes)
                return bad_input(
                    "It touches much of a large memory pool, which takes long to record. Name it with --kernel.");
            if (answer.problem.empty()) continue;
            pools_.clear();
            return read_with({}).transform_error([&](Error error) {
                error.message += " The part of its memory pool that it touches could not be found. " + answer.problem;
                return error;
            });
        }
    }

private:
    [[nodiscard]] const MemoryRange* pool_at(std::uint64_t address) const {
        const auto found = std::ranges::find_if(pools_, [&](const MemoryRange& pool) { return pool.holds(address); });
        return found != pools_.end() ? &*found : nullptr;
    }

    /// With no size yet.
    [[nodiscard]] PoolWindows argument_windows() const {
        PoolWindows windows;
        const auto add = [&](std::uint64_t address) {
            if (const MemoryRange* pool = pool_at(address);
                pool != nullptr && !std::ranges::contains(windows, address, &PoolWindow::pointer))
                windows.push_back({.pool = *pool, .pointer = address, .is_argument = true});
        };
        for (const std::string& parameter : capture_.parameters)
            for (std::size_t at = 0; at + 8 <= parameter.size(); at += 4) {
                std::uint64_t word = 0;
                std::memcpy(&word, parameter.data() + at, sizeof word);
                add(pool_at(word) != nullptr ? word : word - 1);  // or an end
            }
        for (const LiveTexture& texture : program_.textures)
            if (texture.texture.storage != TextureStorage::array) add(texture.address);
        return windows;
    }

    [[nodiscard]] PoolWindows like(const PoolWindows& earlier) const {
        PoolWindows windows = argument_windows();
        if (windows.size() != earlier.size()) return {};
        for (auto [window, old] : std::views::zip(windows, earlier))
            std::tie(window.before, window.after) = std::tie(old.before, old.after);
        return windows;
    }

    /// A kernel may be given the start of an arena, and the offsets of its arrays as integers.
    void add_offset_windows(PoolWindows& windows, std::uint64_t bytes) const {
        constexpr std::size_t most_windows = 32;
        for (const PoolWindow& base : PoolWindows(windows))
            for (const std::string& parameter : capture_.parameters) {
                std::uint64_t offset = 0;
                if (parameter.size() == 4 || parameter.size() == 8)
                    std::memcpy(&offset, parameter.data(), parameter.size());
                for (const std::uint64_t element : {1, 2, 4, 8})
                    if (offset < base.pool.bytes && offset * element > base.after &&
                        base.pool.holds(base.pointer + (offset * element)) && windows.size() < most_windows)
                        windows.push_back({base.pool, base.pointer + (offset * element), 0, bytes, true});
            }
    }

    /// Sets `windows` to a guess that is likely to be too large. A pool that is mostly in one of them is taken whole.
    Result<ReachableMemory> read_generously(PoolWindows& windows, std::uint64_t scale) {
        constexpr int most_levels = 4;
        const auto size_among = [&](std::size_t count) {
            return scale * std::clamp(512 * mebibyte / std::max<std::size_t>(count, 1), mebibyte / 16, 128 * mebibyte);
        };
        const auto size_window = [&](PoolWindow& window, std::uint64_t bytes) {
            window.after = bytes;
            window.before = scale == 1 ? bytes / 16 : bytes;
        };
        windows = argument_windows();
        const double threads = capture_.config.grid.volume() * capture_.config.block.volume();
        const auto of_threads = static_cast<std::uint64_t>(std::min(4 * threads, 512.0 * mebibyte));
        const std::uint64_t bytes = std::max(size_among(windows.size()), scale * of_threads);
        for (PoolWindow& window : windows) size_window(window, bytes);
        if (scale > 1) add_offset_windows(windows, bytes / 4);
        for (int level = 1;; ++level) {
            std::erase_if(pools_, [&](const MemoryRange& pool) {
                return std::ranges::any_of(windows, [&](const PoolWindow& each) {
                    return each.pool == pool && 2 * bytes_in({each}) > pool.bytes;
                });
            });
            std::erase_if(windows, [&](const PoolWindow& each) { return pool_at(each.pointer) == nullptr; });
            if (!windows.empty()) tester_.get_ready();
            SPILLWAY_LET(memory, read_with(windows));
            PoolWindows nested = nested_windows(memory, windows);
            if (nested.empty() || level == most_levels) return std::move(memory);
            for (PoolWindow& window : nested) size_window(window, size_among(nested.size()));
            windows.insert(windows.end(), nested.begin(), nested.end());
        }
    }

    /// Most of a window is other data of the program, so only the pointers near its own are followed.
    [[nodiscard]] PoolWindows nested_windows(const ReachableMemory& memory, const PoolWindows& windows) const {
        PoolWindows nested;
        for (const auto& [holder, offset, value] : memory.pool_pointers()) {
            const std::uint64_t place = capture_.memory[holder].address + offset;
            const auto is_near = [](std::uint64_t address) {
                return [=](const PoolWindow& each) { return address - each.pointer <= each.after / 32; };
            };
            if ((!capture_.memory[holder].pool || std::ranges::any_of(windows, is_near(place))) &&
                std::ranges::none_of(windows, is_near(value)))
                nested.push_back({*pool_at(value), value});
        }
        return nested;
    }

    Result<ReachableMemory> read_with(const PoolWindows& windows) {
        ProgramMemory narrowed = program_;
        narrowed.pools = pools_;
        std::erase_if(narrowed.allocations,
                      [&](const CapturedMemory& each) { return pool_at(each.address) != nullptr; });
        for (const MemoryRange& range : pages_of(windows))
            narrowed.allocations.push_back(
                {.address = range.address, .bytes = range.bytes, .pool = *pool_at(range.address)});
        return ReachableMemory::read(capture_, narrowed, limits_.max_bytes);
    }

    /// The answer is that of the first trials, which start with the windows as they are.
    PoolTrialAnswer shrink(PoolWindows& windows) const {
        constexpr int most_processes = 8;
        const std::vector<Shrinking> shrinkings = shrinkings_of(windows);
        PoolTrialAnswer first;
        std::size_t next = 0;
        std::uint64_t needed = 0;  // by one of the windows, which is not yet known
        for (int round = 0; round < most_processes && next < shrinkings.size(); ++round) {
            std::vector<std::pair<PoolWindows, std::size_t>> steps{{windows, next}};
            for (std::size_t i = next; i < shrinkings.size(); ++i)
                for (PoolWindows smaller = steps.back().first; shrinkings[i].largest(smaller) > 0;) {
                    const std::uint64_t bytes = shrinkings[i].largest(smaller);
                    shrinkings[i].limit(
                        smaller, bytes < mebibyte / 2
                                     ? 0
                                     : static_cast<std::uint64_t>(shrinkings[i].step * static_cast<double>(bytes)));
                    if (pages_of(smaller) != pages_of(steps.back().first)) steps.emplace_back(smaller, i);
                }
            if (round > 0 && bytes_in(windows) - bytes_in(steps.back().first) < worth_a_process + needed) break;
            PoolTrials trials;
            for (const PoolWindows& step : steps | std::views::keys) trials.push_back(pages_of(step));
            const PoolTrialAnswer answer = tester_.run(trials);
            if (round == 0) first = answer;
            if (answer.passed == 0 || answer.passed > steps.size()) break;
            windows = steps[answer.passed - 1].first;
            if (answer.passed == steps.size()) break;
            const Shrinking& faulted = shrinkings[next = steps[answer.passed].second];
            needed = faulted.windows.size() > 1 ? faulted.largest(windows) : 0;
            ++next;
        }
        return first;
    }

    Capture& capture_;
    const ProgramMemory& program_;
    MemoryLimits limits_;
    const PoolTester& tester_;
    std::vector<MemoryRange> pools_;
};

}  // namespace

Result<ReachableMemory> read_launch_memory(Capture& capture, const ProgramMemory& program, const MemoryLimits& limits,
                                           const PoolTester& tester, std::vector<PoolWindow>& earlier) {
    return PoolNarrower(capture, program, limits, tester).read(earlier);
}

}  // namespace spillway
