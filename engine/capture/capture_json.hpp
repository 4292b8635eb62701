#pragma once

#include "engine/capture/capture.hpp"
#include "engine/capture/recorder_files.hpp"

namespace spillway {

/// These take a `Capture`, `RecorderSettings` or a `ProcessLog`.
template <class T>
[[nodiscard]] std::string capture_json(const T& value);
template <class T>
[[nodiscard]] Result<T> parse_capture_json(std::string_view text);

}  // namespace spillway
