#pragma once

#include <string>
#include <vector>

#include "engine/compile/options.hpp"

namespace spillway {

enum class TargetChoice {
    named,
    compilers_own,
    open,  // "native" or "all", which depend on the machine or the toolkit
};

/// What an nvcc command line gives a file, as far as it bears on device code.
struct NvccArguments {
    CompileOptions options;
    std::vector<std::string> left_out;     // flags that cannot change device code
    std::vector<std::string> unsupported;  // flags that can, and are left out all the same
    std::vector<fs::path> option_files;
    TargetChoice target = TargetChoice::compilers_own;
    bool is_link_optimized = false;
};

/// Reads the arguments as nvcc would in `folder`. Nothing is run, and no file but an --options-file or a response
/// file is read.
[[nodiscard]] Result<NvccArguments> read_nvcc_arguments(const std::vector<std::string>& words, const fs::path& folder);

/// Adds a flag that a user wrote. One that `options` has a field for, such as -DN=4 or --std=c++17, goes there.
[[nodiscard]] Result<> add_flag(CompileOptions& options, const std::string& flag, const fs::path& folder);

}  // namespace spillway
