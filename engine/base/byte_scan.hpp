#pragma once

#include <algorithm>
#include <string_view>

namespace spillway {

/// `any_of` for megabytes of text. The compiler vectorises a block of a fixed size that has no early exit.
[[nodiscard]] bool has_byte(std::string_view text, const auto& matches) {
    constexpr std::size_t block = 64;
    for (; text.size() >= block; text.remove_prefix(block)) {
        unsigned char found = 0;
        for (const char* byte = text.data(); byte != text.data() + block; ++byte) found |= matches(*byte) ? 1 : 0;
        if (found != 0) return true;
    }
    return std::ranges::any_of(text, matches);
}

}  // namespace spillway
