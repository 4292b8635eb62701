#include "engine/sweep/header_prints.hpp"

#include <algorithm>

#include "engine/base/text.hpp"
#include "engine/source/text_file.hpp"

namespace spillway {

HeaderPrints prints_of(const Source& source, const std::vector<Header>& headers) {
    HeaderPrints prints;
    for (const Header& header : headers)
        if (const auto text = header_text(source, header.path))
            prints[header.path] = fmt("{:016x}", std::hash<std::string>()(*text));
    return prints;
}

bool differ(const HeaderPrints& a, const HeaderPrints& b) {
    return std::ranges::any_of(a, [&](const auto& entry) {
        const auto other = b.find(entry.first);
        return other != b.end() && other->second != entry.second;
    });
}

}  // namespace spillway
