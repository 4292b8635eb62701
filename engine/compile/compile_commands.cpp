#include "engine/compile/compile_commands.hpp"

#include <algorithm>
#include <map>
#include <mutex>
#include <ranges>

#include <nlohmann/json.hpp>

#include "engine/base/json_limits.hpp"
#include "engine/base/text.hpp"
#include "engine/compile/dependencies.hpp"
#include "engine/compile/flags.hpp"
#include "engine/source/text_file.hpp"
#include "engine/system/process.hpp"
#include "engine/system/shell.hpp"

namespace spillway {
namespace {

/// What nvcc 13 builds for when it is told nothing.
constexpr int nvccs_own_capability = 75;

fs::path output_in(const nlohmann::json& entry, const CompileCommand& command) {
    const auto& words = command.words;
    for (std::size_t i = 1; i < words.size(); ++i) {
        if ((words[i] == "-o" || words[i] == "--output-file") && i + 1 < words.size()) return words[i + 1];
        if (words[i].starts_with("-o=") || words[i].starts_with("--output-file=")) return after(words[i], "=");
    }
    return entry.value("output", command.file.stem().string() + ".o");
}

CompileCommand read_entry(const nlohmann::json& entry, const fs::path& database) {
    const fs::path folder = database.parent_path() / entry.at("directory").get<std::string>();
    CompileCommand command{.file = real_path(folder / entry.at("file").get<std::string>()),
                           .folder = folder,
                           .words = entry.contains("arguments") ? entry.at("arguments").get<std::vector<std::string>>()
                                                                : shell_words(entry.at("command").get<std::string>())};
    command.output = (folder / output_in(entry, command)).lexically_normal();
    command.compiler = compiler_of(command.words, folder, command.file, command.output);
    return command;
}

/// Ninja's own tool prints the commands, and runs none of them.
Result<TextFile> ninjas_database(const fs::path& path) {
    if (!find_on_path("ninja"))
        return fail(ErrorKind::missing, fmt("Reading {} takes ninja, which is not on the PATH.", path.string()));
    SPILLWAY_LET(
        listed,
        run({{"ninja", "-f", "./" + path.filename().string(), "-t", "compdb", "-x"}, path.parent_path(), "/dev/null"},
            Seconds(60)));
    if (listed.status != 0)
        return bad_input(fmt("Ninja cannot read {}. Run 'ninja -t compdb' in its folder to see why.", path.string()));
    return TextFile{std::move(listed.output)};
}

/// Ninja also lists the steps that link, copy and generate.
bool compiles_a_source(const nlohmann::json& entry) {
    const std::string ending = lower_case(fs::path(entry.at("file").get<std::string>()).extension().native());
    return (ending == ".cu" || ending == ".cpp" || ending == ".cc" || ending == ".cxx" || ending == ".c") &&
           entry.value("command", "").contains(" -o");
}

Result<std::shared_ptr<const Database>> parse_database(const fs::path& path) try {
    SPILLWAY_LET(file, is_ninja_file(path) ? ninjas_database(path) : read_text_file(path, 256U << 20U));
    if (const auto checked = check_json_limits(file.text, 16'000'000); !checked)
        return bad_input(fmt("Cannot open {}. {}", path.string(), checked.error().message));
    auto database = std::make_shared<Database>(path);
    for (const auto& entry : nlohmann::json::parse(file.text))
        if (!is_ninja_file(path) || compiles_a_source(entry)) database->commands.push_back(read_entry(entry, path));
    std::ranges::stable_sort(database->commands, {}, &CompileCommand::file);
    for (const CompileCommand& command : database->commands)
        if (command.compiler.kind != CompilerKind::host) database->cuda_commands.push_back(&command);
    return database;
} catch (const nlohmann::json::exception& error) {
    return bad_input(fmt("{} is not a compilation database: {}", path.string(), after(error.what(), "] ")));
}

std::string difference_of(const CompileCommand& command, const NvccArguments& read) {
    const CompilerKind kind = command.compiler.kind;
    if (kind == CompilerKind::other)
        return fmt("The project compiles it with {}, not nvcc.", command.compiler.program.filename().string());
    if (read.is_link_optimized) return "The project optimizes it at link time (device LTO).";
    if (!read.unsupported.empty())
        return fmt("The project compiles it with {}, which Spillway cannot pass on.", join(read.unsupported, " "));
    if (kind == CompilerKind::nvcc_wrapper && read.target == TargetChoice::compilers_own)
        return "The project leaves its architecture to a wrapper of nvcc.";
    return {};
}

}  // namespace

std::span<const CompileCommand> Database::commands_for(const fs::path& source) const {
    return std::ranges::equal_range(commands, real_path(source), {}, &CompileCommand::file);
}

std::vector<const CompileCommand*> Database::cuda_commands_near(const fs::path& source) const {
    const fs::path wanted = real_path(source);
    std::multimap<std::size_t, const CompileCommand*, std::greater<>> by_depth;
    for (const CompileCommand* command : cuda_commands) by_depth.emplace(common_depth(command->file, wanted), command);
    const auto sorted = std::views::values(by_depth);
    return {sorted.begin(), sorted.end()};
}

const CompileCommand* Database::command_for_header(const fs::path& header) const {
    constexpr int most_read = 200;
    for (const auto near = cuda_commands_near(header);
         const CompileCommand* command : near | std::views::take(most_read))
        if (read_file(command->file, max_text_bytes).value_or("").contains(header.filename().native())) return command;
    return nullptr;
}

Result<std::shared_ptr<const Database>> read_database(const fs::path& path) {
    constexpr std::size_t most_kept = 4;
    static std::mutex mutex;
    static std::map<fs::path, std::pair<Dependency, std::shared_ptr<const Database>>> kept;
    const fs::path whole = fs::absolute(path).lexically_normal();
    const std::scoped_lock lock(mutex);
    if (const auto known = kept.find(whole); known != kept.end() && is_unchanged(known->second.first))
        return known->second.second;
    Dependency state = dependency_on(whole);
    SPILLWAY_LET(database, parse_database(whole));
    if (kept.size() >= most_kept) kept.clear();
    kept[whole] = {std::move(state), database};
    return database;
}

bool is_ninja_file(const fs::path& path) {
    return path.extension() == ".ninja";
}

std::vector<fs::path> databases_above(const fs::path& folder) {
    std::vector<fs::path> found;
    for (fs::path at = folder.lexically_normal(); at.has_relative_path(); at = at.parent_path())
        for (const fs::path& candidate : {at / "compile_commands.json", at / "build/compile_commands.json"})
            if (is_file(candidate)) found.push_back(candidate);
    return found;
}

Result<fs::path> find_database(const fs::path& source) {
    if (source.extension() == ".ptx") return {};
    for (const fs::path& path : databases_above(source.parent_path())) {
        const auto database = read_database(path);
        if (!database)
            return bad_input(
                fmt("{} Repair it, or do without it: pass --compile-commands none, or set "
                    "compile.project = \"none\" in the experiment file.",
                    database.error().message));
        if (!(*database)->commands_for(source).empty() ||
            (source.extension() != ".cu" && (*database)->command_for_header(source) != nullptr))
            return path;
    }
    return {};
}

std::size_t common_depth(const fs::path& a, const fs::path& b) {
    return std::distance(a.begin(), std::mismatch(a.begin(), a.end(), b.begin(), b.end()).first);
}

std::string ProjectOptions::warning() const {
    return difference.empty() ? "" : difference + " So these figures may differ from the project's.";
}

Result<ProjectOptions> options_of(const CompileCommand& command, const fs::path& database) {
    if (command.words.size() < 2) return bad_input("Its command has no arguments. Configure the project again.");
    SPILLWAY_LET(read, read_nvcc_arguments(command.words, command.folder));
    ProjectOptions project{.options = read.options,
                           .difference = difference_of(command, read),
                           .option_files = read.option_files,
                           .target = read.target,
                           .is_link_optimized = read.is_link_optimized};
    if (!read.left_out.empty())
        project.notes.push_back("Left out, as they do not change device code: " + join(read.left_out, " "));
    if (built_targets(project.options).empty()) {
        const bool is_nvccs = read.target == TargetChoice::compilers_own;
        const Arch arch = is_nvccs ? Arch{nvccs_own_capability} : Arch{};
        project.options.flags.push_back(gencode_flag({arch, arch}));
        if (is_nvccs)
            project.notes.push_back(fmt("The project names no architecture, and nvcc 13 takes {}.", arch.name()));
    }
    if (project.options.relocatable) project.options.link_commands = database;
    return project;
}

Result<ProjectOptions> read_compile_commands(const fs::path& database, const fs::path& source) {
    SPILLWAY_LET(read, read_database(database));
    const auto own = read->commands_for(source);
    const CompileCommand* command = own.empty() ? nullptr : &own.front();
    if (command == nullptr && source.extension() != ".cu" && !read->cuda_commands.empty()) {
        command = read->command_for_header(source);
        if (command == nullptr) command = read->cuda_commands_near(source).front();
    }
    if (command == nullptr)
        return bad_input(fmt("{} has no entry for {}. Configure the project again, or choose its own database.",
                             database.string(), source.filename().string()));
    auto project = options_of(*command, read->path);
    if (!project)
        return bad_input(fmt("In the entry for {} in {}: {}", command->file.filename().string(), database.string(),
                             project.error().message));
    if (own.empty()) project->notes.push_back(fmt("The options are those of {}.", command->file.string()));
    if (own.size() > 1)
        project->notes.push_back(
            fmt("The project builds this file {} times; the options are the first's.", own.size()));
    return project;
}

}  // namespace spillway
