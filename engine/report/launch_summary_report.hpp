#pragma once

#include "engine/capture/kernel_use.hpp"
#include "engine/table/columns.hpp"

namespace spillway {

/// Null if its launches were not read.
[[nodiscard]] Json launch_summary_json(const KernelUse& kernel);

/// Sentences on how the kernel's launches differ, and on whether its pointers overlap. Empty if they were not read.
[[nodiscard]] std::string describe_launches(const KernelUse& kernel);

}  // namespace spillway
