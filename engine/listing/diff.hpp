#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/listing/listing.hpp"

namespace spillway {

enum class Difference {
    same,
    renamed,  // the same but for registers, labels and stack addresses
    moved,    // the other side has it elsewhere
    changed,  // the same kind of instruction, with other modifiers or constants
    removed,
    added,
};
inline constexpr auto difference_names = make_names<Difference>({{Difference::same, "same"},
                                                                 {Difference::renamed, "renamed"},
                                                                 {Difference::moved, "moved"},
                                                                 {Difference::changed, "changed"},
                                                                 {Difference::removed, "removed"},
                                                                 {Difference::added, "added"}});

/// Whether it is more than the compiler's bookkeeping and scheduling.
[[nodiscard]] inline bool matters(Difference difference) {
    return difference >= Difference::changed;
}

struct DiffRow {
    Difference difference = Difference::same;
    std::optional<std::size_t> before;  // a row of each listing
    std::optional<std::size_t> after;
};

/// An instruction without the names that a compiler picks freely.
[[nodiscard]] std::string without_names(std::string_view instruction);

/// Aligns the instructions of two PTX or two SASS listings. Labels, directives and padding are left out.
[[nodiscard]] std::vector<DiffRow> diff_listings(const Listing& before, const Listing& after);

/// "3 added, 1 removed, 2 changed; 14 only moved, 120 only renamed".
[[nodiscard]] std::string describe(const std::vector<DiffRow>& rows);

/// For each row, whether it matters or is within two of one that does.
[[nodiscard]] std::vector<bool> near_differences(const std::vector<DiffRow>& rows);

/// A unified diff of those rows.
[[nodiscard]] std::string to_text(const std::vector<DiffRow>& rows, const Listing& before, const Listing& after);

/// How many instructions of one kind each listing has.
struct MixEntry {
    std::string kind;  // "FFMA", "ld.shared"
    int before = 0;
    int after = 0;
};

/// The greatest change first, then the commonest kind.
[[nodiscard]] std::vector<MixEntry> instruction_mix(const Listing& before, const Listing& after);

}  // namespace spillway
