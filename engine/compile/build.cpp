#include "engine/compile/build.hpp"

#include <algorithm>
#include <functional>

#include "engine/base/text.hpp"
#include "engine/compile/flags.hpp"
#include "engine/device/launch_resources.hpp"
#include "engine/source/kernel_name.hpp"

namespace spillway {
namespace {

std::string without_blanks(std::string_view text) {
    return replace_all(text, " ", "");
}

std::string list_names(const Build& build, const std::vector<const Kernel*>& kernels) {
    constexpr std::size_t shown = 12;
    std::vector<std::string> names;
    for (const Kernel* kernel : kernels)
        if (names.size() < shown) names.push_back(unique_name(build, *kernel));
    if (kernels.size() > shown) names.push_back(fmt("and {} more", kernels.size() - shown));
    return join(names, "; ");
}

std::vector<const Kernel*> kernels_where(const Build& build, const std::function<bool(const Kernel&)>& matches) {
    std::vector<const Kernel*> found;
    for (const Kernel& kernel : build.kernels)
        if (matches(kernel)) found.push_back(&kernel);
    return found;
}

std::vector<const Kernel*> candidates(const Build& build, std::string_view wanted) {
    const std::string key = without_blanks(wanted);
    const bool is_instance = key == without_blanks(build.options.instance);
    auto found = kernels_where(build, [&](const Kernel& kernel) {
        return key.empty() || kernel.symbol == key || without_blanks(kernel.signature) == key ||
               without_blanks(kernel.name) == key || (is_instance && kernel.symbol == build.instance_symbol);
    });
    if (found.empty() && key.ends_with(')'))  // a captured kernel's signature is that of another compile
        found = kernels_where(build, [&](const Kernel& kernel) {
            return comparable_types(kernel.signature) == comparable_types(wanted);
        });
    if (!found.empty()) return found;
    return kernels_where(build, [&](const Kernel& kernel) {
        return ("::" + without_template_arguments(kernel.name)).ends_with("::" + key);
    });
}

}  // namespace

std::string to_string(const Diagnostic& diagnostic) {
    std::string place = diagnostic.file;
    if (diagnostic.line) place += fmt(":{}", *diagnostic.line);
    return fmt("{}{}{}: {}", place, place.empty() ? "" : ": ", severity_names[diagnostic.severity], diagnostic.message);
}

std::string format_spill(std::optional<int> bytes) {
    return bytes ? format_bytes(*bytes) : "unknown";
}

bool Resources::spills() const {
    return frame.spills() || std::ranges::any_of(callees, [](const Callee& callee) { return callee.frame.spills(); });
}

Frame Resources::total_frame() const {
    const auto sum = [&](std::optional<int> Frame::* part) {
        std::optional<int> bytes = frame.*part;
        for (const Callee& callee : callees)
            bytes = bytes && callee.frame.*part ? std::optional(*bytes + *(callee.frame.*part)) : std::nullopt;
        return bytes;
    };
    return {frame.stack_bytes + callee_stack_bytes, sum(&Frame::spill_store_bytes), sum(&Frame::spill_load_bytes)};
}

std::optional<int> Resources::spill_bytes() const {
    const Frame total = total_frame();
    return total.has_known_spills() ? std::optional(*total.spill_store_bytes + *total.spill_load_bytes) : std::nullopt;
}

std::string Resources::marked(const std::string& figure) const {
    return is_lower_bound ? "\u2265" + figure : figure;
}

std::string compiler_label(Compiler compiler, std::string_view version) {
    return fmt("{} {}", compiler == Compiler::nvrtc ? "NVRTC" : compiler_names[compiler], version);
}

std::string first_error(const Build& build) {
    const auto error = std::ranges::find(build.diagnostics, Severity::error, &Diagnostic::severity);
    if (error == build.diagnostics.end()) return "The compile failed.";
    Diagnostic brief = *error;
    brief.file = fs::path(brief.file).filename();
    return to_string(brief);
}

Result<const Kernel*> find_kernel(const Build& build, std::string_view wanted) {
    if (build.kernels.empty())
        return bad_input(
            "The file has no kernel. Write a __global__ function, or give a template kernel its arguments.");
    auto found = candidates(build, wanted);
    if (found.empty() && wanted.find_first_of("*?") != std::string_view::npos && !wanted.contains('(') &&
        !wanted.contains('<'))
        for (const Kernel& kernel : build.kernels)
            if (match_kernel(wanted, kernel.symbol, kernel.signature) == Match::exact) found.push_back(&kernel);
    if (found.size() == 1) return found.front();
    if (found.empty())
        return bad_input(
            fmt("There is no kernel '{}'. The file has: {}.", wanted, list_names(build, candidates(build, ""))));
    return bad_input(fmt("{} Choose one with --kernel: {}.",
                         wanted.empty() ? "The file has several kernels." : fmt("Several kernels match '{}'.", wanted),
                         list_names(build, found)));
}

std::string unique_name(const Build& build, const Kernel& kernel) {
    return std::ranges::count(build.kernels, kernel.name, &Kernel::name) > 1 ? kernel.signature : kernel.name;
}

std::vector<KernelText> uninstantiated_templates(const Outline& outline, const Build& build) {
    std::vector<KernelText> templates;
    for (const KernelText& text : outline.kernels) {
        const auto is_instance = [&](const Kernel& kernel) { return kernel.name.starts_with(text.name + "<"); };
        if (!text.template_parameters.empty() && std::ranges::none_of(build.kernels, is_instance))
            templates.push_back(text);
    }
    return templates;
}

bool overrides_attributes(const Build& build, const Kernel& kernel) {
    const Cap cap = build.options.cap;
    return cap && *cap <= max_registers && cap != built_cap(build.options) &&
           (kernel.entry.max_registers || kernel.entry.max_threads);
}

std::vector<std::string> figure_notes(const Kernel& kernel) {
    std::vector<std::string> notes;
    if (kernel.resources.is_lower_bound)
        notes.emplace_back(
            "These figures are lower bounds: the code could not be linked, and linking can add to them.");
    if (!kernel.resources.spill_bytes())
        notes.emplace_back("The spill bytes are not usable: ptxas reported a negative number.");
    for (const ParameterCopy& copy : kernel.parameter_copies)
        notes.push_back(fmt("The stack frame holds a copy of parameter {} ({}). Declare it const __grid_constant__.",
                            copy.parameter + 1, format_bytes(copy.bytes)));
    return notes;
}

std::vector<std::string> cap_notes(const Build& build, const Kernel& kernel) {
    const Cap cap = build.options.cap;
    if (!cap) return {};
    if (*cap > max_registers) return {fmt("Ignored: a thread has at most {} registers.", max_registers)};
    std::vector<std::string> notes;
    if (const auto raised = std::ranges::find(build.diagnostics, DiagnosticKind::cap_raised, &Diagnostic::kind);
        raised != build.diagnostics.end())
        notes.push_back(fmt("Raised to {}, the lowest cap on {}.", raised->subject, build.options.arch.name()));
    const EntryPoint& entry = kernel.entry;
    if (cap == built_cap(build.options)) {
        const bool has_own_limit = entry.max_registers || entry.max_threads;
        notes.push_back(fmt("As built, with -maxrregcount={}{}.", *cap,
                            has_own_limit ? ", over which the kernel's own attribute takes precedence" : ""));
        return notes;
    }
    if (entry.max_registers) notes.push_back(fmt("Overrides __maxnreg__({}).", *entry.max_registers));
    if (entry.max_threads)
        notes.push_back(fmt("Overrides the register limit of __launch_bounds__({}{}).", *entry.max_threads,
                            entry.min_blocks ? fmt(", {}", *entry.min_blocks) : ""));
    return notes;
}

std::vector<std::string> notes_on(const Build& build, const Kernel& kernel) {
    std::vector<std::string> notes = cap_notes(build, kernel);
    if (build.compiler == Compiler::ptxas && build.options.cap) notes.emplace_back(fixed_ptx_note);
    for (std::string& note : figure_notes(kernel)) notes.push_back(std::move(note));
    const int capability = build.options.arch.capability;
    if (const auto bounds = why_bounds_cannot_hold(capability, kernel.entry.max_threads.value_or(1),
                                                   kernel.entry.min_blocks.value_or(1)))
        notes.push_back(bounds->cause + " " + bounds->remedy);
    if (std::string stack = stack_reservation(capability, kernel.resources.total_frame().stack_bytes); !stack.empty())
        notes.push_back(std::move(stack));
    return notes;
}

}  // namespace spillway
