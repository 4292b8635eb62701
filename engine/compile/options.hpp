#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/base/names.hpp"
#include "engine/base/result.hpp"
#include "engine/device/arch.hpp"
#include "engine/system/files.hpp"

namespace spillway {

enum class Compiler { automatic, nvrtc, nvcc, ptxas };
inline constexpr auto compiler_names = make_names<Compiler>(
    {{Compiler::automatic, "auto"}, {Compiler::nvrtc, "nvrtc"}, {Compiler::nvcc, "nvcc"}, {Compiler::ptxas, "ptxas"}});

struct Define {
    std::string name;  // "TILE", or with its parameters "MAX(a,b)"
    std::string value;
    bool operator==(const Define&) const = default;
};

/// Reads "NAME" or "NAME=VALUE".
[[nodiscard]] Result<Define> parse_define(std::string_view text);
[[nodiscard]] std::string to_string(const std::vector<Define>& defines);
/// Adds the defines, each in place of an earlier one with its name.
void set_defines(std::vector<Define>& defines, const std::vector<Define>& more);

inline constexpr int max_registers = 255;
inline constexpr int lowest_cap = 24;  // ptxas raises any below it

/// Maximum registers per thread; none leaves it to the compiler.
using Cap = std::optional<int>;

struct CompileOptions {
    Compiler compiler = Compiler::automatic;
    Arch arch;
    Cap cap;
    std::vector<Define> defines;
    std::vector<fs::path> include_folders;
    std::string standard;  // "c++20"; empty for the compiler's own
    bool fast_math = false;
    bool relocatable = false;
    std::vector<std::string> flags;         // see flags.hpp
    std::string instance;                   // a template kernel to instantiate: "scale<float, 4>"
    std::vector<fs::path> system_folders;   // as with -isystem
    std::vector<std::string> pre_includes;  // as with -include
    fs::path link_commands;                 // the compile_commands.json whose files relocatable code is linked with
    bool operator==(const CompileOptions&) const = default;
};

/// These two keep the order of -D and -U: the later one for a name holds.
void define(CompileOptions& options, const Define& macro);
void undefine(CompileOptions& options, const std::string& name);

/// Puts `more` over `options`, apart from the architecture and the cap. What it leaves at its default stays as it is.
void add_options(CompileOptions& options, const CompileOptions& more);

[[nodiscard]] Result<> check_options(const CompileOptions& options);

}  // namespace spillway
