#pragma once

#include "engine/instrument/counts.hpp"
#include "engine/job/inspection.hpp"
#include "engine/job/kernel_occupancy.hpp"
#include "engine/listing/diff.hpp"
#include "engine/listing/sass.hpp"
#include "engine/report/table.hpp"

namespace spillway {

struct KernelEntry {
    const Kernel* kernel = nullptr;
    KernelOccupancy launch;
};

/// Each kernel's resource usage, with its callees' under it.
[[nodiscard]] Table kernels_table(const Build& build, const std::vector<KernelEntry>& kernels, bool block_is_guessed);

/// For each line, its most live registers, and how many hold its values at row `peak`.
[[nodiscard]] Table pressure_table(const Disassembly& code, std::size_t peak, SourceTexts& texts);

[[nodiscard]] Table live_values_table(const std::vector<LiveValues>& values, const Source& source);

/// For each of `rows`, what it does with the register.
[[nodiscard]] Table register_table(const Inspection& inspection, int number, const std::vector<std::size_t>& rows);

[[nodiscard]] Table mix_table(const std::vector<MixEntry>& mix);

}  // namespace spillway
