#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace spillway {

/// XXH3, which is the same on every machine and with every standard library.
[[nodiscard]] std::uint64_t hash_of(std::string_view bytes);

/// A hash that is kept in a results file. The first release wrote the standard library's, with no prefix.
struct StoredHash {
    std::string text;        // "xxh3:" and the digits; empty if it is not known
    std::string unprefixed;  // what the first release would have written; empty if this was read from a file

    [[nodiscard]] static StoredHash of(std::string_view bytes);
    [[nodiscard]] bool operator==(const StoredHash& other) const;
};

}  // namespace spillway
