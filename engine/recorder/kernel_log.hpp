#pragma once

#include <mutex>
#include <unordered_map>

#include "engine/capture/recorder_files.hpp"
#include "engine/recorder/libraries.hpp"
#include "engine/system/files.hpp"

namespace spillway::recorder {

/// What one process has launched and captured, and so whether to capture its next launch. Any thread may call it.
class KernelLog {
public:
    KernelLog(fs::path file, const std::optional<Selection>& selection);

    [[nodiscard]] bool matches(const std::string& symbol);
    [[nodiscard]] bool wants(const std::string& symbol);
    [[nodiscard]] bool keeps(const std::string& symbol);

    /// Gives the launch's index among the kernel's.
    std::uint64_t count_launch(const std::string& symbol, bool is_captured);

    /// Takes CUPTI's record of a launch that has finished.
    void add_time(const CUpti_ActivityKernel9& record);

    /// Keeps the time of the launch with this correlation id, for `watched_ns`.
    void watch(std::uint32_t id);
    [[nodiscard]] std::optional<std::uint64_t> watched_ns();

    /// Gives its index, for `watch_repeat`.
    std::size_t add(CaptureAttempt attempt);
    /// Adds the time of the launch with this correlation id to the attempt's repeats.
    void watch_repeat(std::uint32_t id, std::size_t attempt);
    void report(const Error& problem);

    /// Writes the file if anything has changed.
    void save(bool has_ended = false);

private:
    struct Entry {
        KernelUse use;
        Match match = Match::none;
    };

    Entry& entry_for(const std::string& symbol);
    [[nodiscard]] double leader_ns() const;

    std::mutex mutex_;
    fs::path file_;
    std::optional<Selection> selection_;
    LaunchChooser chooser_;
    std::unordered_map<std::string, Entry> kernels_;
    ProcessLog log_;
    bool has_changed_ = true;
    std::uint32_t watched_id_ = 0;
    std::optional<std::uint64_t> watched_ns_;
    std::unordered_multimap<std::uint32_t, std::size_t> repeats_;  // the attempts of each correlation id
};

}  // namespace spillway::recorder
