#pragma once

#include <string>

#include "engine/listing/sass.hpp"
#include "engine/results/json.hpp"

namespace spillway {

/// What `inspect --pressure` says of one kernel.
[[nodiscard]] std::string pressure_text(const Disassembly& report, SourceTexts& texts);
void add_register_report(Json& kernel, const Disassembly& report);

}  // namespace spillway
