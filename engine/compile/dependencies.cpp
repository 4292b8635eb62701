#include "engine/compile/dependencies.hpp"

#include <algorithm>
#include <atomic>
#include <ctime>
#include <map>
#include <mutex>
#include <set>

#include <sys/stat.h>

#include "engine/base/hash.hpp"
#include "engine/base/text.hpp"

namespace spillway {
namespace {

constexpr std::string_view contents_mark = "contents ";

std::string stamp_from(const struct stat& status) {
    return fmt("{} {} {}.{} {}.{}", status.st_ino, status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec,
               status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
}

bool has_settled(const struct stat& status) {
    return std::time(nullptr) - status.st_ctim.tv_sec >= 3;
}

std::string contents_of(const std::string& path) {
    const auto bytes = read_file(path);
    return bytes ? fmt("{}{} {:x}", contents_mark, bytes->size(), hash_of(*bytes)) : "";
}

struct Openings {
    std::mutex mutex;
    std::map<std::string, std::string> states;
};

/// Not made before it is needed, as libraries open files while they load.
Openings& openings() {
    static Openings only;
    return only;
}

constinit std::atomic<bool> is_collecting = false;
constinit thread_local bool is_noting = false;

/// Adds the first step from `folder` along each tail of `header` that is not a folder.
void add_hiding_places(std::set<std::string>& paths, const fs::path& folder, const std::vector<fs::path>& header) {
    for (auto tail = header.begin(); tail != header.end(); ++tail) {
        fs::path place = folder;
        for (auto step = tail; step != header.end(); ++step) {
            place /= *step;
            if (!paths.contains(place) && is_folder(place)) continue;
            paths.insert(place);
            break;
        }
    }
}

/// By its status, since mv, cp -p and tar give a new file an old time of writing.
bool has_changed_since(const std::string& path, fs::file_time_type time) {
    const auto since_epoch = std::chrono::clock_cast<std::chrono::system_clock>(time).time_since_epoch();
    const auto is_newer = [&](auto* read_status) {
        struct stat status{};
        return read_status(path.c_str(), &status) == 0 && !S_ISDIR(status.st_mode) &&
               std::chrono::seconds(status.st_ctim.tv_sec) + std::chrono::nanoseconds(status.st_ctim.tv_nsec) >=
                   since_epoch;
    };
    return is_newer(stat) || is_newer(lstat);
}

/// The headers that a text asks about with __has_include, or with a macro that is named after it.
std::vector<std::string> probed_headers(std::string_view text) {
    std::vector<std::string> names;
    for (const std::string_view probe : {"has_include", "HAS_INCLUDE"})
        for (auto at = text.find(probe); at != std::string_view::npos; at = text.find(probe, at + 1)) {
            const auto operand = trim(after(before(text.substr(at), "\n"), "("));
            if (operand.starts_with('<') || operand.starts_with('"'))
                names.emplace_back(operand.substr(1, operand.find_first_of(">\"", 1) - 1));
        }
    return names;
}

}  // namespace

std::string stamp_of(const fs::path& path) {
    struct stat status{};
    if (stat(path.c_str(), &status) != 0) return {};
    return S_ISDIR(status.st_mode) ? "folder" : stamp_from(status);
}

bool has_settled(const fs::path& path) {
    struct stat status{};
    return stat(path.c_str(), &status) == 0 && has_settled(status);
}

Dependency dependency_on(const std::string& path) {
    struct stat status{};
    if (stat(path.c_str(), &status) != 0) return {path};
    if (S_ISDIR(status.st_mode)) return {path, "folder"};
    if (!S_ISREG(status.st_mode)) return {path, "never the same"};
    return {path, has_settled(status) ? stamp_from(status) : contents_of(path)};
}

bool is_unchanged(const Dependency& dependency) {
    if (dependency.state.starts_with(contents_mark)) return contents_of(dependency.path) == dependency.state;
    return stamp_of(dependency.path) == dependency.state;
}

bool are_unchanged(const Dependencies& dependencies) {
    return dependencies && std::ranges::all_of(*dependencies, is_unchanged);
}

OpenedFiles::OpenedFiles() {
    const std::scoped_lock lock(openings().mutex);
    openings().states.clear();
    is_collecting = true;
}

OpenedFiles::~OpenedFiles() {
    is_collecting = false;
}

std::vector<Dependency> OpenedFiles::so_far() const {
    const std::scoped_lock lock(openings().mutex);
    std::vector<Dependency> files;
    for (const auto& [path, state] : openings().states) files.push_back({path, state});
    return files;
}

void note_opening(const char* path) {
    if (!is_collecting || is_noting || path == nullptr) return;
    const std::string_view name = path;
    // The worker's own files, such as precompiled headers, have relative names.
    if (!name.starts_with('/') || name.starts_with("/proc/") || name.starts_with("/sys/")) return;
    is_noting = true;  // reading the contents opens the file too
    const std::scoped_lock lock(openings().mutex);
    if (const auto [entry, is_first] = openings().states.try_emplace(path); is_first)
        entry->second = dependency_on(path).state;
    is_noting = false;
}

std::vector<std::string> files_in_line_markers(std::string_view preprocessed) {
    std::set<std::string_view> files;
    for (const auto line : split(preprocessed, '\n')) {
        if (!line.starts_with("# ")) continue;
        const auto quoted = after(line, "\"");
        const auto end = quoted.rfind("\" 1");  // the flag for entering a file
        if (end != std::string_view::npos) files.insert(quoted.substr(0, end));
    }
    return {files.begin(), files.end()};
}

Dependencies infer_dependencies(const std::vector<std::string>& headers, const std::vector<fs::path>& own_folders,
                                const std::vector<fs::path>& other_folders, fs::file_time_type started) {
    if (headers.empty()) return std::nullopt;
    std::set<fs::path> folders(own_folders.begin(), own_folders.end());
    folders.insert(other_folders.begin(), other_folders.end());
    std::set<std::string> paths(headers.begin(), headers.end());
    std::set<std::string> probed;
    for (const std::string& header : headers) {
        const auto text = read_file(header);
        if (!text) return std::nullopt;
        for (const std::string& name : probed_headers(*text))
            paths.insert(fs::path(header).parent_path() / *probed.insert(name).first);
        const auto holds_it = [&](const fs::path& folder) { return header.starts_with((folder / "").native()); };
        if (std::ranges::none_of(own_folders, holds_it)) continue;
        if (text->contains("__has_include")) return std::nullopt;  // its operand may be a macro
        folders.insert(fs::path(header).parent_path());
    }
    for (const std::string& name : probed)
        for (const fs::path& folder : folders) paths.insert(folder / name);
    for (const std::string& header : headers) {
        const fs::path relative = fs::path(header).relative_path();
        const std::vector<fs::path> steps(relative.begin(), relative.end());
        for (const fs::path& folder : folders) add_hiding_places(paths, folder, steps);
    }
    std::vector<Dependency> dependencies(paths.size());
    std::ranges::transform(paths, dependencies.begin(), dependency_on);
    const auto is_new = [&](const Dependency& each) {
        return !each.state.empty() && has_changed_since(each.path, started);
    };
    return std::ranges::any_of(dependencies, is_new) ? Dependencies() : dependencies;
}

}  // namespace spillway
