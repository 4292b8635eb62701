#pragma once

#include "engine/compile/build.hpp"
#include "engine/device/occupancy.hpp"
#include "engine/table/columns.hpp"

namespace spillway {

enum class Digits { grouped, plain };  // "1,480" or "1480"
/// `own` is for where the callees are listed beside the kernel.
enum class FrameScope { with_callees, own };

[[nodiscard]] ColumnOf<Resources> registers_column(Digits digits = Digits::grouped);
/// The stack frame, spill stores and spill loads.
[[nodiscard]] Columns<Resources> local_columns(Digits digits = Digits::grouped,
                                               FrameScope scope = FrameScope::with_callees);
[[nodiscard]] ColumnOf<Resources> shared_column(Digits digits);
/// Those, and all the rest that the compiler reports.
[[nodiscard]] Columns<Resources> resource_columns(Digits digits, FrameScope scope);

[[nodiscard]] ColumnOf<Occupancy> occupancy_column();
[[nodiscard]] ColumnOf<Occupancy> limiters_column();
[[nodiscard]] Columns<Occupancy> occupancy_columns();

/// A star marks a guess.
[[nodiscard]] Cell block_cell(std::optional<int> threads, bool is_guessed);

/// Unknown ones give the same keys, with null.
void add_resources(Json& object, const std::optional<Resources>& resources);
void add_occupancy(Json& object, const std::optional<Occupancy>& occupancy);

}  // namespace spillway
