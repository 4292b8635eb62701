#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "engine/ptx/declaration.hpp"
#include "engine/ptx/entry_point.hpp"

namespace spillway {

/// A place in a file, as line information gives it.
struct Place {
    std::string file;
    int line = 0;
    auto operator<=>(const Place&) const = default;
};

/// A line of one of the files that the PTX numbers.
struct PtxPlace {
    int file = 0;
    int line = 0;
};

struct PtxFunction {
    bool is_kernel = false;
    int first_line = 0;  // from 1; its head
    int body_line = 0;   // its opening brace
    int last_line = 0;   // its closing brace
    EntryPoint entry;    // what it uses is its own use only
    std::set<std::string> calls;
    bool allocates = false;                  // with alloca
    bool does_work = false;                  // more than to return, print or trap
    PtxPlace place;                          // its first line information, which is that of its own head
    std::vector<PtxDeclaration> parameters;  // of a kernel
};

/// The functions that a PTX file defines and the source files that it names.
struct PtxModule {
    std::map<std::string, PtxFunction> functions;  // by symbol
    std::map<int, std::string> files;
    std::vector<PtxDeclaration> variables;  // in global or constant memory

    /// The defined functions that `symbol` calls, directly or not, in the order that they are reached.
    [[nodiscard]] std::vector<std::string> callees(const std::string& symbol) const;
    /// Whether it is defined, and does no work.
    [[nodiscard]] bool is_idle(const std::string& symbol) const;
    /// The kernel's entry point, with what its callees use too.
    [[nodiscard]] EntryPoint entry_point(const std::string& symbol) const;
};

[[nodiscard]] PtxModule parse_ptx_module(std::string_view ptx);

/// From its head to its opening brace, and from there to its closing one. `lines` are those of the whole PTX.
struct FunctionText {
    std::string_view head;
    std::string_view body;
};

[[nodiscard]] FunctionText function_text(const PtxFunction& function, const std::vector<std::string_view>& lines);

/// Its `files` alone.
[[nodiscard]] std::map<int, std::string> ptx_files(std::string_view ptx);

/// The place that a line of the PTX came from.
[[nodiscard]] std::optional<Place> place_of(std::string_view ptx, int ptx_line);

}  // namespace spillway
