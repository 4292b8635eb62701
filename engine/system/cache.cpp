#include "engine/system/cache.hpp"

#include <algorithm>
#include <tuple>
#include <vector>

#include <fcntl.h>
#include <sys/stat.h>

#include "engine/base/hash.hpp"
#include "engine/base/text.hpp"

// A file holds a line with a checksum and the key's length, then the whole key, then the value. So two keys with
// one hash cannot be taken for each other. Files appear by renaming, and a reader needs no lock.

namespace spillway {
namespace {

/// Each has its share of the limit, so that making room reads one short list.
constexpr std::size_t shelves = 16;

std::string head_of(std::string_view key, std::string_view value) {
    return fmt("spillway cache 1 {:x} {}\n", hash_of(value), key.size());
}

std::optional<std::string> value_in(std::string file, std::string_view key) {
    const std::string_view body = after(file, "\n");
    if (!body.starts_with(key) || !file.starts_with(head_of(key, body.substr(key.size())))) return std::nullopt;
    file.erase(0, file.size() - body.size() + key.size());
    return file;
}

/// Drafts count too: a program that was killed leaves its draft behind.
void make_room(const fs::path& shelf, std::uint64_t limit_bytes) {
    std::vector<std::tuple<std::time_t, long, std::uint64_t, fs::path>> files;
    std::uint64_t total = 0;
    std::error_code error;
    for (fs::directory_iterator entry(shelf, error); entry != fs::directory_iterator(); entry.increment(error)) {
        const fs::path& path = entry->path();
        const bool is_ours = path.extension() == ".entry" || path.filename().native().starts_with(".spillway-");
        struct stat status{};
        if (!is_ours || stat(path.c_str(), &status) != 0) continue;
        files.emplace_back(status.st_mtim.tv_sec, status.st_mtim.tv_nsec, status.st_size, path);
        total += status.st_size;
    }
    if (total <= limit_bytes) return;
    std::ranges::sort(files);
    for (const auto& [seconds, nanoseconds, bytes, path] : files) {
        if (total <= limit_bytes) break;
        fs::remove(path, error);
        total -= bytes;
    }
}

}  // namespace

fs::path Cache::path_of(std::size_t hash) const {
    return folder_ / fmt("{:x}/{:016x}.entry", hash % shelves, hash);
}

void Cache::remember(std::size_t hash, const std::string& key, const std::string& value) {
    const std::scoped_lock lock(mutex_);
    if (const auto old = std::ranges::find(recent_, hash, &Entry::hash); old != recent_.end()) {
        recent_bytes_ -= old->bytes();
        recent_.erase(old);
    }
    if (key.size() + value.size() > limits_.memory_bytes / 2) return;
    recent_bytes_ += recent_.emplace_front(hash, key, value).bytes();
    for (; recent_bytes_ > limits_.memory_bytes; recent_.pop_back()) recent_bytes_ -= recent_.back().bytes();
}

std::optional<std::string> Cache::find(const std::string& key) {
    const std::size_t hash = hash_of(key);
    if (!folder_.empty()) utimensat(AT_FDCWD, path_of(hash).c_str(), nullptr, 0);  // marks it as used
    {
        const std::scoped_lock lock(mutex_);
        const auto known = std::ranges::find(recent_, hash, &Entry::hash);
        if (known != recent_.end() && known->key == key) {
            recent_.splice(recent_.begin(), recent_, known);
            return known->value;
        }
    }
    if (folder_.empty()) return std::nullopt;
    auto value = value_in(read_file(path_of(hash), limits_.disk_bytes / shelves).value_or(""), key);
    if (value) remember(hash, key, *value);
    return value;
}

void Cache::keep(const std::string& key, const std::string& value) {
    const std::size_t hash = hash_of(key);
    remember(hash, key, value);
    const std::uint64_t shelf_bytes = limits_.disk_bytes / shelves;
    if (folder_.empty() || key.size() + value.size() > shelf_bytes) return;
    const fs::path path = path_of(hash);
    std::error_code error;
    fs::create_directories(folder_, error);
    mkdir(path.parent_path().c_str(), S_IRWXU);  // entries hold the user's source
    if (write_file(path, head_of(key, value) + key + value, Sync::no)) make_room(path.parent_path(), shelf_bytes);
}

Result<Cache::Turn> Cache::take_turn(const std::string& key, const std::stop_token& stop) {
    const std::size_t hash = hash_of(key);
    std::unique_lock lock(mutex_);
    if (stop.stop_requested() || !turn_ended_.wait(lock, stop, [&] { return !turns_.contains(hash); }))
        return cancelled();
    turns_.insert(hash);
    return Turn(nullptr, [this, hash](void*) {
        const std::scoped_lock ending(mutex_);
        turns_.erase(hash);
        turn_ended_.notify_all();
    });
}

fs::path cache_folder() {
    std::error_code error;
    if (const auto named = environment_variable("SPILLWAY_CACHE"))
        return *named == "off" ? fs::path() : fs::absolute(*named, error);
    const fs::path caches = xdg_folder("XDG_CACHE_HOME", ".cache");
    return caches.empty() ? caches : caches / "spillway";
}

Cache& build_cache() {
    static Cache only(cache_folder().empty() ? fs::path() : cache_folder() / "builds");
    return only;
}

Cache& usage_cache() {
    static Cache only(cache_folder().empty() ? fs::path() : cache_folder() / "usage",
                      {.memory_bytes = 0, .disk_bytes = std::uint64_t{2} << 30U});
    return only;
}

}  // namespace spillway
