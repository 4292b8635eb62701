#include "engine/compile/compile_commands.hpp"

#include <algorithm>
#include <ranges>

#include <nlohmann/json.hpp>

#include "engine/base/json_limits.hpp"
#include "engine/base/text.hpp"
#include "engine/compile/flags.hpp"
#include "engine/source/text_file.hpp"
#include "engine/system/shell.hpp"

namespace spillway {
namespace {

/// What nvcc 13 builds for when it is told nothing.
constexpr int nvccs_own_capability = 75;

CompileCommand read_entry(const nlohmann::json& entry, const fs::path& database) {
    const fs::path folder = fs::absolute(database).parent_path() / entry.at("directory").get<std::string>();
    CompileCommand command{.file = real_path(folder / entry.at("file").get<std::string>()),
                           .folder = folder,
                           .words = entry.contains("arguments") ? entry.at("arguments").get<std::vector<std::string>>()
                                                                : shell_words(entry.at("command").get<std::string>())};
    if (const auto flag = std::ranges::find(command.words, "-o"); command.words.end() - flag > 1)
        command.output = (folder / *std::next(flag)).lexically_normal();
    return command;
}

const CompileCommand* command_for_header(const std::vector<CompileCommand>& commands, const fs::path& header) {
    constexpr int most_read = 200;
    auto of_cuda = commands | std::views::filter([](const auto& command) { return command.file.extension() == ".cu"; });
    for (const CompileCommand& command : of_cuda | std::views::take(most_read))
        if (read_file(command.file, max_text_bytes).value_or("").contains(header.filename().native())) return &command;
    return of_cuda.empty() ? nullptr : &of_cuda.front();
}

}  // namespace

std::vector<fs::path> databases_above(const fs::path& folder) {
    std::vector<fs::path> found;
    for (fs::path at = folder.lexically_normal(); at.has_relative_path(); at = at.parent_path())
        for (const fs::path& candidate : {at / "compile_commands.json", at / "build/compile_commands.json"})
            if (is_file(candidate)) found.push_back(candidate);
    return found;
}

std::size_t common_depth(const fs::path& a, const fs::path& b) {
    return std::distance(a.begin(), std::mismatch(a.begin(), a.end(), b.begin(), b.end()).first);
}

Result<std::vector<CompileCommand>> read_commands_near(const fs::path& database, const fs::path& source) try {
    SPILLWAY_LET(file, read_text_file(database, 256U << 20U));
    if (const auto checked = check_json_limits(file.text, 16'000'000); !checked)
        return bad_input(fmt("Cannot open {}. {}", database.string(), checked.error().message));
    std::vector<CompileCommand> commands;
    for (const auto& entry : nlohmann::json::parse(file.text)) commands.push_back(read_entry(entry, database));
    std::ranges::stable_sort(commands, std::greater(), [wanted = real_path(source)](const CompileCommand& command) {
        return common_depth(command.file, wanted);
    });
    return commands;
} catch (const nlohmann::json::exception& error) {
    return bad_input(fmt("{} is not a compilation database: {}", database.string(), after(error.what(), "] ")));
}

Result<ProjectOptions> options_of(const CompileCommand& command) {
    if (command.words.size() < 2) return bad_input("Its command has no arguments. Configure the project again.");
    SPILLWAY_LET(read, read_nvcc_arguments(command.words, command.folder));
    ProjectOptions project{.options = std::move(read.options), .option_files = std::move(read.option_files)};
    if (!read.unsupported.empty())
        project.warning = "Left out, so the figures may differ from the project's: " + join(read.unsupported, " ");
    if (!read.left_out.empty())
        project.notes.push_back("Left out, as they do not change device code: " + join(read.left_out, " "));
    if (built_targets(project.options).empty()) {
        const Arch arch = read.names_target ? Arch{} : Arch{nvccs_own_capability};
        project.options.flags.push_back(gencode_flag({arch, arch}));
        if (!read.names_target)
            project.notes.push_back(fmt("The project names no architecture, and nvcc 13 takes {}.", arch.name()));
    }
    return project;
}

Result<ProjectOptions> read_compile_commands(const fs::path& database, const fs::path& source) {
    SPILLWAY_LET(commands, read_commands_near(database, source));
    const auto entries = std::ranges::count(commands, real_path(source), &CompileCommand::file);
    const CompileCommand* command = entries > 0                   ? &commands.front()
                                    : source.extension() == ".cu" ? nullptr
                                                                  : command_for_header(commands, source);
    if (command == nullptr)
        return bad_input(fmt("{} has no entry for {}. Configure the project again, or choose its own database.",
                             database.string(), source.filename().string()));
    auto project = options_of(*command);
    if (!project)
        return bad_input(fmt("In the entry for {} in {}: {}", command->file.filename().string(), database.string(),
                             project.error().message));
    if (project->options.relocatable) project->options.link_commands = fs::absolute(database).lexically_normal();
    if (entries == 0) project->notes.push_back(fmt("The options are those of {}.", command->file.string()));
    if (entries > 1)
        project->notes.push_back(fmt("The project builds this file {} times; the options are the first's.", entries));
    return project;
}

}  // namespace spillway
