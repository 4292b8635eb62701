#pragma once

#include <list>
#include <mutex>
#include <unordered_map>

#include "engine/capture/recorder_files.hpp"
#include "engine/recorder/libraries.hpp"
#include "engine/system/process.hpp"

namespace spillway::recorder {

enum class LaunchKind { direct, in_graph };

/// What one process has launched and captured, and so whether to capture its next launch. Any thread may call it.
class KernelLog {
    struct Entry;

public:
    /// A launch that has been counted, until its time is known.
    struct Counted {
        Entry* entry = nullptr;
        OfferedLaunch offer;
        LaunchKind kind = LaunchKind::direct;
        std::optional<std::size_t> group;
        std::uint64_t arguments_hash = 0;  // with the pointers
        std::optional<std::size_t> attempt;
        std::vector<std::size_t> repeated_attempts;
    };
    using Launch = std::shared_ptr<Counted>;

    KernelLog(fs::path file, const std::optional<Selection>& selection);

    [[nodiscard]] bool matches(const std::string& symbol);

    /// `seen` is null if the launch's arguments were not read.
    Launch count(const std::string& symbol, const SeenLaunch* seen, LaunchKind kind, std::uint32_t correlation_id);
    /// For a call that has failed.
    void take_back(std::uint32_t correlation_id);
    void note_event_record();
    /// Takes CUPTI's record of a launch that has finished, and the compute capability of its GPU.
    void add_time(const CUpti_ActivityKernel9& record, int capability);

    [[nodiscard]] bool wants(const Launch& launch);
    /// Gives a name for its files that no other attempt has.
    [[nodiscard]] std::string begin_attempt(const Launch& launch);
    /// The launches of a graph are chosen together, and those before this one may have used up the time for recording.
    [[nodiscard]] bool has_time_for(const Launch& launch);
    [[nodiscard]] bool keeps(const Launch& launch, std::uint64_t memory_bytes);
    /// For a launch that was wanted, and could not be recorded as other work would not end.
    void note_missed(const Launch& launch);
    void end_attempt(const Launch& launch, const Result<std::string>& file);

    /// What the launches that have not been timed yet are likely to take.
    [[nodiscard]] Seconds untimed_time();
    /// The program was held up with an idle GPU.
    void add_pause(std::uint64_t start_ns, std::uint64_t end_ns);
    /// The program was held up for work that did not end. A kernel that ends just after this was waiting in its turn,
    /// and its time does not count.
    void add_fruitless_wait(std::uint64_t start_ns, std::uint64_t end_ns);
    void note_graph_pauses();
    void report(const Error& problem);

    /// Writes the file if anything has changed.
    void save(bool has_ended = false);

private:
    struct Repeats {
        std::size_t attempt = 0;
        std::uint64_t arguments_hash = 0;
        int launches_left = 200;
        int repeats_left = 15;
    };

    struct Entry {
        KernelUse use;
        Match match = Match::none;
        bool is_autotuners_own = false;
        std::uint64_t untimed_launches = 0;
        LaunchSummarizer summarizer;
        std::vector<CaptureAttempt> attempts;
        std::vector<Repeats> repeats;
    };

    Entry& entry_for(const std::string& symbol);
    [[nodiscard]] Launch take_launch(const Entry& entry, const CUpti_ActivityKernel9& record);
    [[nodiscard]] Standing standing();

    std::mutex mutex_;
    fs::path file_;
    std::optional<Selection> selection_;
    LaunchChooser chooser_;
    Clock::time_point started_ = Clock::now();
    std::unordered_map<std::string, Entry> kernels_;
    std::unordered_map<std::uint32_t, std::list<Launch>> untimed_;  // by correlation id
    std::optional<double> least_ns_;                                // none once a time has been added
    Launch last_launch_;
    bool follows_autotuner_ = false;
    std::vector<TimeSpan> pauses_;  // each one's `busy_ns` is the sum of all up to it
    std::vector<TimeSpan> fruitless_waits_;
    ProcessLog log_;
    bool has_changed_ = true;
};

}  // namespace spillway::recorder
