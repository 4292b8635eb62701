#pragma once

#include <memory>
#include <thread>

namespace spillway {

/// For a value that takes tens of milliseconds to free, where the last to hold it may be the window's thread.
template <class T>
[[nodiscard]] std::shared_ptr<const T> freed_in_background(T value) {
    return {new T(std::move(value)),
            [](const T* held) { std::thread([gone = std::unique_ptr<const T>(held)] {}).detach(); }};
}

}  // namespace spillway
