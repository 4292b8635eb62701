#include "engine/project/project_files.hpp"

#include <algorithm>
#include <array>
#include <set>

#include "engine/base/text.hpp"
#include "engine/binary/binary_format.hpp"
#include "engine/compile/triton.hpp"
#include "engine/job/input.hpp"
#include "engine/job/own_project.hpp"
#include "engine/project/definitions.hpp"
#include "engine/source/text_file.hpp"

namespace spillway {
namespace {

/// Triton keeps each kernel twice, and the cubin is what it runs.
bool is_tritons_ptx(const fs::path& path) {
    return is_file(fs::path(path).replace_extension(".cubin")) && triton_shared_bytes(path);
}

std::string text_in(const fs::path& path) {
    return is_file(path) ? read_text_file(path).value_or(TextFile{}).text : "";
}

bool defines_kernels(const fs::path& path) {
    const Source source{path, text_in(path)};
    KernelMacros macros;
    macros.read(source.text);
    for (const Header& header : local_headers(source, {})) macros.read(text_in(header.path));
    return !macros.kernels_in(source.text).empty();
}

bool is_launching_source(const fs::path& path) {
    const std::string text =
        lower_case(path.extension().native()).starts_with(".c") && path.extension() != ".cuh" ? text_in(path) : "";
    return text.contains("<<") && !outline_of(text).launches.empty();
}

class FileFinder {
public:
    FileFinder(const fs::path& compile_commands, const std::stop_token& stop)
        : chosen_(compile_commands), stop_(stop) {}

    Result<ProjectFiles> find(const std::vector<fs::path>& inputs) {
        const auto absolute = [](const fs::path& path) { return (fs::current_path() / path).lexically_normal(); };
        const auto add_input = [&](const fs::path& input) -> Result<> {
            switch (role_of(input)) {
                case InputRole::folder: return add_folder(absolute(input));
                case InputRole::compile_commands: return add_database(input);
                case InputRole::binary: add({absolute(input), true, true}); return {};
                case InputRole::script: return add_script(absolute(input));
                default: return add_source(absolute(file_to_open(input)), true);
            }
        };
        for (const fs::path& input : inputs) named_.insert(real_path(input));
        if (inputs.empty()) SPILLWAY_TRY(add_database(chosen_));
        for (const fs::path& input : inputs) SPILLWAY_TRY(add_input(input));
        std::set<fs::path> listed;
        if (!links_.empty())
            for (const ProjectFile& file : found_.files) listed.insert(real_path(file.path));
        for (const fs::path& link : links_)
            if (listed.insert(real_path(link)).second) SPILLWAY_TRY(add_source(link, false));
        note_kernels_in_cpp_texts();
        return std::move(found_);
    }

private:
    void add(ProjectFile file) {
        if (seen_.insert(file.path).second) found_.files.push_back(std::move(file));
    }

    /// Entries that Spillway would compile alike count once.
    void add_entry(const std::shared_ptr<const Database>& database, const CompileCommand& command,
                   const fs::path& path) {
        if (!seen_entries_.insert(&command).second) return;
        ProjectFile file{
            .path = path, .database = database, .command = &command, .built = options_of(command, database->path)};
        const auto is_same = [&](const ProjectFile& other) {
            return file.built && other.built && file.built->options == other.built->options &&
                   file.built->difference.empty() && other.built->difference.empty() &&
                   file.built->target == other.built->target && other.command != nullptr &&
                   command.compiler.program == other.command->compiler.program;
        };
        auto& files = found_.files;
        const auto others = std::ranges::find_if(files.rbegin(), files.rend(),
                                                 [&](const ProjectFile& other) { return other.path != file.path; });
        if (std::none_of(files.rbegin(), others, is_same)) files.push_back(std::move(file));
    }

    Result<> add_database(const fs::path& path) {
        SPILLWAY_LET(database, read_database(path));
        if (database->cuda_commands.empty())
            return bad_input(
                fmt("{} has no entry for a CUDA file. Configure the project with CUDA.", database->path.string()));
        for (const CompileCommand* command : database->cuda_commands) add_entry(database, *command, command->file);
        return {};
    }

    Result<> add_script(const fs::path& script) {
        const std::vector entries = triton_entries_of(script);
        if (entries.empty())
            return bad_input(fmt("{} has no CUDA source in its strings, and Triton's cache has no kernel of it. {}",
                                 script.filename().string(), capture_advice(script)));
        for (const fs::path& entry : entries) add({entry, true, true});
        return {};
    }

    /// Null if the source has none.
    [[nodiscard]] Result<std::shared_ptr<const Database>> database_for(const fs::path& source) const {
        if (chosen_ == no_database || source.extension() == ".ptx") return nullptr;
        if (!chosen_.empty()) return read_database(chosen_);
        const fs::path experiment = experiment_path(source);
        SPILLWAY_LET(path, database_of(source, is_file(experiment) ? read_experiment(experiment).value_or(Experiment{})
                                                                   : Experiment{}));
        return path.empty() ? nullptr : read_database(path);
    }

    Result<> add_source(const fs::path& path, bool is_named) {
        SPILLWAY_LET(database, database_for(path));
        if (!database) {
            add({.path = path, .is_named = is_named});
            return {};
        }
        const auto own = database->commands_for(path);
        const auto is_cuda = [](const CompileCommand& command) { return command.compiler.kind != CompilerKind::host; };
        for (const CompileCommand& command : own | std::views::filter(is_cuda)) add_entry(database, command, path);
        if (std::ranges::any_of(own, is_cuda) || (!own.empty() && !defines_kernels(path))) return {};
        if (is_named)
            add({path, false, true, database, nullptr, read_compile_commands(database->path, path)});
        else
            found_.not_judged.push_back({path,
                                         {},
                                         fmt("{} has no entry for it.", database->path.string()),
                                         fmt("Add it to the project, {}", or_exclude)});
        return {};
    }

    /// It is compiled only if the project builds it as CUDA. Otherwise some other file must compile its kernels.
    Result<> add_cpp_text(const fs::path& path, const std::vector<std::shared_ptr<const Database>>& databases) {
        for (const auto& database : databases)
            for (const CompileCommand& command : database->commands_for(path))
                if (command.compiler.kind != CompilerKind::host) return add_source(path, false);
        cpp_texts_.push_back(path);
        if (!named_.contains(real_path(path)) && is_launching_source(path))
            found_.not_judged.push_back(
                {path,
                 {},
                 "It launches kernels, and no database builds it as CUDA, so it may instantiate others.",
                 fmt("Name this file itself, {}", or_exclude)});
        return {};
    }

    void note_kernels_in_cpp_texts() {
        if (cpp_texts_.empty()) return;
        KernelMacros macros;
        std::set<fs::path> texts(cpp_texts_.begin(), cpp_texts_.end());
        for (const ProjectFile& file : found_.files)
            if (!file.is_binary) texts.insert(file.path);
        for (const fs::path& path : cpp_texts_)
            for (const Header& header : local_headers({path, text_in(path)}, {})) texts.insert(header.path);
        for (const fs::path& path : texts) macros.read(text_in(path));
        for (const fs::path& path : cpp_texts_)
            for (const KernelText& kernel : macros.kernels_in(text_in(path)))
                found_.not_judged.push_back(uncompiled_kernel(real_path(path), kernel,
                                                              "None of the sources compiles it.",
                                                              fmt("Name this file itself, {}", or_exclude)));
    }

    /// A link to a library would list it again. CMake's own folders hold copies of its targets' code.
    Result<> add_folder(const fs::path& folder) {
        if (!seen_.insert(real_path(folder)).second) return {};
        std::error_code error;
        std::set<fs::directory_entry> entries;
        for (fs::directory_iterator entry(folder, error); entry != fs::directory_iterator(); entry.increment(error))
            entries.insert(*entry);
        if (error) return bad_input(fmt("Cannot read the folder {}: {}.", folder.string(), error.message()));
        std::vector<std::shared_ptr<const Database>> databases;
        for (const fs::path& path : chosen_.empty() ? databases_above(folder) : std::vector{chosen_})
            if (const auto database = read_database(path); database && chosen_ != no_database)
                databases.push_back(*database);
        for (const fs::directory_entry& entry : entries) {
            const fs::path& path = entry.path();
            if (stop_.stop_requested()) return cancelled();
            if (path.filename().native().starts_with('.') || path.filename() == "CMakeFiles") continue;
            const std::string ending = lower_case(path.extension().native());
            if (entry.is_symlink(error)) {
                if (ending == ".cu" && is_file(path)) links_.push_back(path);
            } else if (entry.is_directory(error)) {
                SPILLWAY_TRY(add_folder(path));
            } else if (ending == ".cu" || (ending == ".ptx" && !is_tritons_ptx(path))) {
                SPILLWAY_TRY(add_source(path, false));
            } else if (is_cpp_text(path)) {
                SPILLWAY_TRY(add_cpp_text(path, databases));
            } else if (ending == ".cubin" || ending == ".fatbin" || is_binary(path)) {
                add({path, true, ending == ".cubin" || ending == ".fatbin"});
            }
            if (found_.files.size() > max_project_files)
                return bad_input(fmt("There are more than the limit of {} files. Name a smaller folder.",
                                     format_number(max_project_files)));
        }
        return {};
    }

    const fs::path& chosen_;
    const std::stop_token& stop_;
    ProjectFiles found_;
    std::set<fs::path> named_;
    std::set<fs::path> seen_;
    std::set<const CompileCommand*> seen_entries_;
    std::vector<fs::path> links_;      // to sources
    std::vector<fs::path> cpp_texts_;  // that the project does not build as CUDA
};

}  // namespace

bool is_cpp_text(const fs::path& path) {
    constexpr auto endings = std::to_array<std::string_view>(
        {".cuh", ".h", ".hpp", ".hh", ".hxx", ".inl", ".inc", ".cpp", ".cc", ".cxx", ".c"});
    return std::ranges::contains(endings, lower_case(path.extension().native()));
}

Result<ProjectFiles> find_project_files(const std::vector<fs::path>& inputs, const fs::path& compile_commands,
                                        const std::stop_token& stop) {
    return FileFinder(compile_commands, stop).find(inputs);
}

}  // namespace spillway
