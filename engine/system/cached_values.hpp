#pragma once

#include <cstring>
#include <ranges>

#include <boost/pfr/core.hpp>

#include "engine/system/cache.hpp"

/// Plain structs in a `Cache`, as the bytes that they have in memory. So a key must name the program that wrote them;
/// the cache's checksum vouches for the rest.
namespace spillway {

template <class T>
void append_bytes(std::string& bytes, const T& value) {
    if constexpr (std::is_trivially_copyable_v<T>) {
        bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
    } else if constexpr (std::is_same_v<T, fs::path>) {
        append_bytes(bytes, value.native());
    } else if constexpr (requires { value.has_value(); }) {
        append_bytes(bytes, value.has_value());
        if (value) append_bytes(bytes, *value);
    } else if constexpr (std::is_same_v<T, std::string>) {
        append_bytes(bytes, value.size());
        bytes += value;
    } else if constexpr (std::ranges::range<T>) {
        append_bytes(bytes, value.size());
        for (const auto& item : value) append_bytes(bytes, item);
    } else {
        std::apply([&](const auto&... members) { (append_bytes(bytes, members), ...); },
                   boost::pfr::structure_tie(value));
    }
}

template <class T>
[[nodiscard]] T take_bytes(std::string_view& bytes) {
    T value{};
    if constexpr (std::is_trivially_copyable_v<T>) {
        bytes.remove_prefix(bytes.copy(reinterpret_cast<char*>(&value), sizeof value));
    } else if constexpr (std::is_same_v<T, fs::path>) {
        value = take_bytes<std::string>(bytes);
    } else if constexpr (requires { value.has_value(); }) {
        if (take_bytes<bool>(bytes)) value = take_bytes<typename T::value_type>(bytes);
    } else if constexpr (std::is_same_v<T, std::string>) {
        const auto size = take_bytes<std::size_t>(bytes);
        value = bytes.substr(0, size);
        bytes.remove_prefix(value.size());
    } else if constexpr (std::ranges::range<T>) {
        const auto size = take_bytes<std::size_t>(bytes);
        value.resize(std::min(size, bytes.size()));
        for (auto& item : value) item = take_bytes<typename T::value_type>(bytes);
    } else {
        std::apply([&]<class... Members>(Members&... members) { ((members = take_bytes<Members>(bytes)), ...); },
                   boost::pfr::structure_tie(value));
    }
    return value;
}

template <class T>
void keep_value(Cache& cache, const std::string& key, const T& value) {
    std::string bytes;
    append_bytes(bytes, value);
    cache.keep(key, bytes);
}

template <class T>
[[nodiscard]] std::optional<T> find_value(Cache& cache, const std::string& key) {
    return cache.find(key).transform([](std::string_view bytes) { return take_bytes<T>(bytes); });
}

}  // namespace spillway
