#include "engine/listing/listing.hpp"

#include <algorithm>

#include "engine/base/text.hpp"

namespace spillway {

Link link_of(const ListingLine& line) {
    return {line.source_lines, line.ptx_line};
}

Linked linked(const ListingLine& line, const Link& link) {
    if (line.kind != LineKind::instruction) return Linked::no;
    if (link.ptx_line != 0 && line.ptx_line == link.ptx_line) return Linked::by_instruction;
    const bool shares_line =
        !link.source_lines.empty() && std::ranges::contains(line.source_lines, link.source_lines.front());
    return shares_line ? Linked::by_source : Linked::no;
}

void set_origin(ListingLine& line, const std::vector<Place>& places, std::string_view unit_path) {
    for (const Place& place : places)
        if (place.file == unit_path && place.line > 0 && !std::ranges::contains(line.source_lines, place.line))
            line.source_lines.push_back(place.line);
    if (!places.empty() && places.front().file != unit_path) {
        const Place& own = places.front();
        line.header_place = fmt("{}:{}", own.file.substr(own.file.rfind('/') + 1), own.line);
    }
}

std::string to_text(const Listing& listing) {
    std::string text;
    for (const ListingLine& line : listing) {
        std::string row = line.text;
        if (line.kind == LineKind::instruction)
            row.insert(0, line.address ? fmt("  /*{:04x}*/  ", *line.address) : "    ");
        if (!line.source_lines.empty()) row = fmt("{:<72} // line {}", row, line.source_lines.front());
        if (line.cause != LocalCause::none) row += fmt(" ({})", cause_names[line.cause]);
        text += row + "\n";
    }
    return text;
}

}  // namespace spillway
