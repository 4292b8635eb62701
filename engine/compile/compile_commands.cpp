#include "engine/compile/compile_commands.hpp"

#include <algorithm>

#include <nlohmann/json.hpp>

#include "engine/base/json_limits.hpp"
#include "engine/base/shell.hpp"
#include "engine/base/text.hpp"
#include "engine/source/text_file.hpp"

namespace spillway {
namespace {

using Words = std::vector<std::string>;

/// Joins each flag to a value that stands as the next word: {"-I", "x"} becomes "-I=x".
Words join_values(const Words& words) {
    constexpr auto take_a_value = std::to_array<std::string_view>({"-I",
                                                                   "-D",
                                                                   "-isystem",
                                                                   "--include-path",
                                                                   "--define-macro",
                                                                   "-std",
                                                                   "--std",
                                                                   "-rdc",
                                                                   "--relocatable-device-code",
                                                                   "-Xptxas",
                                                                   "--ptxas-options",
                                                                   "-Xcompiler",
                                                                   "--compiler-options",
                                                                   "-gencode",
                                                                   "--generate-code",
                                                                   "-arch",
                                                                   "-ccbin",
                                                                   "-x",
                                                                   "-o",
                                                                   "-MF",
                                                                   "-MT",
                                                                   "--options-file",
                                                                   "-optf",
                                                                   "-ftz",
                                                                   "--ftz",
                                                                   "-fmad",
                                                                   "--fmad",
                                                                   "-prec-div",
                                                                   "--prec-div",
                                                                   "-prec-sqrt",
                                                                   "--prec-sqrt",
                                                                   "-diag-suppress",
                                                                   "--diag-suppress"});
    Words joined;
    for (std::size_t i = 0; i < words.size(); ++i) {
        joined.push_back(words[i]);
        if (std::ranges::contains(take_a_value, words[i]) && i + 1 < words.size())
            joined.back() += "=" + words[++i];
        else if (words[i].size() > 2 && words[i][2] != '=' &&
                 (words[i].starts_with("-I") || words[i].starts_with("-D")))
            joined.back().insert(2, "=");
    }
    return joined;
}

void read_flags(const Words& words, const fs::path& folder, ProjectOptions& project, bool may_nest = true) {
    CompileOptions& options = project.options;
    for (const auto& word : join_values(words)) {
        const auto name = before(word, "=");
        const auto value = after(word, "=");
        const auto define = parse_define(value);
        if (name == "-I" || name == "-isystem" || name == "--include-path") {
            options.include_folders.push_back((folder / value).lexically_normal());
        } else if ((name == "-D" || name == "--define-macro") && define) {
            set_defines(options.defines, {*define});
        } else if (name == "-std" || name == "--std") {
            options.standard = replace_all(value, "gnu", "c");
        } else if (name == "-use_fast_math" || name == "--use_fast_math") {
            options.fast_math = true;
        } else if (name == "-rdc" || name == "--relocatable-device-code" || name == "-dc") {
            options.relocatable = value != "false";
        } else if ((name == "--options-file" || name == "-optf") && may_nest && is_file(folder / value)) {
            // CMake keeps the include folders in such a file.
            read_flags(shell_words(read_text_file(folder / value).value_or(TextFile{}).text), folder, project, false);
        } else if (check_flag(word)) {
            options.flags.push_back(word);
        } else if (word.starts_with('-') && word != "-c") {
            project.left_out.push_back(word);
        }
    }
}

/// How well an entry for `file` serves `source`; 0 for not at all.
std::size_t closeness(const fs::path& file, const fs::path& source) {
    if (file == source) return std::string::npos;
    if (source.extension() == ".cu" || file.extension() != ".cu") return 0;
    return std::distance(file.begin(), std::mismatch(file.begin(), file.end(), source.begin(), source.end()).first);
}

}  // namespace

Result<ProjectOptions> read_compile_commands(const fs::path& database, const fs::path& source) try {
    SPILLWAY_LET(file, read_text_file(database, 256U << 20U));
    if (const auto checked = check_json_limits(file.text, 16'000'000); !checked)
        return bad_input(fmt("Cannot open {}. {}", database.string(), checked.error().message));
    const auto entries = nlohmann::json::parse(file.text);
    const auto folder_of = [&](const nlohmann::json& entry) {
        return fs::absolute(database).parent_path() / entry.at("directory").get<std::string>();
    };
    std::error_code error;
    const fs::path wanted = fs::weakly_canonical(source, error);
    const nlohmann::json* best = nullptr;
    std::size_t best_closeness = 0;
    for (const auto& entry : entries) {
        const auto score =
            closeness(fs::weakly_canonical(folder_of(entry) / entry.at("file").get<std::string>(), error), wanted);
        if (score <= best_closeness) continue;
        best = &entry;
        best_closeness = score;
    }
    if (best == nullptr)
        return bad_input(fmt("{} has no entry for {}. Configure the project again, or choose its own database.",
                             database.string(), source.filename().string()));
    ProjectOptions project;
    read_flags(best->contains("arguments") ? best->at("arguments").get<Words>()
                                           : shell_words(best->at("command").get<std::string>()),
               folder_of(*best), project);
    return project;
} catch (const nlohmann::json::exception& error) {
    return bad_input(fmt("{} is not a compilation database: {}", database.string(), after(error.what(), "] ")));
}

}  // namespace spillway
