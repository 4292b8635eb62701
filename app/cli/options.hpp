#pragma once

#include <CLI/CLI.hpp>

#include "app/cli/arguments.hpp"
#include "engine/base/text.hpp"

namespace spillway::cli {

// The options that several subcommands share.

/// CLI11 would read a leading zero as octal.
[[nodiscard]] std::string as_decimal(std::string text);
void add_toolkit(CLI::App& command, Arguments& arguments);
void add_common(CLI::App& command, Arguments& arguments);
void add_gpu(CLI::App& command, SourceRequest& source);
void add_source(CLI::App& command, SourceRequest& source);
void add_axes(CLI::App& command, ChartArguments& chart);
void add_build_choice(CLI::App& command, SourceRequest& source);
void add_timing(CLI::App& command, SweepArguments& sweep);
void add_run(CLI::App& command, Arguments& arguments);

CLI::Option* add_number(CLI::App& command, const char* name, auto& value, const char* help, int least, int most) {
    return command.add_option(name, value, help)
        ->type_name("N")
        ->transform(as_decimal)
        ->check([=](const std::string& text) {
            const auto number = to_integer(text);
            return number >= least && number <= most
                       ? ""
                       : fmt("'{}' is not a plain whole number from {} to {}.", text, least, most);
        });
}

// The options of the subcommands that launch kernels.

void add_capture(CLI::App& command, Arguments& arguments);
void add_replay(CLI::App& command, Arguments& arguments);
void add_optimize(CLI::App& command, Arguments& arguments);
void add_sweep(CLI::App& command, SweepArguments& sweep, ChartArguments& chart);

}  // namespace spillway::cli
