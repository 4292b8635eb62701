#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/base/names.hpp"

namespace spillway {

enum class LineKind { instruction, label, directive };
enum class LocalAccess { none, load, store };

/// Why an instruction goes to local memory.
enum class LocalCause { none, spill, array, call };
inline constexpr auto cause_names =
    make_names<LocalCause>({{LocalCause::spill, "spill"}, {LocalCause::array, "array"}, {LocalCause::call, "call"}});

struct ListingLine {
    std::string text;
    LineKind kind = LineKind::instruction;
    LocalAccess local = LocalAccess::none;
    LocalCause cause = LocalCause::none;  // SASS only
    std::optional<unsigned> address;      // SASS only
    int ptx_line = 0;                     // of the whole PTX file, from 1; 0 if unknown
    std::vector<int> source_lines;        // in the source itself: its own line, then each call that it was inlined at
    std::string header_place;             // "math.cuh:12", if its own line is in a header
};

/// One kernel's PTX or SASS, followed by the functions that it calls.
using Listing = std::vector<ListingLine>;

/// What is picked in the source or in a listing. Every view marks the lines that belong with it.
struct Link {
    std::vector<int> source_lines;
    int ptx_line = 0;  // 0 if a source line was picked
    bool operator==(const Link&) const = default;
};

enum class Linked {
    no,
    by_source,       // it comes from the same source line
    by_instruction,  // it is the picked PTX instruction, or was made from it
};

[[nodiscard]] Link link_of(const ListingLine& line);
[[nodiscard]] Linked linked(const ListingLine& line, const Link& link);

/// A place in a file, as line information gives it.
struct Place {
    std::string file;
    int line = 0;
};

/// Sets where `line` came from. `places` go from the innermost inlined function outwards.
void set_origin(ListingLine& line, const std::vector<Place>& places, std::string_view unit_path);

[[nodiscard]] std::string to_text(const Listing& listing);

}  // namespace spillway
