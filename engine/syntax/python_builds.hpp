#pragma once

#include <set>

#include "engine/syntax/python_source.hpp"
#include "engine/syntax/python_statements.hpp"

namespace spillway {

struct ScriptBuild {
    PythonBuild build;  // that of its first call
    int calls = 0;
    std::set<std::string> doubts;  // sentences on how the script may compile something else
};

/// Reads the calls that compile CUDA. `cuda_strings` has the start of each string that is known to be such.
[[nodiscard]] ScriptBuild script_build_of(std::string_view script, const PythonStatements& statements,
                                          const std::set<std::size_t>& cuda_strings);

}  // namespace spillway
