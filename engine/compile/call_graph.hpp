#pragma once

#include <map>
#include <string>
#include <vector>

#include "engine/compile/build.hpp"

namespace spillway {

using CallGraph = std::map<std::string, Function>;  // by symbol

/// Sets the kernel's callees and its use of the stack. The graph must have the kernel itself.
void trace_calls(Kernel& kernel, const CallGraph& graph);

}  // namespace spillway
