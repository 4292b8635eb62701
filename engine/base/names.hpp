#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace spillway {

/// The words that stand for an enum's values in files and on the command line.
template <class Enum, std::size_t Size>
struct Names {
    std::array<std::pair<Enum, std::string_view>, Size> entries;

    [[nodiscard]] std::string operator[](Enum value) const {
        for (const auto& [candidate, name] : entries)
            if (candidate == value) return std::string(name);
        return {};
    }

    [[nodiscard]] std::optional<Enum> parse(std::string_view word) const {
        for (const auto& [value, name] : entries)
            if (name == word) return value;
        return std::nullopt;
    }

    [[nodiscard]] std::vector<std::string> all() const {
        std::vector<std::string> names;
        names.reserve(Size);
        for (const auto& entry : entries) names.emplace_back(entry.second);
        return names;
    }
};

template <class Enum, std::size_t Size>
constexpr Names<Enum, Size> make_names(const std::pair<Enum, std::string_view> (&entries)[Size]) {
    return {std::to_array(entries)};
}

}  // namespace spillway
