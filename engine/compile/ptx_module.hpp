#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "engine/compile/build.hpp"

namespace spillway {

struct PtxFunction {
    bool is_kernel = false;
    int first_line = 0;  // from 1; its head
    int last_line = 0;   // its closing brace
    EntryPoint entry;    // what it uses is its own use only
    std::set<std::string> calls;
};

/// The functions that a PTX file defines and the source files that it names.
struct PtxModule {
    std::map<std::string, PtxFunction> functions;  // by symbol
    std::map<int, std::string> files;

    /// The defined functions that `symbol` calls, directly or not, in the order that they are reached.
    [[nodiscard]] std::vector<std::string> callees(const std::string& symbol) const;
    [[nodiscard]] bool recurses(const std::string& symbol) const;
    /// The kernel's entry point, with what its callees use too.
    [[nodiscard]] EntryPoint entry_point(const std::string& symbol) const;
};

[[nodiscard]] PtxModule parse_ptx_module(std::string_view ptx);

/// The line of `unit_path` that a line of the PTX came from.
[[nodiscard]] std::optional<int> source_line_of(std::string_view ptx, int ptx_line, std::string_view unit_path);

}  // namespace spillway
