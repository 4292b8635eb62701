#include "engine/base/files.hpp"

#include <atomic>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <memory>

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

std::unexpected<Error> write_error(const fs::path& path) {
    return bad_input(fmt("Cannot write {}: {}. Choose a folder that exists, is writable and has room.", path.string(),
                         system_message()));
}

}  // namespace

Result<std::string> read_file(const fs::path& path, std::uintmax_t max_bytes) {
    std::error_code error;
    const auto size = fs::file_size(path, error);
    if (error) return bad_input(fmt("Cannot read {}: {}. Check the path.", path.string(), error.message()));
    if (size > max_bytes)
        return bad_input(fmt("{} is {}, over the limit of {} for such a file.", path.string(), format_bytes(size),
                             format_bytes(max_bytes)));
    const File file(std::fopen(path.c_str(), "rbe"));
    std::string bytes(size, '\0');
    if (file) bytes.resize(std::fread(bytes.data(), 1, bytes.size(), file.get()));
    if (!file || std::ferror(file.get()) != 0)
        return bad_input(fmt("Cannot read {}: {}.", path.string(), system_message()));
    return bytes;
}

Result<> write_file(const fs::path& path, std::string_view bytes, Sync sync) {
    std::error_code error;
    const auto status = fs::status(path, error);
    // A device or a pipe must not be replaced, nor the file that standard output has been sent to.
    if ((fs::exists(status) && !fs::is_regular_file(status)) || path == "/dev/stdout") {
        if (!write_all(File(std::fopen(path.c_str(), "abe")), bytes)) return write_error(path);
        return {};
    }
    if (fs::exists(status) && access(path.c_str(), W_OK) != 0) return write_error(path);

    static std::atomic<int> serial;
    const fs::path target = fs::exists(status) ? fs::canonical(path, error) : path;
    const fs::path draft = target.parent_path() / fmt(".spillway-{}-{}.tmp", getpid(), serial++);
    const File file(std::fopen(draft.c_str(), "wbxe"));
    if (file && fs::exists(status)) fs::permissions(draft, status.permissions(), error);
    if (write_all(file, bytes) && (sync == Sync::no || fsync(fileno(file.get())) == 0) &&
        std::rename(draft.c_str(), target.c_str()) == 0)
        return {};
    auto failure = write_error(path);
    fs::remove(draft, error);
    return failure;
}

bool is_file(const fs::path& path) {
    std::error_code error;
    return fs::is_regular_file(path, error);
}

bool is_folder(const fs::path& path) {
    std::error_code error;
    return fs::is_directory(path, error);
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

Result<TempFolder> TempFolder::create() {
    std::string pattern = fs::absolute(environment_variable("TMPDIR").value_or("/tmp")) / "spillway-XXXXXX";
    if (mkdtemp(pattern.data()) == nullptr)
        return fail(ErrorKind::failed,
                    fmt("Cannot make the folder {}: {}. Set TMPDIR to a writable folder.", pattern, system_message()));
    return TempFolder(pattern);
}

TempFolder::TempFolder(TempFolder&& other) noexcept : path_(std::exchange(other.path_, {})) {}

TempFolder::~TempFolder() {
    std::error_code error;
    if (!path_.empty()) fs::remove_all(path_, error);
}

}  // namespace spillway
