#pragma once

#include <string>

#include "engine/listing/pressure.hpp"
#include "engine/sweep/json.hpp"

namespace spillway::cli {

/// What `inspect --pressure` says of one kernel.
struct RegisterReport {
    Listing sass;
    Pressure pressure;
};

[[nodiscard]] std::string as_text(const RegisterReport& report, std::string_view source);
void add_register_report(Json& kernel, const RegisterReport& report);

}  // namespace spillway::cli
