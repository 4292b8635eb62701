#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "engine/binary/slow_paths.hpp"
#include "engine/device/occupancy.hpp"

namespace spillway::cli {

/// How to compile a file; shared by the window and the subcommands that take one.
struct SourceArguments {
    std::string file;
    std::string kernel;
    std::string variant;
    std::string cap;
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
    std::string capture;
    std::string revision;
    std::string remote;
    int gpu = 0;
    bool operator==(const SourceArguments&) const = default;
};

struct InspectArguments {
    std::optional<int> block;
    bool ptx = false;
    bool sass = false;
    bool pressure = false;
    bool control = false;
};

struct DiffArguments {
    SourceArguments second;  // only where it differs from the first
    std::string second_toolkit;
};

struct ChartArguments {
    std::string output;
    std::string x;
    std::string y;
    bool heat_map = false;
    bool roofline = false;
    bool progress = false;
    bool importance = false;
    std::string parameters;  // two names, for a heat map
    std::vector<std::string> overlays;
};

struct SweepArguments {
    std::string caps;
    std::string blocks;
    std::map<std::string, std::string> lists;  // by the name of a SettingAxis
    std::vector<std::string> variants;
    bool no_variants = false;
    std::optional<bool> throttle;
    bool spill_map = false;
    bool thorough = false;
    bool spills_to_shared = false;
    bool ncu = false;
    bool profile = false;
    bool suggest = false;
    bool apply = false;
    std::vector<std::string> vary;
    bool no_launch = false;
    std::optional<double> timeout;
    std::string cache;
    std::string resume;
    std::string out;
    std::string csv;
    std::string save_buffers;
    bool runs_main = false;
    std::vector<std::string> restrictions;
    std::string budget;
    std::string seed;
    std::string t4;
};

struct CheckArguments {
    std::optional<int> max_registers;
    std::optional<int> max_local_bytes;
    std::optional<double> min_occupancy;
    std::map<SlowPath, std::optional<int>> max_slow_paths;
    std::string baseline;
    std::string save_baseline;
    std::string limits;
    std::string sarif;
    std::string junit;
    std::string markdown;
};

struct ReportArguments {
    std::string output;
    bool markdown = false;
    bool no_findings = false;
};

struct CaptureArguments {
    bool lists = false;
    std::optional<std::uint64_t> skip;
    std::optional<int> top;
    std::string stop_after;
    std::string output;
    std::optional<std::uint64_t> max_bytes;
    std::optional<double> tolerance;  // of a replay
};

struct OptimizeArguments {
    std::string build;
    std::string budget = "20s";
    std::string patch;
    bool allows_inexact = false;
    bool is_in_place = false;
};

enum class RemoteAction { list, add, remove };

struct RemoteArguments {
    RemoteAction action = RemoteAction::list;
    std::string name;
    std::string command;
};

enum class Subcommand {
    window,
    inspect,
    sweep,
    optimize,
    capture,
    replay,
    profile,
    diff,
    check,
    occupancy,
    chart,
    report,
    remote,
    doctor
};

struct Arguments {
    Subcommand subcommand = Subcommand::window;
    std::string toolkit;
    bool json = false;
    SourceArguments source;
    InspectArguments inspect;
    SweepArguments sweep;
    DiffArguments diff;
    std::string against;  // for profile
    BlockDemand demand;
    ChartArguments chart;
    CheckArguments check;
    ReportArguments report;
    RemoteArguments remote;
    CaptureArguments capture;
    OptimizeArguments optimize;
    std::vector<std::string> command;  // a program and its arguments; for --run, only those
    std::vector<std::string> files;    // for the window, inspect and check
    std::optional<int> exit_status;    // set if parsing has already said all there is to say
};

[[nodiscard]] Arguments parse_arguments(int argc, char** argv);

}  // namespace spillway::cli
