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
    const std::string shown = escape_controls(text, "\t\n");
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

std::string table(const std::vector<Row>& rows, std::string_view alignment) {
    constexpr std::size_t widest = 60;                                  // one long name must not push every row apart
    const auto width_of = [](const std::string& cell) -> std::size_t {  // in characters of UTF-8
        return std::ranges::count_if(cell, [](unsigned char byte) { return (byte & 0xC0U) != 0x80U; });
    };
    std::vector<std::size_t> widths(alignment.size());
    for (const Row& row : rows)
        for (std::size_t i = 0; i < row.size(); ++i)
            widths[i] = std::min(widest, std::max(widths[i], width_of(row[i])));
    std::string text;
    for (const Row& row : rows) {
        for (std::size_t i = 0; i < row.size(); ++i) {
            if (widths[i] == 0) continue;
            const std::string padding(widths[i] - std::min(widths[i], width_of(row[i])), ' ');
            text += (alignment[i] == 'r' ? padding + row[i] : row[i] + padding) + "  ";
        }
        text.erase(text.find_last_not_of(' ') + 1).append("\n");
    }
    return text;
}

}  // namespace spillway::cli
