#pragma once

#include <bitset>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/listing/listing.hpp"

namespace spillway {

using RegisterSet = std::bitset<256>;

/// The general registers at one row of a SASS listing, as nvdisasm gives them.
struct RegisterUse {
    RegisterSet live;  // also those that the instruction writes, or that a call may overwrite
    RegisterSet read;
    RegisterSet written;

    [[nodiscard]] int count() const { return static_cast<int>(live.count()); }
};

/// One for each row of the listing; a label's is empty.
using Pressure = std::vector<RegisterUse>;

/// Reads the output of `nvdisasm -c -lrm narrow`, which has no line information, and joins it to `sass` by address.
[[nodiscard]] Pressure parse_pressure(std::string_view output, const Listing& sass);

/// The first row with the most live registers.
[[nodiscard]] std::optional<std::size_t> peak_row(const Pressure& pressure);

/// The most registers that are live at any instruction of each source line, or of a function inlined there.
[[nodiscard]] std::map<Location, int> peaks_by_line(const Listing& sass, const Pressure& pressure);

/// Registers that hold what one source line works on.
struct LiveValues {
    Location location;  // not known for the stack pointer, a function's arguments and code with no line
    RegisterSet registers;
};

/// The values that are live at `row`, the line with the most first. A value is charged to the line that computes it:
/// on several paths, to that in the innermost loop. One that has only been zeroed or moved so far is charged to the
/// line that uses it next.
[[nodiscard]] std::vector<LiveValues> live_values(const Listing& sass, const Pressure& pressure, std::size_t row);

/// For each register of `wanted` that is live at `row`, the row that it is charged to in that way, if there is one.
[[nodiscard]] std::map<std::size_t, std::size_t> charged_rows(const Listing& sass, const Pressure& pressure,
                                                              std::size_t row, RegisterSet wanted);

/// "R0, R4-R7".
[[nodiscard]] std::string to_string(const RegisterSet& registers);

/// The general register whose name covers `position` in an instruction's text.
[[nodiscard]] std::optional<int> register_at(std::string_view instruction, std::size_t position);

}  // namespace spillway
