#include "engine/listing/listing.hpp"

#include <algorithm>
#include <ranges>

#include "engine/base/text.hpp"

namespace spillway {

const Location& ListingLine::location() const {
    static const Location unknown;
    return origin ? origin->front() : unknown;
}

Link link_of(const ListingLine& line) {
    return {{line.locations().begin(), line.locations().end()}, line.ptx_line};
}

Linked linked(const ListingLine& line, const Link& link) {
    if (line.kind != LineKind::instruction) return Linked::no;
    if (link.ptx_line != 0 && line.ptx_line == link.ptx_line) return Linked::by_instruction;
    const auto is_picked = [&](const Location& own) { return own.is_same_line(link.locations.front()); };
    return !link.locations.empty() && std::ranges::any_of(line.locations(), is_picked) ? Linked::by_source : Linked::no;
}

Origin Origins::of(std::vector<Place> places, int ptx_line) {
    const std::string outermost = places.empty() ? "" : places.back().file;
    if (build_.compiler == Compiler::ptxas) places.push_back({build_.unit_path, ptx_line});
    const auto [known, is_new] = known_.try_emplace(places);
    if (!is_new) return known->second;
    std::vector<Location> locations;
    int source_line = 0;
    for (const Place& place : places | std::views::reverse) {
        if (place.line <= 0) continue;
        const auto header = std::ranges::find(build_.headers, place.file, &LineFile::name);
        // A kernel that a library defines has no other lines than the library's.
        const bool is_shown = header != build_.headers.end() && (!header->is_library || place.file == outermost);
        if (place.file == build_.unit_path) source_line = place.line;
        if (place.file != build_.unit_path && !is_shown) continue;
        const Location location = is_shown ? Location{source_line, header->path, place.line} : Location{source_line};
        std::erase(locations, location);
        locations.insert(locations.begin(), location);
    }
    if (!locations.empty()) known->second = std::make_shared<const std::vector<Location>>(std::move(locations));
    return known->second;
}

std::string origin_comment(const ListingLine& line) {
    const Location& location = line.location();
    if (!location.is_known()) return {};
    const bool is_inlined = !location.header.empty() && location.source_line > 0;
    return "// " + (is_inlined ? fmt("line {}, ", location.source_line) : "") + describe(location);
}

std::string to_text(const ListingLine& line, std::string_view margin) {
    std::string row = line.text;
    if (line.kind == LineKind::instruction)
        row.insert(0, line.address ? fmt("  /*{:04x}*/  {}", *line.address, margin) : "    ");
    if (line.origin) row = fmt("{:<{}} {}", row, 72 + margin.size(), origin_comment(line));
    if (line.cause != LocalCause::none) row += fmt(" ({})", cause_names[line.cause]);
    return row + "\n";
}

std::string to_text(const Listing& listing) {
    std::string text;
    for (const ListingLine& line : listing) text += to_text(line);
    return text;
}

}  // namespace spillway
