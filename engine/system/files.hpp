#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "engine/base/result.hpp"

namespace spillway {

namespace fs = std::filesystem;

/// The bytes of a regular file of at most `max_bytes`.
[[nodiscard]] Result<std::string> read_file(const fs::path& path, std::uintmax_t max_bytes = 1U << 30U);

/// Whether a write waits for the disk, which a cache or a temporary file has no need to.
enum class Sync { yes, no };

/// Replaces the file in one step, so that a failure leaves the old one whole. Keeps its permissions and links.
[[nodiscard]] Result<> write_file(const fs::path& path, std::string_view bytes, Sync sync = Sync::yes);

/// These two answer false where the standard ones would throw.
[[nodiscard]] bool is_file(const fs::path& path);
[[nodiscard]] bool is_folder(const fs::path& path);

/// Whether there is anything of that name, if only a link that leads nowhere.
[[nodiscard]] bool is_present(const fs::path& path);
/// Whether the two name one file, which need not exist yet.
[[nodiscard]] bool is_same_file(const fs::path& a, const fs::path& b);
/// The absolute path with no links, as far as it exists.
[[nodiscard]] fs::path real_path(const fs::path& path);

/// The folder of the running program.
[[nodiscard]] fs::path program_folder();
[[nodiscard]] std::optional<fs::path> find_on_path(std::string_view program);
/// An environment variable, unless it is unset or empty.
[[nodiscard]] std::optional<std::string> environment_variable(const char* name);

/// An XDG base directory, or else `in_home` under the home folder. The specification has a relative one ignored.
/// Empty if there is no home either.
[[nodiscard]] fs::path xdg_folder(const char* variable, std::string_view in_home);

/// A private folder that goes, with its contents, when this does.
class TempFolder {
public:
    [[nodiscard]] static Result<TempFolder> create();
    [[nodiscard]] static Result<TempFolder> create_in(const fs::path& parent);
    TempFolder(TempFolder&& other) noexcept;
    TempFolder& operator=(TempFolder&&) = delete;
    ~TempFolder();

    [[nodiscard]] const fs::path& path() const { return path_; }

private:
    explicit TempFolder(fs::path path) : path_(std::move(path)) {}
    fs::path path_;
};

}  // namespace spillway
