#pragma once

#include "engine/instrument/counts.hpp"
#include "engine/job/inspection.hpp"
#include "engine/listing/sass.hpp"
#include "engine/table/table.hpp"

namespace spillway {

/// For each line, its most live registers, and how many hold its values at row `peak`.
[[nodiscard]] Table pressure_table(const Disassembly& code, std::size_t peak, SourceTexts& texts);

[[nodiscard]] Table live_values_table(const std::vector<LiveValues>& values, const Source& source);

/// For each of `rows`, what it does with the register.
[[nodiscard]] Table register_table(const Inspection& inspection, int number, const std::vector<std::size_t>& rows);

}  // namespace spillway
