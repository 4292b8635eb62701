#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/base/files.hpp"
#include "engine/base/names.hpp"
#include "engine/base/result.hpp"

namespace spillway {

enum class Compiler { automatic, nvrtc, nvcc };
inline constexpr auto compiler_names =
    make_names<Compiler>({{Compiler::automatic, "auto"}, {Compiler::nvrtc, "nvrtc"}, {Compiler::nvcc, "nvcc"}});

/// A real GPU architecture, such as sm_90 or sm_90a.
struct Arch {
    int capability = 90;  // ten times the compute capability
    std::string suffix;   // "a" or "f" for the targets with instructions of their own

    [[nodiscard]] std::string name() const;
    bool operator==(const Arch&) const = default;
};

[[nodiscard]] Result<Arch> parse_arch(std::string_view text);

struct Define {
    std::string name;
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

/// The most registers that a thread may use; none leaves it to the compiler.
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
    std::vector<std::string> flags;
    std::string instance;  // a template kernel to instantiate: "scale<float, 4>"
    bool operator==(const CompileOptions&) const = default;
};

/// Flags can come from a stranger's file, and nvcc has some that run programs or write files. So only those known
/// to do neither are let through.
[[nodiscard]] Result<> check_flag(std::string_view flag);
[[nodiscard]] Result<> check_options(const CompileOptions& options);

/// The flags for everything in `options` but the architecture, the defines and the include folders.
[[nodiscard]] std::vector<std::string> code_flags(const CompileOptions& options, Compiler compiler);

}  // namespace spillway
