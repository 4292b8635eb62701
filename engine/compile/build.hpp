#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "engine/compile/options.hpp"
#include "engine/source/outline.hpp"

namespace spillway {

enum class Severity { note, warning, error };
inline constexpr auto severity_names =
    make_names<Severity>({{Severity::note, "note"}, {Severity::warning, "warning"}, {Severity::error, "error"}});

struct Diagnostic {
    Severity severity = Severity::error;
    std::string file;  // empty if it is about no file
    std::optional<int> line;
    std::optional<int> column;  // in characters, from 1
    std::string message;
    bool operator==(const Diagnostic&) const = default;
};

/// "file:line: error: message".
[[nodiscard]] std::string to_string(const Diagnostic& diagnostic);

/// The local memory of one function, in bytes a thread.
struct Frame {
    int stack_bytes = 0;  // spills, and arrays indexed at run time
    int spill_store_bytes = 0;
    int spill_load_bytes = 0;

    [[nodiscard]] bool spills() const { return spill_store_bytes > 0 || spill_load_bytes > 0; }
    bool operator==(const Frame&) const = default;
};

/// A function that a kernel calls and that was not inlined. Its frame is not part of the kernel's.
struct Callee {
    std::string name;
    std::string symbol;
    Frame frame;
    bool operator==(const Callee&) const = default;
};

/// What a kernel takes from a multiprocessor.
struct Resources {
    int registers = 0;
    Frame frame;
    int shared_bytes = 0;         // static only
    int constant_bytes = 0;       // the file's __constant__ variables and the kernel's literals; not parameters
    std::optional<int> barriers;  // older toolkits do not report it
    std::vector<Callee> callees;
    bool unbounded_stack = false;  // it recurses

    [[nodiscard]] bool spills() const;
    bool operator==(const Resources&) const = default;
};

/// What the head of a kernel's PTX says about launching it.
struct EntryPoint {
    std::vector<std::size_t> parameter_bytes;
    std::optional<int> max_threads;  // __launch_bounds__
    std::optional<int> min_blocks;
    std::optional<int> max_registers;  // __maxnreg__
    std::optional<std::array<int, 3>> required_block;
    std::optional<std::array<int, 3>> required_cluster;
    // What it and its callees use:
    std::array<bool, 3> thread_axes{};  // threadIdx.x, .y, .z
    std::array<bool, 3> block_axes{};
    bool dynamic_shared = false;
    bool grid_sync = false;
};

struct Kernel {
    std::string name;       // as in the source, with its template arguments
    std::string signature;  // with its parameter types too; identifies it from one build to the next
    std::string symbol;
    Resources resources;
    EntryPoint entry;
};

struct Build {
    Compiler compiler = Compiler::nvrtc;  // never `automatic`
    std::string compiler_version;
    CompileOptions options;
    bool succeeded = false;
    std::vector<Diagnostic> diagnostics;
    std::vector<Kernel> kernels;  // in the order of their names
    std::string instance_symbol;  // of `options.instance`
    std::string unit_path;        // what the line information calls the source
    std::string ptx;
    std::string cubin;
};

/// "NVRTC 13.0.88".
[[nodiscard]] std::string compiler_label(Compiler compiler, std::string_view version);

/// The first error, as a sentence.
[[nodiscard]] std::string first_error(const Build& build);

/// Finds a kernel by signature, name, symbol or bare name. An empty `wanted` picks the only kernel.
[[nodiscard]] Result<const Kernel*> find_kernel(const Build& build, std::string_view wanted);

/// The shortest thing to call `kernel` that `find_kernel` resolves: its name, or its signature if it is overloaded.
[[nodiscard]] std::string unique_name(const Build& build, const Kernel& kernel);

/// The template kernels of which the build has no instance.
[[nodiscard]] std::vector<KernelText> uninstantiated_templates(const Outline& outline, const Build& build);

/// What the cap did that its number does not tell: raised, ignored, or put in place of an attribute.
[[nodiscard]] std::vector<std::string> cap_notes(const Build& build, const Kernel& kernel);

}  // namespace spillway
