#include "engine/compile/diagnostics.hpp"

#include <algorithm>
#include <set>

#include "engine/base/text.hpp"
#include "engine/compile/missing_headers.hpp"
#include "engine/ptx/header.hpp"
#include "engine/ptx/module.hpp"
#include "engine/source/forum_post.hpp"
#include "engine/source/repairs.hpp"
#include "engine/source/stubs.hpp"
#include "engine/source/tokens.hpp"

namespace spillway {
namespace {

constexpr std::size_t max_message_bytes = std::size_t{16} << 10U;

/// Reads "error", "catastrophic error", "warning #177-D" and the like.
std::optional<Severity> read_severity(std::string_view text) {
    const std::string word = lower_case(trim(before(text, "#")));
    if (word == "error" || word == "fatal" || word == "fatal error" || word == "catastrophic error" ||
        word == "internal error")
        return Severity::error;
    if (word == "warning") return Severity::warning;
    if (word == "note" || word == "remark") return Severity::note;
    return std::nullopt;
}

/// "FILE(LINE): SEVERITY: MESSAGE" from the CUDA front end, or "FILE:LINE:COLUMN: SEVERITY: MESSAGE" from GCC.
std::optional<Diagnostic> read_located(std::string_view line) {
    for (auto colon = line.find(": "); colon != std::string_view::npos; colon = line.find(": ", colon + 1)) {
        const auto rest = line.substr(colon + 2);
        const auto severity = read_severity(before(rest, ": "));
        if (!severity || !rest.contains(": ")) continue;
        Diagnostic diagnostic{.severity = *severity, .message = std::string(trim(after(rest, ": ")))};
        auto place = line.substr(0, colon);
        if (const auto open = place.rfind('('); place.ends_with(')') && open != std::string_view::npos) {
            diagnostic.line = leading_integer(place.substr(open + 1));
            place = place.substr(0, open);
        }
        while (const auto number =
                   place.contains(':') ? to_integer(place.substr(place.rfind(':') + 1)) : std::nullopt) {
            diagnostic.line = number;
            place = place.substr(0, place.rfind(':'));
        }
        if (diagnostic.line) diagnostic.file = place;
        return diagnostic;
    }
    return std::nullopt;
}

/// "ptxas error   : MESSAGE", "ptxas FILE, line 25; error   : MESSAGE" or "nvcc fatal   : MESSAGE".
/// The line is one of the PTX.
std::optional<Diagnostic> read_tool_message(std::string_view line) {
    const auto head = trim(before(line, " : "));
    const std::string message(trim(after(line, " : ")));
    const auto word = head.substr(head.rfind(' ') + 1);
    auto severity = read_severity(word);
    // Of the chatter that -v adds, only the numbered notes are advice.
    if (word == "info" &&
        (message.starts_with("(C") || message.contains("Performance") || message.starts_with("Advisory")))
        severity = Severity::note;
    if (!severity || message.empty()) return std::nullopt;
    return Diagnostic{.severity = *severity, .line = leading_integer(after(head, ", line ")), .message = message};
}

/// The front end quotes the line, indented by two, over a caret. nvcc quotes it preprocessed, and a long one is
/// cut, so the caret counts only under a faithful quote.
std::optional<int> caret_column(std::string_view quote, std::string_view caret, std::string_view source_line) {
    if (trim(caret) != "^" || !quote.starts_with("  ") || caret.find('^') < 2) return std::nullopt;
    quote.remove_prefix(2);
    if (trim(quote).empty() || trim(quote) != trim(source_line)) return std::nullopt;
    const auto indent = [](std::string_view text) { return static_cast<int>(text.find_first_not_of(" \t")); };
    return std::max(1, static_cast<int>(caret.find('^')) - 1 - indent(quote) + indent(source_line));
}

/// The name of a template's instance can run to megabytes.
void shorten(std::string& message) {
    std::size_t end = max_message_bytes;
    if (message.size() <= end) return;
    while (end > 0 && (static_cast<unsigned char>(message[end]) & 0xC0U) == 0x80U) --end;  // not inside a character
    message.resize(end);
    message += fmt(" [cut at the limit of {}]", format_bytes(max_message_bytes));
}

std::optional<std::string> missing_header(const std::vector<Diagnostic>& diagnostics) {
    const auto found = std::ranges::find(diagnostics, DiagnosticKind::missing_header, &Diagnostic::kind);
    return found == diagnostics.end() ? std::nullopt : std::optional(found->subject);
}

std::string why_no_kernel(const Build& build, const Source& source) {
    if (is_ptx(source.text)) return "The file has no kernel. In PTX, a kernel is an .entry.";
    if (tokenize(source.text).empty()) return "The file is empty. Type or paste a __global__ function.";
    const auto templates = uninstantiated_templates(outline_of(source, build.options.include_folders), build);
    if (templates.empty()) return "The file has no kernel. A kernel is a function marked __global__.";
    return fmt(
        "The file has only template kernels that nothing instantiates. Choose one and give its arguments: {}<{}>.",
        templates.front().name, templates.front().template_parameters);
}

}  // namespace

std::vector<Diagnostic> parse_diagnostics(std::string_view log, const Source& source, std::string_view unit_path,
                                          std::string_view ptx) {
    const auto lines = split(log, '\n');
    const auto source_lines = split(source.text, '\n');
    std::vector<Diagnostic> diagnostics;
    for (std::size_t i = 0; i < lines.size() && diagnostics.size() <= max_diagnostics; ++i) {
        const auto line = lines[i];
        if (line.starts_with(' ')) {
            const auto text = trim(line);
            if (!diagnostics.empty() && (text.starts_with("detected during") || text.starts_with("instantiation of")))
                shorten(diagnostics.back().message +=
                        "\n" + replace_all(text, unit_path, source.path.filename().string()));
            continue;
        }
        const bool from_tool = (line.starts_with("ptxas") || line.starts_with("nvcc ")) && line.contains(" : ");
        auto diagnostic = from_tool ? read_tool_message(line) : read_located(line);
        if (!diagnostic) continue;
        if (from_tool && diagnostic->line && is_ptx(source.text)) {
            diagnostic->file = unit_path;
        } else if (from_tool && diagnostic->line) {
            const auto place = place_of(ptx, *diagnostic->line);
            diagnostic->file = place ? place->file : "";
            diagnostic->line = place.transform([](const Place& known) { return known.line; });
        }
        if (diagnostic->file == unit_path) {
            diagnostic->file = source.path;
            const auto index = static_cast<std::size_t>(diagnostic->line.value_or(0)) - 1;
            if (i + 2 < lines.size() && index < source_lines.size())
                diagnostic->column = caret_column(lines[i + 1], lines[i + 2], source_lines[index]);
        }
        // Spillway is what launches kernels here, so an unreferenced static one is no oversight.
        if (diagnostic->message.starts_with("function ") && diagnostic->message.ends_with("never referenced")) continue;
        if (diagnostic->message.contains("generate-line-info"))
            continue;  // our flag, which the user's -G makes needless
        if (diagnostic->message.contains("#pragma once") && diagnostic->message.contains("in main file")) continue;
        shorten(diagnostic->message);
        classify(*diagnostic);
        if (!std::ranges::contains(diagnostics, *diagnostic)) diagnostics.push_back(std::move(*diagnostic));
    }
    if (diagnostics.size() > max_diagnostics)
        diagnostics.back() = {.severity = Severity::note,
                              .message = fmt("Messages after the limit of {} are left out.", max_diagnostics)};
    return diagnostics;
}

std::vector<std::string> undefined_names(const std::vector<Diagnostic>& diagnostics) {
    std::vector<std::string> names;
    for (const Diagnostic& diagnostic : diagnostics)
        if (diagnostic.kind == DiagnosticKind::undefined_name && !std::ranges::contains(names, diagnostic.subject))
            names.push_back(diagnostic.subject);
    return names;
}

void add_hints(Build& build, const Source& source, const Toolchain& toolchain) {
    if (build.succeeded) {
        if (std::string warning = stubs_warning(source.text); !warning.empty())
            build.diagnostics.push_back({Severity::warning, source.path, {}, {}, std::move(warning)});
        if (build.kernels.empty())
            build.diagnostics.push_back({Severity::note, source.path, {}, {}, why_no_kernel(build, source)});
        return;
    }
    if (build.compiler == Compiler::ptxas) return;
    if (const auto header = missing_header(build.diagnostics))
        build.diagnostics.push_back(
            {.severity = Severity::note, .message = explain_missing_header(*header, source, build.options, toolchain)});
    std::vector<Diagnostic> damage;
    for (const Define& macro : build.options.defines)
        if (const std::string line = macro.value + "\n;";
            macro.value.contains("/*") && !spell(tokenize(line)).ends_with(';'))
            damage.push_back(
                {.message = fmt("The define {} opens a comment and does not close it. Each define stands alone.",
                                to_string({macro}))});
    if (const int line = first_prose_line(source.text); line > 0)
        damage.push_back({Severity::error,
                          source.path,
                          line,
                          {},
                          "This line is prose, not code. If you pasted a whole post, keep only its code."});
    for (const Repair& repair : find_repairs(source.text)) {
        const Diagnostic hint{Severity::error, source.path, repair.line, {}, repair.problem};
        if (damage.size() < max_diagnostics && !std::ranges::contains(damage, hint)) damage.push_back(hint);
    }
    if (const auto names = undefined_names(build.diagnostics); damage.empty() && !names.empty())
        build.diagnostics.push_back({Severity::note,
                                     source.path,
                                     {},
                                     {},
                                     fmt("Not defined in this file: {}. Paste the definitions, include their header, "
                                         "or give them as defines.",
                                         join(names, ", "))});
    build.diagnostics.insert(build.diagnostics.begin(), damage.begin(), damage.end());
}

bool needs_nvcc(const Build& nvrtc_build) {
    return std::ranges::any_of(nvrtc_build.diagnostics, [](const Diagnostic& diagnostic) {
        return diagnostic.severity == Severity::error && (diagnostic.kind == DiagnosticKind::missing_header ||
                                                          diagnostic.kind == DiagnosticKind::unsupported_by_nvrtc);
    });
}

}  // namespace spillway
