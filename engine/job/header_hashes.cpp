#include "engine/job/header_hashes.hpp"

#include <algorithm>

#include "engine/base/text.hpp"
#include "engine/source/text_file.hpp"

namespace spillway {

HeaderHashes hashes_of(const Source& source, const std::vector<Header>& headers) {
    HeaderHashes hashes;
    for (const Header& header : headers)
        if (const auto text = header_text(source, header.path)) hashes[header.path] = StoredHash::of(*text);
    return hashes;
}

bool differ(const HeaderHashes& a, const HeaderHashes& b) {
    return std::ranges::any_of(a, [&](const auto& entry) {
        const auto other = b.find(entry.first);
        return other != b.end() && other->second != entry.second;
    });
}

}  // namespace spillway
