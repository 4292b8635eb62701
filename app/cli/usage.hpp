#pragma once

#include <string>
#include <vector>

namespace spillway::cli {

// The command line's definition as plain values. The manual page and shell completion are made from it.

/// An option, or a positional argument.
struct Parameter {
    std::vector<std::string> names;  // "-o", "--output"; none if it is positional
    std::string value;               // "FILE", "N"; empty for a flag
    std::vector<std::string> choices;
    std::string help;
    std::string group;  // empty for the usual one
    bool is_required = false;
    bool repeats = false;
    bool operator==(const Parameter&) const = default;
};

struct Usage {
    std::string name;
    std::string help;
    std::vector<Parameter> positionals;
    std::vector<Parameter> options;
    std::vector<Usage> subcommands;
};

[[nodiscard]] Usage program_usage();

/// Fills in @VERSION@, @SYNOPSIS@ and @OPTIONS@, in roff.
[[nodiscard]] std::string manual_page(const Usage& program, std::string_view pattern);

/// What may stand for the last of `words`, which follow the program's name. The first line is "files", "folders" or
/// "words", and each further one is a word, a tab and its help. A value's placeholder decides: FOLDER is a folder, and
/// one with FILE or RESULTS in it a file.
[[nodiscard]] std::string completions(const Usage& program, std::vector<std::string> words);

}  // namespace spillway::cli
