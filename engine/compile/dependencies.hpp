#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/system/files.hpp"

/// The files that a compile depended on, besides its source.
namespace spillway {

/// A file that the compiler read, or looked for and did not find.
struct Dependency {
    std::string path;
    std::string state;  // empty if there was no such file
};

/// None where they could not all be learnt, so that the compile must not be reused.
using Dependencies = std::optional<std::vector<Dependency>>;

template <class T>
struct Traced {
    T value;
    Dependencies dependencies;
};

/// Changes whenever the file is written or replaced. Empty if it is not there.
[[nodiscard]] std::string stamp_of(const fs::path& path);

/// Whether the file is old enough for its stamp to show its next change, even where times are in whole seconds.
[[nodiscard]] bool has_settled(const fs::path& path);

[[nodiscard]] Dependency dependency_on(const std::string& path);
[[nodiscard]] bool are_unchanged(const Dependencies& dependencies);
[[nodiscard]] bool is_unchanged(const Dependency& dependency);

/// Collects the files that this process tries to open while it lasts. NVRTC has no way to list its headers, so the
/// worker's `fopen` tells `note_opening` of each.
class OpenedFiles {
public:
    OpenedFiles();
    OpenedFiles(const OpenedFiles&) = delete;
    OpenedFiles& operator=(const OpenedFiles&) = delete;
    ~OpenedFiles();

    [[nodiscard]] std::vector<Dependency> so_far() const;
};

void note_opening(const char* path);

/// The files that a preprocessor's output names in its line markers.
[[nodiscard]] std::vector<std::string> files_in_line_markers(std::string_view preprocessed);

/// For a compiler that names only the headers that it found: those, and each place in the folders or beside one of
/// the user's own headers where another could come to hide one.
[[nodiscard]] Dependencies infer_dependencies(const std::vector<std::string>& headers,
                                              const std::vector<fs::path>& own_folders,
                                              const std::vector<fs::path>& other_folders, fs::file_time_type started);

}  // namespace spillway
