#include "engine/project/project.hpp"

#include <algorithm>
#include <set>

#include "engine/base/parallel.hpp"
#include "engine/base/text.hpp"
#include "engine/compile/flags.hpp"
#include "engine/job/input.hpp"
#include "engine/project/binary_sizing.hpp"
#include "engine/project/project_files.hpp"
#include "engine/project/source_sizing.hpp"
#include "engine/ptx/header.hpp"
#include "engine/source/kernel_name.hpp"
#include "engine/worker/compile_pool.hpp"

namespace spillway {
namespace {

/// Keeps the kernels that match best.
void keep_matches(Project& project, const std::string& pattern) {
    std::vector<std::vector<Match>> matches(project.files.size());
    parallel_for(matches.size(), [&](std::size_t i) {
        for (const SizedKernel& kernel : project.files[i].kernels)
            matches[i].push_back(match_kernel(pattern, kernel.symbol, kernel.footprint.signature));
    });
    const bool has_exact =
        std::ranges::any_of(matches, [](const auto& own) { return std::ranges::contains(own, Match::exact); });
    for (std::size_t i = 0; i < matches.size(); ++i) {
        Sizing& sizing = project.files[i];
        sizing.is_whole_file = false;
        sizing.templates.clear();
        for (auto match = matches[i].begin(); SizedKernel& kernel : std::exchange(sizing.kernels, {})) {
            if (*match++ == (has_exact ? Match::exact : Match::partial))
                sizing.kernels.push_back(std::move(kernel));
            else
                sizing.other_kernels.push_back(std::move(kernel.footprint.signature));
        }
    }
}

class ProjectLoader {
public:
    ProjectLoader(CompilePool& pool, const ProjectRequest& request, const std::stop_token& stop)
        : pool_(pool), request_(request), stop_(stop), sizer_(pool) {}

    /// Binaries and what the cache has come first, and then the compiles, which progress is counted in.
    Result<Project> load(const std::vector<ProjectFile>& files, const ProjectProgress& progress) {
        std::vector<Result<std::vector<Sizing>>> sized(files.size());
        parallel_for(files.size(), [&](std::size_t i) {
            if (!stop_.stop_requested()) sized[i] = files[i].is_binary ? read(files[i]) : look_up(files[i], i);
        });
        std::ranges::stable_sort(compiles_, {}, &Compile::file);
        std::size_t done = 0;
        parallel_for(compiles_.size(), [&](std::size_t i) {
            const auto& [file, place, job] = compiles_[i];
            auto made = stop_.stop_requested() ? cancelled() : sizer_.size(job, saved_for(files[file]), stop_);
            Sizing& sizing = (*sized[file])[place] = made ? std::move(*made) : broken(files[file], made.error());
            sizing.options.arch = job.options.arch;
            const std::scoped_lock lock(mutex_);
            if (progress && !stop_.stop_requested()) progress(++done, compiles_.size(), sizing);
        });
        if (stop_.stop_requested()) return cancelled();

        Project project;
        for (std::size_t i = 0; i < files.size(); ++i) {
            if (!sized[i] && (files.size() == 1 || sized[i].error().kind == ErrorKind::missing))
                return std::unexpected(sized[i].error());
            if (!sized[i]) sized[i] = std::vector{broken(files[i], sized[i].error())};
            for (Sizing& sizing : *sized[i]) {
                sizing.compile_commands = files[i].compile_commands;
                if (files[i].built && !files[i].built->warning.empty())
                    sizing.diagnostics.push_back({Severity::warning, sizing.file, {}, {}, files[i].built->warning});
                project.files.push_back(std::move(sizing));
            }
        }
        return project;
    }

private:
    struct Compile {
        std::size_t file = 0;
        std::size_t place = 0;  // among its sizings
        Job job;
    };

    static Sizing broken(const ProjectFile& file, const Error& error) {
        return {.file = file.path,
                .diagnostics = {{.file = file.path, .message = error.message}},
                .is_binary = file.is_binary};
    }

    [[nodiscard]] std::vector<Footprint> saved_for(const ProjectFile& file) const {
        return request_.saved ? request_.saved(file.path) : std::vector<Footprint>();
    }

    [[nodiscard]] Result<std::vector<Sizing>> read(const ProjectFile& file) const {
        const auto& wanted = request_.archs;
        const bool has_one = !wanted.empty() && std::ranges::all_of(wanted, [&](const Arch& arch) {
            return arch.capability == wanted.front().capability;
        });
        const auto capability = has_one ? std::optional(wanted.front().capability) : std::nullopt;
        SPILLWAY_LET(binary, read_binary(pool_.toolchain(), file.path, capability, stop_));
        std::erase_if(binary.archs, [&](const BinaryArch& code) {
            return !wanted.empty() &&
                   std::ranges::none_of(wanted, [&](const Arch& arch) { return covers(arch, code.arch); });
        });
        if (binary.archs.empty() && file.is_named && (request_.inputs.size() == 1 || wanted.empty()))
            SPILLWAY_TRY(explain_empty(file));
        std::vector<Sizing> sizings(binary.archs.size());
        std::ranges::transform(binary.archs, sizings.begin(), [&](const BinaryArch& code) {
            return size_binary(file.path, binary, code, request_.block);
        });
        return sizings;
    }

    [[nodiscard]] Result<> explain_empty(const ProjectFile& file) const {
        SPILLWAY_LET(binary, read_binary(pool_.toolchain(), file.path, std::nullopt, stop_));
        const std::string name = file.path.filename();
        std::vector<Arch> own(binary.archs.size());
        std::ranges::transform(binary.archs, own.begin(), &BinaryArch::arch);
        if (!binary.has_device_code)
            return bad_input(fmt("{} has no device code. Its kernels may be in a library that it loads.", name));
        if (own.empty())
            return bad_input(
                fmt("{} has no SASS for any kernel. If it was built for a virtual architecture, "
                    "'cuobjdump -xptx all' extracts its PTX, which Spillway opens.",
                    name));
        if (!is_same_file(request_.inputs.front(), file.path)) return {};  // one of a folder's many
        return bad_input(
            fmt("{} has no kernel for {}. It has code for {}.", name, names_of(request_.archs), names_of(own)));
    }

    std::vector<Arch> archs_for(const Job& job) {
        if (!request_.archs.empty()) return request_.archs;
        if (is_ptx(job.source.text)) return {default_arch(job.source.text, job.options, std::nullopt)};
        std::set<Arch> built;
        for (const CodeTarget& target : built_targets(job.options)) built.insert(target.real);
        if (!built.empty()) return {built.begin(), built.end()};
        std::call_once(asked_,
                       [this] { usual_archs_ = request_.usual_archs ? request_.usual_archs() : std::vector{Arch{}}; });
        return usual_archs_;
    }

    Result<std::vector<Sizing>> look_up(const ProjectFile& file, std::size_t index) {
        SPILLWAY_TRY(file.built);
        SPILLWAY_LET(input, read_input(file.path));
        CompileOptions options = file.built->options;
        add_options(options, request_.options);
        SPILLWAY_LET(job, make_job(input.source, input.experiment, options, ""));
        job.options.cap = request_.cap.value_or(built_cap(job.options));
        if (request_.block) job.experiment.overrides.block = Dim3{static_cast<std::uint32_t>(*request_.block)};
        std::vector<Sizing> sizings;
        for (const Arch& arch : archs_for(job)) {
            job.options.arch = arch;
            auto known = sizer_.find(job, saved_for(file));
            const std::scoped_lock lock(mutex_);
            if (!known) compiles_.push_back({index, sizings.size(), job});
            sizings.push_back(std::move(known).value_or(Sizing{}));
        }
        return sizings;
    }

    CompilePool& pool_;
    const ProjectRequest& request_;
    const std::stop_token& stop_;
    SourceSizer sizer_;
    std::mutex mutex_;
    std::vector<Compile> compiles_;
    std::once_flag asked_;
    std::vector<Arch> usual_archs_;
};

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
    for (const Sizing& sizing : files) paths.insert(sizing.file.native());
    return paths.size();
}

std::vector<Arch> Project::archs() const {
    std::set<Arch> all;
    for (const Sizing& sizing : files)
        if (sizing.succeeded || sizing.compiler) all.insert(sizing.options.arch);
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
    SPILLWAY_LET(project, ProjectLoader(pool, request, stop).load(files, progress));
    if (project.kernel_count() == 0 && project.is_whole())
        return bad_input(fmt("There is no kernel{} in {}. Name CUDA sources, PTX, binaries or a folder of them.",
                             request.archs.empty() ? "" : " for " + names_of(request.archs),
                             request.inputs.size() == 1 ? request.inputs.front().string() : "those files"));
    project.root = common_folder(project.files);
    if (!request.kernel.empty()) keep_matches(project, request.kernel);
    if (project.kernel_count() == 0 && project.is_whole())
        return bad_input(fmt("No kernel matches '{}'. Write a name or part of one, with * and ?.", request.kernel));
    return std::move(project);
}

}  // namespace spillway
