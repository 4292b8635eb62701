#include "app/cli/console.hpp"

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <system_error>

#include "engine/base/text.hpp"

namespace spillway::cli {
namespace {

int first_output_error = 0;

void flush_output() {
    if ((std::fflush(stdout) != 0 || std::ferror(stdout) != 0) && first_output_error == 0)
        first_output_error = errno != 0 ? errno : EIO;
}

}  // namespace

void print(std::string_view text) {
    const std::string escaped = is_printable_ascii(text) ? "" : escape_controls(text, "\t\n");
    const std::string_view shown = escaped.empty() ? text : escaped;
    std::fwrite(shown.data(), 1, shown.size(), stdout);
    flush_output();
}

Result<> finish_printing() {
    flush_output();
    if (first_output_error == 0 || first_output_error == EPIPE) return {};
    return bad_input(fmt("Cannot write to standard output: {}.", std::generic_category().message(first_output_error)));
}

void tell(std::string_view line) {
    const std::string text = escape_controls(line, "\t\n") + "\n";
    std::fwrite(text.data(), 1, text.size(), stderr);
}

void tell(const std::vector<Diagnostic>& diagnostics) {
    for (const Diagnostic& diagnostic : diagnostics) tell(to_string(diagnostic));
}

void tell_problems(const Project& project) {
    std::set<std::string> told;
    for (const Sizing& sizing : project.files)
        for (Diagnostic diagnostic : sizing.diagnostics) {
            if (diagnostic.file.empty()) diagnostic.file = sizing.file;
            if ((!sizing.succeeded || diagnostic.severity != Severity::note) &&
                told.insert(to_string(diagnostic)).second)
                tell(to_string(diagnostic));
        }
}

void tell_not_judged(const Project& project) {
    std::set<NotJudged> told;
    for (const Sizing& sizing : project.files)
        for (const NotJudged& each : sizing.not_judged)
            if (told.insert(each).second)
                tell(to_string(Diagnostic{Severity::warning,
                                          each.file,
                                          each.line > 0 ? std::optional(each.line) : std::nullopt,
                                          {},
                                          each.text()}));
}

}  // namespace spillway::cli
