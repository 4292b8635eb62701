#include "engine/project/project_files.hpp"

#include <algorithm>
#include <set>

#include "engine/base/text.hpp"
#include "engine/binary/binary_format.hpp"
#include "engine/compile/triton.hpp"
#include "engine/job/input.hpp"

namespace spillway {
namespace {

/// Triton keeps each kernel twice, and the cubin is what it runs.
bool is_tritons_ptx(const fs::path& path) {
    return is_file(fs::path(path).replace_extension(".cubin")) && triton_shared_bytes(path);
}

/// Links are not followed: a library's would list it three times. CMake's own folders hold copies of its targets' code.
Result<> add_folder(const fs::path& folder, std::vector<ProjectFile>& files, const std::stop_token& stop) {
    std::error_code error;
    std::set<fs::directory_entry> entries;
    for (fs::directory_iterator entry(folder, error); entry != fs::directory_iterator(); entry.increment(error))
        entries.insert(*entry);
    if (error) return bad_input(fmt("Cannot read the folder {}: {}.", folder.string(), error.message()));
    for (const fs::directory_entry& entry : entries) {
        const fs::path& path = entry.path();
        if (stop.stop_requested()) return cancelled();
        if (entry.is_symlink(error) || path.filename().native().starts_with('.') || path.filename() == "CMakeFiles")
            continue;
        const std::string ending = lower_case(path.extension().native());
        if (entry.is_directory(error)) {
            SPILLWAY_TRY(add_folder(path, files, stop));
        } else if (ending == ".cubin" || ending == ".fatbin" || is_binary(path)) {
            files.push_back({path, true, ending == ".cubin" || ending == ".fatbin"});
        } else if (ending == ".cu" || (ending == ".ptx" && !is_tritons_ptx(path))) {
            files.push_back({path});
        }
        if (files.size() > max_project_files)
            return bad_input(fmt("There are more than the limit of {} files. Name a smaller folder.",
                                 format_number(max_project_files)));
    }
    return {};
}

bool compiles_cuda(const CompileCommand& command) {
    return command.file.extension() == ".cu" || std::ranges::contains(command.words, "-x=cu") ||
           std::ranges::contains_subrange(command.words, std::array{"-x", "cu"});
}

ProjectFile file_of(const CompileCommand& command, const fs::path& database) {
    ProjectFile file{.path = command.file, .compile_commands = database, .built = options_of(command)};
    if (file.built && file.built->options.relocatable) file.built->options.link_commands = database;
    return file;
}

/// A file that is built in several ways counts once for each.
Result<> add_database(const fs::path& database, std::vector<ProjectFile>& files) {
    SPILLWAY_LET(commands, read_commands_near(database, {}));
    std::erase_if(commands, std::not_fn(compiles_cuda));
    if (commands.empty())
        return bad_input(fmt("{} has no entry for a CUDA file. Configure the project with CUDA.", database.string()));
    std::ranges::stable_sort(commands, {}, &CompileCommand::file);
    for (const CompileCommand& command : commands) {
        ProjectFile file = file_of(command, database);
        const auto is_same = [&](const ProjectFile& other) {
            return file.built && other.built && file.built->options == other.built->options;
        };
        const auto others = std::ranges::find_if(files.rbegin(), files.rend(),
                                                 [&](const ProjectFile& other) { return other.path != file.path; });
        if (std::none_of(files.rbegin(), others, is_same)) files.push_back(std::move(file));
    }
    return {};
}

Result<> take_options(const fs::path& database, std::vector<ProjectFile>& files) {
    SPILLWAY_LET(commands, read_commands_near(database, {}));
    std::ranges::stable_sort(commands, {}, &CompileCommand::file);
    for (ProjectFile& file : files) {
        if (file.is_binary || !file.compile_commands.empty() || file.path.extension() == ".ptx") continue;
        const auto own = std::ranges::equal_range(commands, real_path(file.path), {}, &CompileCommand::file);
        file.compile_commands = database;
        if (!own.empty())
            file.built = file_of(own.front(), database).built;
        else if (file.is_named)
            file.built = read_compile_commands(database, file.path);
        else
            file.path.clear();  // the project does not build it
    }
    std::erase_if(files, [](const ProjectFile& file) { return file.path.empty(); });
    return {};
}

}  // namespace

Result<std::vector<ProjectFile>> find_project_files(const std::vector<fs::path>& inputs,
                                                    const fs::path& compile_commands, const std::stop_token& stop) {
    const auto absolute = [](const fs::path& path) { return (fs::current_path() / path).lexically_normal(); };
    std::vector<ProjectFile> files;
    std::set<fs::path> seen;
    for (const fs::path& input : inputs) {
        const InputRole role = role_of(input);
        std::vector<ProjectFile> own;
        if (role == InputRole::folder) {
            SPILLWAY_TRY(add_folder(absolute(input), own, stop));
        } else if (role == InputRole::compile_commands) {
            SPILLWAY_TRY(add_database(absolute(input), own));
        } else {
            own.push_back({absolute(file_to_open(input)), role == InputRole::binary, true});
        }
        std::erase_if(own, [&](const ProjectFile& file) { return seen.contains(file.path); });
        for (ProjectFile& file : own) seen.insert(files.emplace_back(std::move(file)).path);
    }
    if (!compile_commands.empty())
        SPILLWAY_TRY(inputs.empty() ? add_database(absolute(compile_commands), files)
                                    : take_options(absolute(compile_commands), files));
    return files;
}

}  // namespace spillway
