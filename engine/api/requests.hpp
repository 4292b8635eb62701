#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "engine/binary/slow_paths.hpp"

namespace spillway {

/// A file and how to compile it, as the user wrote that.
struct SourceRequest {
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
    int gpu = 0;
    bool operator==(const SourceRequest&) const = default;
};

/// What to add to the resource usage.
struct InspectRequest {
    std::optional<int> block;
    bool ptx = false;
    bool sass = false;
    bool pressure = false;
    bool control = false;
};

/// What a check holds kernels to, and the files that it writes.
struct CheckRequest {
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

}  // namespace spillway
