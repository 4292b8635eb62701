#pragma once

#include <condition_variable>
#include <cstdint>
#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <stop_token>
#include <string>

#include "engine/base/result.hpp"
#include "engine/system/files.hpp"

namespace spillway {

struct CacheLimits {
    std::size_t memory_bytes = std::size_t{12} << 20U;
    std::uint64_t disk_bytes = std::uint64_t{512} << 20U;
};

/// Bytes kept under keys, in memory and in a folder; those used longest ago make room. Any number of threads and
/// programs may share the folder. An entry that is damaged, or cannot be written, is only a miss.
class Cache {
public:
    /// With no folder, nothing goes to disk.
    explicit Cache(fs::path folder, CacheLimits limits = {}) : folder_(std::move(folder)), limits_(limits) {}

    [[nodiscard]] std::optional<std::string> find(const std::string& key);
    void keep(const std::string& key, const std::string& value);

    /// Waits until no other thread has the turn for this key. Whoever holds it from `find` to `keep` makes the
    /// value for all of them.
    using Turn = std::shared_ptr<void>;
    [[nodiscard]] Result<Turn> take_turn(const std::string& key, const std::stop_token& stop);

private:
    struct Entry {
        std::size_t hash = 0;
        std::string key;
        std::string value;

        [[nodiscard]] std::size_t bytes() const { return sizeof(Entry) + key.size() + value.size(); }
    };

    void remember(std::size_t hash, const std::string& key, const std::string& value);
    [[nodiscard]] fs::path path_of(std::size_t hash) const;

    fs::path folder_;
    CacheLimits limits_;
    std::mutex mutex_;
    std::list<Entry> recent_;  // the latest first
    std::size_t recent_bytes_ = 0;
    std::set<std::size_t> turns_;
    std::condition_variable_any turn_ended_;
};

/// SPILLWAY_CACHE, or else `spillway` in the user's cache folder. Empty if that is "off", or there is no home.
[[nodiscard]] fs::path cache_folder();

/// This process's cache of what the toolkit has made.
[[nodiscard]] Cache& build_cache();
/// That of the resource usage of whole files. A library's is large, and a project's must outlast its many builds.
[[nodiscard]] Cache& usage_cache();

}  // namespace spillway
