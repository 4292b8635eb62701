#pragma once

#include "engine/instrument/instrument.hpp"

namespace spillway {

/// Multiplies what each instruction does by how often it ran. There must be as many counters as the table has.
[[nodiscard]] Counts add_up(const Instrumented& instrumented, const std::vector<Counter>& counters);

}  // namespace spillway
