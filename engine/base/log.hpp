#pragma once

#include <string_view>

#include "engine/base/names.hpp"
#include "engine/base/text.hpp"

namespace spillway {

/// What SPILLWAY_LOG can switch on, for bug reports.
enum class LogCategory { process, worker, compile, cache, sweep, remote };
inline constexpr auto log_category_names = make_names<LogCategory>({{LogCategory::process, "process"},
                                                                    {LogCategory::worker, "worker"},
                                                                    {LogCategory::compile, "compile"},
                                                                    {LogCategory::cache, "cache"},
                                                                    {LogCategory::sweep, "sweep"},
                                                                    {LogCategory::remote, "remote"}});

/// Whether SPILLWAY_LOG is "all", or a list with that category's name.
[[nodiscard]] bool is_logged(LogCategory category);
void write_log(LogCategory category, std::string_view line);

/// Writes a line to standard error. The arguments are evaluated only if the category is on.
#define SPILLWAY_LOG(category, ...) \
    (is_logged(LogCategory::category) ? write_log(LogCategory::category, fmt(__VA_ARGS__)) : void())

}  // namespace spillway
