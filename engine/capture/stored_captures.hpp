#pragma once

#include "engine/capture/capture.hpp"
#include "engine/system/files.hpp"

namespace spillway {

struct StoredCapture {
    fs::path path;
    std::uint64_t file_bytes = 0;
    fs::file_time_type written;
    std::optional<Capture> capture;  // none if it cannot be read
};

/// Those in the folder and in its folders, the largest first.
[[nodiscard]] std::vector<StoredCapture> stored_captures(const fs::path& folder);

/// Also removes its folder within `folder`, if that is then empty.
[[nodiscard]] Result<> delete_capture(const StoredCapture& stored, const fs::path& folder);

}  // namespace spillway
