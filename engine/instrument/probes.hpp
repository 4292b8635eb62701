#pragma once

#include <string>
#include <string_view>

#include "engine/instrument/counts.hpp"
#include "engine/launch/spec.hpp"

/// The pieces of PTX that a counting copy is given. Each probe adds to the `Counter` with its number, once for the
/// whole warp. None keeps anything in a thread, so calls and early exits need no care.
namespace spillway::probes {

/// The counters, and at `Depth::lines` the functions that probes call.
[[nodiscard]] std::string module_head(const CounterTable& table, ProfileLevel level);
[[nodiscard]] std::string function_head(const CounterTable& table);

/// These choose the lanes that the next probe looks at. `guard` is an instruction's, and may be empty.
[[nodiscard]] std::string choose(std::string_view guard);
[[nodiscard]] std::string keep_lanes_below(int lanes);
/// Keeps those whose generic address lies in "global" or "shared" memory.
[[nodiscard]] std::string keep_in_space(std::string_view space);
/// Keeps all of them if some but not all were chosen, and otherwise none.
[[nodiscard]] std::string keep_if_split();

/// Evaluates what stands in an instruction's square brackets. A register may be narrow only in shared memory.
[[nodiscard]] std::string take_address(std::string_view address, bool is_shared_register);

/// Counts the lanes, and at `Depth::lines` the warps too.
[[nodiscard]] std::string count_all(std::size_t counter, ProfileLevel level);
[[nodiscard]] std::string count_chosen(std::size_t counter, ProfileLevel level);

/// For a cp.async of `bytes`: keeps the lanes that read any, and adds what they read to the counter's lanes.
[[nodiscard]] std::string count_bytes_read(std::size_t counter, std::string_view source_size, bool is_predicate,
                                           int bytes);

/// These count the requests, the distinct addresses in them, and their cost against the least.
[[nodiscard]] std::string count_sectors(std::size_t counter, int bytes);
[[nodiscard]] std::string count_bank_passes(std::size_t counter, int bytes, bool is_generic, bool pairs_share);

}  // namespace spillway::probes
