#include "engine/project/project.hpp"

#include <algorithm>
#include <set>

#include "engine/base/parallel.hpp"
#include "engine/base/text.hpp"
#include "engine/job/input.hpp"
#include "engine/job/revision.hpp"
#include "engine/project/definitions.hpp"
#include "engine/project/identity.hpp"
#include "engine/project/project_loader.hpp"
#include "engine/source/kernel_name.hpp"

namespace spillway {
namespace {

/// Keeps the kernels that match best.
void keep_matches(Project& project, const std::string& pattern) {
    std::vector<std::vector<Match>> matches(project.files.size());
    parallel_for(matches.size(), [&](std::size_t i) {
        for (const SizedKernel& kernel : project.files[i].kernels)
            matches[i].push_back(kernel.footprint.instance == pattern
                                     ? Match::exact
                                     : match_kernel(pattern, kernel.symbol, kernel.footprint.signature));
    });
    const bool has_exact =
        std::ranges::any_of(matches, [](const auto& own) { return std::ranges::contains(own, Match::exact); });
    for (std::size_t i = 0; i < matches.size(); ++i) {
        Sizing& sizing = project.files[i];
        sizing.is_whole_file = false;
        sizing.templates.clear();
        std::erase_if(sizing.not_judged, [&](const NotJudged& each) {
            return each.uncompiled && match_kernel(pattern, "", each.kernel) != Match::exact;
        });
        for (auto match = matches[i].begin(); SizedKernel& kernel : std::exchange(sizing.kernels, {})) {
            if (*match++ == (has_exact ? Match::exact : Match::partial))
                sizing.kernels.push_back(std::move(kernel));
            else
                sizing.other_kernels.push_back(std::move(kernel.footprint.signature));
        }
    }
}

/// A kernel's definition needs only one file that compiles it, and is reported only once.
void drop_compiled_definitions(Project& project) {
    const auto has_any = [](const Sizing& sizing) {
        return std::ranges::any_of(sizing.not_judged,
                                   [](const NotJudged& each) { return each.uncompiled.has_value(); });
    };
    if (std::ranges::none_of(project.files, has_any)) return;
    CompiledKernels compiled;
    for (const Sizing& sizing : project.files) compiled.add(sizing);
    std::set<std::tuple<fs::path, int, std::string>> reported;
    for (Sizing& sizing : project.files)
        std::erase_if(sizing.not_judged, [&](const NotJudged& each) {
            return each.uncompiled &&
                   (compiled.has(each) || !reported.emplace(real_path(each.file), each.line, each.kernel).second);
        });
}

/// A source's own launches no longer tell the block if another file launches the kernel too.
void doubt_shared_kernels(Project& project) {
    std::set<std::string> launched;
    for (const Sizing& sizing : project.files)
        launched.insert(sizing.launches_of_others.begin(), sizing.launches_of_others.end());
    for (Sizing& sizing : project.files)
        for (SizedKernel& kernel : sizing.kernels)
            if (kernel.is_from_own_launches && launched.contains(defined_name(kernel.footprint.signature)))
                kernel.block_is_guessed = kernel.footprint.launch_is_guessed = true;
}

std::vector<fs::path> sources_deleted_since(const ProjectRequest& request) {
    std::vector<fs::path> sources;
    for (const fs::path& input : request.inputs)
        if (!request.revision.empty() && is_folder(input))
            std::ranges::copy_if(files_deleted_since(input, request.revision), std::back_inserter(sources),
                                 [](const fs::path& file) { return file.extension() == ".cu"; });
    return sources;
}

fs::path common_folder(const std::vector<Sizing>& files) {
    fs::path root = files.front().file.parent_path();
    for (const Sizing& sizing : files)
        while (root.has_relative_path() && !sizing.file.native().starts_with((root / "").native()))
            root = root.parent_path();
    return root;
}

}  // namespace

std::size_t Project::kernel_count() const {
    std::size_t count = 0;
    for (const Sizing& sizing : files) count += sizing.kernels.size();
    return count;
}

std::size_t Project::file_count() const {
    std::set<std::string_view> paths;
    for (const Sizing& sizing : files)
        if (sizing.is_sized) paths.insert(sizing.file.native());
    return paths.size();
}

std::vector<Arch> Project::archs() const {
    std::set<Arch> all;
    for (const Sizing& sizing : files)
        if (sizing.has_arch()) all.insert(sizing.options.arch);
    return {all.begin(), all.end()};
}

std::vector<NotJudged> Project::not_judged() const {
    std::set<NotJudged> all;
    for (const Sizing& sizing : files) {
        all.insert(sizing.not_judged.begin(), sizing.not_judged.end());
        if (!sizing.succeeded)
            all.insert({sizing.file, sizing.has_arch() ? std::optional(sizing.options.arch) : std::nullopt,
                        first_error({.diagnostics = sizing.diagnostics}), fmt("Fix that, {}", or_exclude)});
    }
    return {all.begin(), all.end()};
}

bool Project::is_whole() const {
    return std::ranges::all_of(files, &Sizing::succeeded);
}

std::string Project::name_of(const Sizing& sizing) const {
    return sizing.file.native().substr((root / "").native().size());
}

Result<Project> load_project(CompilePool& pool, const ProjectRequest& request, const std::stop_token& stop,
                             const ProjectProgress& progress) {
    SPILLWAY_LET(files, find_project_files(request.inputs, request.compile_commands, stop));
    SPILLWAY_LET(project, size_files(pool, request, files.files, stop, progress));
    project.asked_archs = request.archs;
    project.is_whole_database =
        request.inputs.empty() || std::ranges::any_of(request.inputs, [](const fs::path& input) {
            return role_of(input) == InputRole::compile_commands;
        });
    for (NotJudged& each : files.not_judged) project.files.push_back(unsized(std::move(each)));
    for (const fs::path& file : sources_deleted_since(request))
        project.files.push_back(unsized({file,
                                         {},
                                         fmt("It is in {}, but is not on disk now.", request.revision),
                                         "Compare with a checkout of that revision."}));
    drop_compiled_definitions(project);
    doubt_shared_kernels(project);
    const auto is_empty = [&] {
        std::erase_if(project.files,
                      [](const Sizing& sizing) { return !sizing.is_sized && sizing.not_judged.empty(); });
        return project.kernel_count() == 0 && project.not_judged().empty();
    };
    if (is_empty())
        return bad_input(fmt("There is no kernel{} in {}. Name CUDA sources, PTX, binaries or a folder of them.",
                             request.archs.empty() ? "" : " for " + names_of(request.archs),
                             request.inputs.size() == 1 ? request.inputs.front().string() : "those files"));
    project.root = common_folder(project.files);
    if (!request.kernel.empty()) keep_matches(project, request.kernel);
    if (is_empty())
        return bad_input(fmt("No kernel matches '{}'. Write a name or part of one, with * and ?.", request.kernel));
    return std::move(project);
}

}  // namespace spillway
