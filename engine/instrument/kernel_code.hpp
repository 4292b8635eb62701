#pragma once

#include <set>

#include "engine/compile/build.hpp"
#include "engine/listing/listing.hpp"
#include "engine/ptx/statements.hpp"

namespace spillway {

/// A function's PTX, as views of the build's.
struct FunctionCode {
    std::string_view head;  // up to and with its opening brace
    std::vector<Statement> statements;
    std::vector<Location> locations;  // of each statement
};

/// All that a launch of one kernel may run.
struct KernelCode {
    std::vector<FunctionCode> functions;  // the kernel is the first
    std::set<std::string, std::less<>> defined;
};

/// A call through a pointer brings in every function of the file.
[[nodiscard]] KernelCode read_kernel_code(const Build& build, const Kernel& kernel);

/// The function that a call names, or the register that points at it.
[[nodiscard]] std::string_view callee_of(const Statement& call);
[[nodiscard]] bool is_indirect(const Statement& call);

}  // namespace spillway
