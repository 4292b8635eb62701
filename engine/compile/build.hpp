#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "engine/compile/diagnostic_kind.hpp"
#include "engine/compile/options.hpp"
#include "engine/ptx/entry_point.hpp"
#include "engine/ptx/parameter_copies.hpp"
#include "engine/source/location.hpp"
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
    DiagnosticKind kind = DiagnosticKind::other;
    std::string subject;          // by its kind: the name, header, macro, raised cap, or a remark's function
    std::optional<int> ptx_line;  // that a remark names
    bool operator==(const Diagnostic&) const = default;
};

/// "file:line: error: message".
[[nodiscard]] std::string to_string(const Diagnostic& diagnostic);

/// The local memory of one function, in bytes a thread.
struct Frame {
    int stack_bytes = 0;                       // spills, and arrays indexed at run time
    std::optional<int> spill_store_bytes = 0;  // none where ptxas printed a negative number
    std::optional<int> spill_load_bytes = 0;

    [[nodiscard]] bool spills() const { return spill_store_bytes > 0 || spill_load_bytes > 0; }
    [[nodiscard]] bool has_known_spills() const { return spill_store_bytes && spill_load_bytes; }
    bool operator==(const Frame&) const = default;
};

/// "360 B", or "unknown".
[[nodiscard]] std::string format_spill(std::optional<int> bytes);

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
    bool unbounded_stack = false;  // it recurses, or calls alloca
    bool is_lower_bound = false;   // it is relocatable code that could not be linked, and linking can add to it
    int callee_stack_bytes = 0;    // what its deepest chain of calls adds to its own frame

    /// With the functions that it calls: the stack along the deepest chain, and the spills of them all.
    [[nodiscard]] Frame total_frame() const;
    [[nodiscard]] bool spills() const;
    /// Stores and loads, its callees' too.
    [[nodiscard]] std::optional<int> spill_bytes() const;
    /// "171", or "≥171" if these are lower bounds.
    [[nodiscard]] std::string marked(const std::string& figure) const;
    bool operator==(const Resources&) const = default;
};

/// How much stack a thread needs, with all that it calls.
struct StackUse {
    std::optional<int> bytes;  // along its deepest chain of calls; none if no bound is known
    bool recurses = false;
    bool allocates = false;  // with alloca
    bool calls_indirectly = false;
    std::vector<std::string> undefined;  // the symbols of functions that it calls in other files
};

/// A kernel or a device function, as a node of the call graph.
struct Function {
    std::string symbol;
    std::optional<Frame> frame;      // none if ptxas inlined it after all
    std::vector<std::string> calls;  // a call through a pointer is the name of a register
    bool allocates = false;
};

/// A header that a build's line information names.
struct LineFile {
    std::string name;  // as it is named there
    std::string path;
    bool is_library = false;  // the toolkit's or the system's
};

struct Kernel {
    std::string name;       // as in the source, with its template arguments
    std::string signature;  // with its parameter types too; identifies it from one build to the next
    std::string symbol;
    Resources resources;
    EntryPoint entry;
    StackUse stack;
    std::vector<ParameterCopy> parameter_copies;
    Location location;      // of its definition
    bool is_empty = false;  // it does nothing but return, print or trap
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
    std::vector<LineFile> headers;
    // For relocatable code only:
    std::vector<Function> functions;
    std::vector<std::string> linked_cubins;  // of the other files that are in `cubin`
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

/// Whether a cap was put over the kernel's own __launch_bounds__ or __maxnreg__.
[[nodiscard]] bool overrides_attributes(const Build& build, const Kernel& kernel);

/// Which of the kernel's figures are not exact, and what its stack frame holds that is easily avoided.
[[nodiscard]] std::vector<std::string> figure_notes(const Kernel& kernel);

inline constexpr std::string_view fixed_ptx_note =
    "A cap applies to this fixed PTX. Compiling its source with the same cap can give other code.";

/// What the cap did that its number does not tell: raised, ignored, or put in place of an attribute.
[[nodiscard]] std::vector<std::string> cap_notes(const Build& build, const Kernel& kernel);

/// What the cap did, and which figures are not exact.
[[nodiscard]] std::vector<std::string> notes_on(const Build& build, const Kernel& kernel);

}  // namespace spillway
