#pragma once

#include "engine/listing/listing.hpp"

namespace spillway {

/// The control bits of SASS instructions. NVIDIA does not document their layout, so it is checked on every listing.

/// From the upper 64 of an instruction's 128 bits.
[[nodiscard]] Control decode_control(std::uint64_t upper_half);

/// Gives each instruction its control bits, or none if they fail `first_control_conflict`. `sections` are the bytes of
/// the listing's functions, in its order.
void add_controls(Listing& sass, std::span<const std::string_view> sections, const Arch& arch);

[[nodiscard]] bool has_controls(const Listing& sass);

/// The first instruction whose bits contradict the code: its reuse bits are not those that nvdisasm prints, or it reads
/// the result of a load whose scoreboard nothing has waited on.
[[nodiscard]] std::optional<std::size_t> first_control_conflict(const Listing& sass);

/// Those of its control bits, and those that a DEPBAR names.
[[nodiscard]] ScoreboardSet awaited_scoreboards(const ListingLine& line);
/// Those for its result and for its operands.
[[nodiscard]] ScoreboardSet scoreboards_set_by(const ListingLine& line);

/// "0,3".
[[nodiscard]] std::string to_string(const ScoreboardSet& scoreboards);
/// "Waits on scoreboard 2. Sets scoreboard 3 until its result is written. ..."
[[nodiscard]] std::string describe(const Control& control);

}  // namespace spillway
