#include <cerrno>
#include <map>
#include <mutex>
#include <set>
#include <utility>

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "engine/base/hash.hpp"
#include "engine/base/text.hpp"
#include "engine/system/files.hpp"

// A folder is locked for as long as it is in use. The system drops the lock however its program ends, so one that can
// be locked was left behind, and a later run removes it.

namespace spillway {
namespace {

/// Other machines that share the folder may not see our locks, so each goes by its own names.
std::string name_prefix() {
    std::string host(256, '\0');
    gethostname(host.data(), host.size() - 1);
    return fmt("spillway-scratch-{:08x}-", static_cast<std::uint32_t>(hash_of(host)));
}

int open_folder(const fs::path& path) {
    return open(path.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

void remove_abandoned(const fs::path& parent, std::string_view prefix) {
    std::error_code error;
    for (fs::directory_iterator entry(parent, error); entry != fs::directory_iterator(); entry.increment(error)) {
        const int folder = entry->path().filename().native().starts_with(prefix) ? open_folder(*entry) : -1;
        if (folder < 0) continue;
        struct stat status{};
        if (fstat(folder, &status) == 0 && status.st_uid == geteuid() && flock(folder, LOCK_EX | LOCK_NB) == 0)
            fs::remove_all(*entry, error);
        close(folder);
    }
}

struct Locks {
    std::mutex mutex;
    std::map<fs::path, int> descriptors;
    std::set<fs::path> cleaned;  // the folders that have been searched for abandoned ones
};

/// Never destroyed, since a static object may own a folder.
Locks& locks() {
    static auto* const only = new Locks;
    return *only;
}

}  // namespace

Result<TempFolder> TempFolder::create() {
    return create_in(fs::absolute(environment_variable("TMPDIR").value_or("/tmp")))
        .transform_error([](const Error& error) {
            return Error{ErrorKind::failed, error.message + " Set TMPDIR to a writable folder."};
        });
}

Result<TempFolder> TempFolder::create_in(const fs::path& parent) {
    const std::string prefix = name_prefix();
    std::unique_lock listing(locks().mutex);
    if (locks().cleaned.insert(parent).second) remove_abandoned(parent, prefix);
    listing.unlock();
    while (true) {
        std::string path = parent / (prefix + "XXXXXX");
        const bool is_made = mkdtemp(path.data()) != nullptr;
        const int folder = is_made ? open_folder(path) : -1;
        if (folder < 0 && (!is_made || errno != ENOENT))
            return bad_input(
                fmt("Cannot make a folder in {}: {}.", parent.string(), std::generic_category().message(errno)));
        if (folder < 0) continue;
        while (flock(folder, LOCK_SH) != 0 && errno == EINTR) {
        }
        if (is_folder(path)) {
            const std::scoped_lock lock(locks().mutex);
            locks().descriptors[path] = folder;
            return TempFolder(path);
        }
        close(folder);  // another run took it for abandoned before it was locked
    }
}

TempFolder::TempFolder(TempFolder&& other) noexcept : path_(std::exchange(other.path_, {})) {}

TempFolder::~TempFolder() {
    if (path_.empty()) return;
    std::unique_lock lock(locks().mutex);
    const int folder = locks().descriptors.extract(path_).mapped();
    lock.unlock();
    std::error_code error;
    fs::remove_all(path_, error);
    close(folder);
}

}  // namespace spillway
