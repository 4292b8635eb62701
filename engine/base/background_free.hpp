#pragma once

#include <memory>
#include <thread>

namespace spillway {

template <class T>
void free_in_background(T value) {
    std::thread([gone = std::move(value)] {}).detach();
}

/// For a value that takes tens of milliseconds to free, where the last to hold it may be the window's thread.
template <class T>
[[nodiscard]] std::shared_ptr<const T> freed_in_background(T value) {
    return {new T(std::move(value)), [](const T* held) { free_in_background(std::unique_ptr<const T>(held)); }};
}

}  // namespace spillway
