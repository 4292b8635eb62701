#include "engine/project/built_code.hpp"

#include <algorithm>

#include "engine/base/text.hpp"
#include "engine/binary/fatbins.hpp"
#include "engine/source/outline.hpp"
#include "engine/source/text_file.hpp"
#include "engine/system/mapped_file.hpp"
#include "engine/system/shell.hpp"

namespace spillway {
namespace {

/// Ninja deletes the compiler's list of headers once it has read it, so the source's own includes are followed too.
std::vector<fs::path> prerequisites_of(const CompileCommand& command, const ProjectOptions& project) {
    const CompileOptions& options = project.options;
    std::vector<fs::path> paths = project.option_files;
    paths.push_back(command.file);
    std::string text = read_text_file(command.file).value_or(TextFile{}).text;
    for (const std::string& header : options.pre_includes) text += fmt("\n#include \"{}\"\n", header);
    std::vector<fs::path> folders = options.include_folders;
    folders.insert(folders.end(), options.system_folders.begin(), options.system_folders.end());
    for (const Header& header : local_headers({command.file, text}, folders)) paths.push_back(header.path);
    const auto flag = std::ranges::find(command.words, "-MF");
    const fs::path list = command.words.end() - flag > 1 ? command.folder / *std::next(flag)
                                                         : fs::path(command.output).replace_extension(".d");
    for (const std::string& word : shell_words(replace_all(read_file(list).value_or(""), "\\\n", " ")))
        if (!word.ends_with(':') && word != ":" && is_file(command.folder / word) &&
            !is_same_file(command.folder / word, command.output))
            paths.push_back(command.folder / word);
    return paths;
}

Result<> check_up_to_date(const fs::path& built, const std::vector<fs::path>& prerequisites) {
    std::error_code error;
    const auto made = fs::last_write_time(built, error);
    for (const fs::path& path : prerequisites)
        if (!is_file(path) || fs::last_write_time(path, error) > made)
            return bad_input(fmt("{} is older than {}.", built.filename().string(), path.filename().string()));
    return {};
}

std::vector<std::string> modules_in(const fs::path& path) {
    const auto file = MappedFile::open(path);
    const auto ids = module_ids(file ? file->bytes() : "");
    return {ids.begin(), ids.end()};
}

bool is_relocatable_object(const fs::path& path) {
    const auto file = MappedFile::open(path);
    return file && std::ranges::any_of(find_device_code(file->bytes()).fatbins, &Fatbin::is_relocatable);
}

/// nvcc puts the source's name in a module's, after its length.
std::string module_name_of(const fs::path& source) {
    std::string name = source.filename();
    std::ranges::replace_if(name, std::not_fn(is_identifier_char), '_');
    return fmt("_{}_{}_", name.size(), name);
}

}  // namespace

const std::vector<BuiltCode::Linked>& BuiltCode::linked_under(const fs::path& folder) {
    const std::scoped_lock lock(mutex_);
    const auto [known, is_new] = linked_.try_emplace(folder);
    if (!is_new) return known->second;
    std::error_code error;
    for (fs::recursive_directory_iterator entry(folder, fs::directory_options::skip_permission_denied, error);
         entry != fs::recursive_directory_iterator(); entry.increment(error)) {
        const fs::path& path = entry->path();
        if (path.filename().native().starts_with('.') || path.filename() == "CMakeFiles")
            entry.disable_recursion_pending();
        if (entry->is_symlink(error) || !entry->is_regular_file(error)) continue;
        if (auto modules = modules_in(path);
            !modules.empty() && path.extension() != ".o" && !is_relocatable_object(path))
            known->second.push_back({path, std::move(modules)});
    }
    std::ranges::sort(known->second, {}, &Linked::path);
    return known->second;
}

Result<std::vector<fs::path>> BuiltCode::find(const Database& database, const CompileCommand& command,
                                              const ProjectOptions& project) {
    const bool has_object = is_file(command.output);
    std::vector<fs::path> prerequisites = prerequisites_of(command, project);
    if (has_object) SPILLWAY_TRY(check_up_to_date(command.output, prerequisites));
    if (!project.is_link_optimized && !project.options.relocatable && !is_relocatable_object(command.output)) {
        if (!has_object) return bad_input(fmt("Its object, {}, is not built.", command.output.filename().string()));
        return std::vector{command.output};
    }

    // With no object, only a name that no other entry has tells which programs the file is in.
    const std::vector<std::string> own = modules_in(command.output);
    const std::string name = module_name_of(command.file);
    const auto has_name = [&](const CompileCommand* each) { return each->file.filename() == command.file.filename(); };
    const bool is_unique = own.empty() && std::ranges::count_if(database.cuda_commands, has_name) == 1;
    const auto is_own = [&](const std::string& module) {
        return std::ranges::contains(own, module) || (is_unique && module.contains(name));
    };
    if (has_object) prerequisites = {command.output};
    std::vector<fs::path> programs;
    for (const Linked& linked : linked_under(database.path.parent_path()))
        if (std::ranges::any_of(linked.modules, is_own)) {
            SPILLWAY_TRY(check_up_to_date(linked.path, prerequisites));
            programs.push_back(linked.path);
        }
    if (programs.empty())
        return bad_input(
            fmt("No program or shared library that it is linked into is in {}.", database.path.parent_path().string()));
    return programs;
}

}  // namespace spillway
