#pragma once

#include "engine/results/results.hpp"

namespace spillway {

/// The points in the T4 format 1.0.0, which Kernel Tuner and KTT share. Those that were not launched, or that have
/// shared memory padding, are left out.
[[nodiscard]] std::string to_t4(const Results& results);

}  // namespace spillway
