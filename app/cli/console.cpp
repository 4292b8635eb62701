#include "app/cli/console.hpp"

#include <algorithm>
#include <cstdio>

#include "engine/base/text.hpp"

namespace spillway::cli {

void print(std::string_view text) {
    std::fwrite(text.data(), 1, text.size(), stdout);
    std::fflush(stdout);
}

void tell(std::string_view line) {
    const std::string text = fmt("{}\n", line);
    std::fwrite(text.data(), 1, text.size(), stderr);
}

void tell(const std::vector<Diagnostic>& diagnostics) {
    for (const Diagnostic& diagnostic : diagnostics) tell(to_string(diagnostic));
}

std::string table(const std::vector<Row>& rows, std::string_view alignment) {
    constexpr std::size_t widest = 60;  // one long name must not push every row apart
    std::vector<std::size_t> widths(alignment.size());
    for (const Row& row : rows)
        for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::min(widest, std::max(widths[i], row[i].size()));
    std::string text;
    for (const Row& row : rows) {
        for (std::size_t i = 0; i < row.size(); ++i) {
            if (widths[i] == 0) continue;
            const std::string padding(widths[i] - std::min(widths[i], row[i].size()), ' ');
            text += (alignment[i] == 'r' ? padding + row[i] : row[i] + padding) + "  ";
        }
        text.erase(text.find_last_not_of(' ') + 1).append("\n");
    }
    return text;
}

}  // namespace spillway::cli
