#include "engine/system/files.hpp"

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <utility>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "engine/base/text.hpp"

namespace spillway {
namespace {

struct CloseFile {
    void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, CloseFile>;

std::string system_message() {
    return std::generic_category().message(errno);
}

bool write_all(const File& file, std::string_view bytes) {
    return file && std::fwrite(bytes.data(), 1, bytes.size(), file.get()) == bytes.size() &&
           std::fflush(file.get()) == 0;
}

std::string_view remedy_for(int error) {
    if (error == ENOSPC || error == EDQUOT) return "Make room, or choose another disk.";
    if (error == EFBIG) return "Raise the limit on the size of a file (ulimit -f), or choose another disk.";
    return "Choose a file and a folder that you may write to.";
}

std::unexpected<Error> write_error(const fs::path& path, bool is_kept) {
    const int error = errno;
    return bad_input(fmt("Cannot write {}: {}. {}{}", path.string(), system_message(),
                         is_kept ? "The file is as it was. " : "",
                         error == ENOENT ? "Choose a folder that exists." : remedy_for(error)));
}

std::unexpected<Error> read_error(const fs::path& path) {
    const bool is_absent = errno == ENOENT;
    const std::string cause = system_message();
    std::error_code error;
    if (const fs::path target = fs::read_symlink(path, error); is_absent && !error)
        return bad_input(
            fmt("Cannot read {}: it is a symbolic link to {}, which does not exist. Fix or remove the link.",
                path.string(), target.string()));
    return bad_input(fmt("Cannot read {}: {}. Check the path.", path.string(), cause));
}

/// A new file beside `target`. A name can be taken by what a killed run left, as process numbers repeat.
File open_draft(const fs::path& target, fs::path& draft) {
    static std::atomic<int> serial;
    while (true) {
        draft = target.parent_path() / fmt(".spillway-{}-{}.tmp", getpid(), serial++);
        if (File file(std::fopen(draft.c_str(), "wbxe")); file || errno != EEXIST) return file;
    }
}

void copy_access(const fs::path& from, const File& to) {
    struct stat old{};
    if (stat(from.c_str(), &old) != 0) return;
    if (fchown(fileno(to.get()), old.st_uid, old.st_gid) != 0) std::ignore = fchown(fileno(to.get()), -1, old.st_gid);
    fchmod(fileno(to.get()), old.st_mode);
}

/// Makes a rename outlast a power cut, where the file system can.
void sync_folder_of(const fs::path& path) {
    const int folder = open((path.parent_path() / ".").c_str(), O_RDONLY | O_CLOEXEC);
    if (folder < 0) return;
    fsync(folder);
    close(folder);
}

}  // namespace

Result<std::string> read_file(const fs::path& path, std::uintmax_t max_bytes) try {
    // The size is that of the open file, as a save may replace the one at the path. Opening a pipe must not wait.
    const int descriptor = open(path.c_str(), O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    const File file(descriptor < 0 ? nullptr : fdopen(descriptor, "rb"));
    struct stat status{};
    if (!file || fstat(descriptor, &status) != 0) return read_error(path);
    if (!S_ISREG(status.st_mode))
        return bad_input(fmt("Cannot read {}: it is {}. Check the path.", path.string(),
                             S_ISDIR(status.st_mode) ? "a directory" : "a pipe or a device"));
    if (std::cmp_greater(status.st_size, max_bytes))
        return bad_input(fmt("{} is {}, over the limit of {} for such a file.", path.string(),
                             format_bytes(status.st_size), format_bytes(max_bytes)));
    std::string bytes(status.st_size, '\0');
    bytes.resize(std::fread(bytes.data(), 1, bytes.size(), file.get()));
    if (std::ferror(file.get()) != 0) return bad_input(fmt("Cannot read {}: {}.", path.string(), system_message()));
    return bytes;
} catch (const std::bad_alloc&) {
    return bad_input(fmt("Cannot read {}: there is not enough memory for it.", path.string()));
}

Result<> write_file(const fs::path& path, std::string_view bytes, Sync sync) {
    std::signal(SIGXFSZ, SIG_IGN);  // passing `ulimit -f` is an error to report
    std::error_code error;
    const auto status = fs::status(path, error);
    const bool exists = fs::exists(status);
    // A device or a pipe must not be replaced, nor the file that standard output has been sent to.
    if ((exists && !fs::is_regular_file(status)) || path == "/dev/stdout") {
        if (!write_all(File(std::fopen(path.c_str(), "abe")), bytes)) return write_error(path, false);
        return {};
    }
    if (exists && faccessat(AT_FDCWD, path.c_str(), W_OK, AT_EACCESS) != 0) return write_error(path, true);

    fs::path target = fs::canonical(path, error);
    if (error) target = path;
    fs::path draft;
    const File file = open_draft(target, draft);
    if (!file) return write_error(path, exists);
    copy_access(target, file);
    if (!write_all(file, bytes) || (sync == Sync::yes && fsync(fileno(file.get())) != 0) ||
        std::rename(draft.c_str(), target.c_str()) != 0) {
        auto failure = write_error(path, exists);
        fs::remove(draft, error);
        return failure;
    }
    if (sync == Sync::yes) sync_folder_of(target);
    return {};
}

bool is_file(const fs::path& path) {
    std::error_code error;
    return fs::is_regular_file(path, error);
}

bool is_folder(const fs::path& path) {
    std::error_code error;
    return fs::is_directory(path, error);
}

bool is_present(const fs::path& path) {
    std::error_code error;
    return fs::exists(fs::symlink_status(path, error));
}

bool is_same_file(const fs::path& a, const fs::path& b) {
    std::error_code error;
    return fs::equivalent(a, b, error) || (!a.empty() && real_path(a) == real_path(b));
}

fs::path real_path(const fs::path& path) {
    std::error_code error;
    const fs::path real = fs::weakly_canonical(fs::absolute(path, error), error);
    return error ? path : real;
}

fs::path program_folder() {
    std::error_code error;
    return fs::read_symlink("/proc/self/exe", error).parent_path();
}

std::optional<fs::path> find_on_path(std::string_view program) {
    const std::string folders = environment_variable("PATH").value_or("");
    for (const auto folder : split(folders, ':')) {
        fs::path candidate = fs::path(folder) / program;
        if (candidate.is_absolute() && is_file(candidate) && access(candidate.c_str(), X_OK) == 0) return candidate;
    }
    return std::nullopt;
}

std::optional<std::string> environment_variable(const char* name) {
    const char* value = std::getenv(name);
    if (value == nullptr || *value == '\0') return std::nullopt;
    return value;
}

fs::path xdg_folder(const char* variable, std::string_view in_home) {
    if (fs::path named = environment_variable(variable).value_or(""); named.is_absolute()) return named;
    const fs::path home = environment_variable("HOME").value_or("");
    return home.is_absolute() ? home / in_home : fs::path();
}

}  // namespace spillway
