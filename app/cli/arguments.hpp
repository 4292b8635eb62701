#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "engine/api/requests.hpp"
#include "engine/device/occupancy.hpp"

namespace spillway::cli {

struct DiffArguments {
    SourceRequest second;  // only where it differs from the first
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
    std::optional<double> width;  // in inches, as the height is
    std::optional<double> height;
    std::optional<double> font_size;  // in points
    bool omits_title = false;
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
    mcp,
    doctor
};

struct Arguments {
    Subcommand subcommand = Subcommand::window;
    std::string toolkit;
    std::string remote_gpu;
    bool json = false;
    SourceRequest source;
    InspectRequest inspect;
    SweepArguments sweep;
    DiffArguments diff;
    std::string against;  // for profile
    BlockDemand demand;
    ChartArguments chart;
    CheckRequest check;
    ReportArguments report;
    RemoteArguments remote;
    CaptureArguments capture;
    OptimizeArguments optimize;
    std::vector<std::string> command;  // a program and its arguments; for --run, only those
    std::vector<std::string> files;    // for the window, inspect and check; for mcp, the folders
    std::optional<int> exit_status;    // set if parsing has already said all there is to say
};

[[nodiscard]] Arguments parse_arguments(int argc, char** argv);

}  // namespace spillway::cli
