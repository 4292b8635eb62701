#include "engine/capture/stored_captures.hpp"

#include <algorithm>

#include "engine/base/text.hpp"
#include "engine/capture/capture_file.hpp"

namespace spillway {

std::vector<StoredCapture> stored_captures(const fs::path& folder) {
    std::vector<StoredCapture> found;
    std::error_code error;
    for (fs::recursive_directory_iterator entry(folder, error); entry != fs::recursive_directory_iterator();
         entry.increment(error)) {
        const fs::path& path = entry->path();
        if (path.filename().native().starts_with('.'))
            entry.disable_recursion_pending();  // a program is being recorded there
        if (path.extension() != ".capture" || !is_file(path)) continue;
        found.push_back({path, entry->file_size(error), entry->last_write_time(error)});
        if (auto capture = read_capture(path)) found.back().capture = std::move(*capture);
    }
    std::ranges::sort(found, std::greater(),
                      [](const StoredCapture& each) { return std::tie(each.file_bytes, each.path); });
    return found;
}

Result<> delete_capture(const StoredCapture& stored, const fs::path& folder) {
    std::error_code error;
    fs::remove(stored.path, error);
    if (error) return bad_input(fmt("Cannot delete {}: {}.", stored.path.string(), error.message()));
    if (!is_same_file(stored.path.parent_path(), folder)) fs::remove(stored.path.parent_path(), error);
    return {};
}

}  // namespace spillway
