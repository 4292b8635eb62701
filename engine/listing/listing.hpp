#pragma once

#include <bitset>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "engine/base/names.hpp"
#include "engine/compile/build.hpp"
#include "engine/ptx/module.hpp"
#include "engine/ptx/statements.hpp"

namespace spillway {

enum class LocalAccess { none, load, store };

/// Why an instruction goes to local memory.
enum class LocalCause { none, spill, array, call, parameter, math, variable, unknown };
inline constexpr auto cause_names = make_names<LocalCause>({{LocalCause::spill, "spill"},
                                                            {LocalCause::array, "array"},
                                                            {LocalCause::call, "call"},
                                                            {LocalCause::parameter, "parameter"},
                                                            {LocalCause::math, "math"},
                                                            {LocalCause::variable, "variable"},
                                                            {LocalCause::unknown, "unknown"}});

/// The line that an instruction came from, then each call that it was inlined at. Library code is left out.
using Origin = std::shared_ptr<const std::vector<Location>>;

inline constexpr int scoreboard_count = 6;
using ScoreboardSet = std::bitset<scoreboard_count>;

/// What ptxas tells the warp scheduler about one SASS instruction.
struct Control {
    std::uint8_t stall_cycles = 0;                 // before the warp may issue its next instruction
    bool yields = false;                           // the scheduler is to prefer another warp
    std::optional<std::uint8_t> write_scoreboard;  // set until its result is written
    std::optional<std::uint8_t> read_scoreboard;   // set until its operands are read
    std::uint8_t reuse = 0;                        // a bit for each operand that stays in the reuse cache
    ScoreboardSet waits;
};

struct ListingLine {
    std::string text;
    LineKind kind = LineKind::instruction;
    LocalAccess local = LocalAccess::none;
    LocalCause cause = LocalCause::none;  // SASS only
    std::optional<unsigned> address;      // SASS only
    int ptx_line = 0;                     // of the whole PTX file, from 1; 0 if unknown
    Origin origin;                        // null if it has none
    std::optional<Control> control;       // SASS only, and only where its layout is known to hold

    [[nodiscard]] std::span<const Location> locations() const { return origin ? *origin : std::span<const Location>(); }
    /// The first of them, if there is one.
    [[nodiscard]] const Location& location() const;
};

/// One kernel's PTX or SASS, followed by the functions that it calls.
using Listing = std::vector<ListingLine>;

/// What is picked in the source or in a listing. Every view marks the lines that belong with it.
struct Link {
    std::vector<Location> locations;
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

/// Turns the places in a build's line information into origins, which equal ones share.
class Origins {
public:
    explicit Origins(const Build& build) : build_(build) {}

    /// `places` go from the innermost inlined function outwards. Where the source is PTX, its own line is the
    /// outermost.
    [[nodiscard]] Origin of(std::vector<Place> places, int ptx_line);

private:
    const Build& build_;
    std::map<std::vector<Place>, Origin> known_;
};

/// "line 12", "math.cuh:3" or "line 12, math.cuh:3", as a listing's comment.
[[nodiscard]] std::string origin_comment(const ListingLine& line);

/// `margin` stands before an instruction, after its address.
[[nodiscard]] std::string to_text(const ListingLine& line, std::string_view margin = {});
[[nodiscard]] std::string to_text(const Listing& listing);

}  // namespace spillway
