#pragma once

#include <optional>
#include <string>
#include <vector>

namespace spillway::cli {

/// How to compile a file; shared by the window and the subcommands that take one.
struct SourceArguments {
    std::string file;
    std::string kernel;
    std::string arch;
    std::vector<std::string> defines;
    std::vector<std::string> include_folders;
    std::string compiler = "auto";
    std::string standard;
    bool fast_math = false;
    bool relocatable = false;
    std::vector<std::string> flags;
    std::string compile_commands;
    std::string experiment;
    int gpu = 0;
};

struct InspectArguments {
    std::string cap = "none";
    std::optional<int> block;
    bool ptx = false;
    bool sass = false;
};

struct ChartArguments {
    std::string output;
    std::string x;
    std::string y;
};

struct SweepArguments {
    std::string caps = "auto";
    std::vector<std::string> vary;
    bool no_launch = false;
    std::optional<double> timeout;
    std::string cache;
    std::string out;
    std::string csv;
    std::string save_buffers;
};

enum class Subcommand { window, inspect, sweep, chart, doctor };

struct Arguments {
    Subcommand subcommand = Subcommand::window;
    std::string toolkit;
    bool json = false;
    SourceArguments source;
    InspectArguments inspect;
    SweepArguments sweep;
    ChartArguments chart;
    std::optional<int> exit_status;  // set if parsing has already said all there is to say
};

[[nodiscard]] Arguments parse_arguments(int argc, char** argv);

}  // namespace spillway::cli
