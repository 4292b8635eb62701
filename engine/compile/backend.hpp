#pragma once

#include <string>

#include "engine/compile/build.hpp"
#include "engine/compile/dependencies.hpp"
#include "engine/compile/options.hpp"
#include "engine/compile/toolchain.hpp"
#include "engine/source/outline.hpp"

/// The compilers behind one shape. They run in the worker only.
namespace spillway {

struct CompileJob {
    Toolchain toolchain;
    Source source;
    CompileOptions options;    // names a compiler
    bool precompiles = false;  // its first headers, for the jobs that follow in this worker
};

enum class Product {
    cubin,      // and PTX, with line information and ptxas's report
    debug_ptx,  // for the types in it
    program,    // an executable, in the cubin's place; only nvcc makes one
};

struct CompilerOutput {
    bool succeeded = false;
    std::string version;
    std::string log;
    std::string ptx;  // may be there after a failure in ptxas
    std::string cubin;
    std::string instance_symbol;
    Dependencies dependencies;
    bool was_interrupted = false;
    std::vector<LineFile> headers;
};

/// What the compiler is told the source is called: plain ASCII, in a folder that does not exist. The real path
/// would reach PTX, which must be ASCII, and the shell commands that nvcc runs.
[[nodiscard]] std::string unit_path(const CompileJob& job);

/// The headers that the PTX names, with their real paths. Links that lead to them must still be there.
[[nodiscard]] std::vector<LineFile> headers_in(std::string_view ptx, const CompileJob& job,
                                               const fs::path& folder = "/");

[[nodiscard]] Result<CompilerOutput> run_nvrtc(const CompileJob& job, Product product);
[[nodiscard]] Result<CompilerOutput> run_nvcc(const CompileJob& job, Product product);
[[nodiscard]] Result<CompilerOutput> run_ptxas(const CompileJob& job, Product product);

/// Fills in NVRTC's version and architectures.
[[nodiscard]] Result<> probe_nvrtc(const Toolchain& toolchain, ToolVersions& versions);

}  // namespace spillway
