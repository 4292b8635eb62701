#include "engine/base/hash.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "engine/base/text.hpp"

namespace spillway {

std::uint64_t hash_of(std::string_view bytes) {
    return XXH3_64bits(bytes.data(), bytes.size());
}

StoredHash StoredHash::of(std::string_view bytes) {
    return {fmt("xxh3:{:016x}", hash_of(bytes)), fmt("{:016x}", std::hash<std::string_view>()(bytes))};
}

bool StoredHash::operator==(const StoredHash& other) const {
    return text == other.text ||
           (!text.empty() && !other.text.empty() && (text == other.unprefixed || unprefixed == other.text));
}

}  // namespace spillway
