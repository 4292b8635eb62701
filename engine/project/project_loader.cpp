#include "engine/project/project_loader.hpp"

#include <algorithm>
#include <set>

#include "engine/base/parallel.hpp"
#include "engine/base/text.hpp"
#include "engine/compile/flags.hpp"
#include "engine/compile/releases.hpp"
#include "engine/job/input.hpp"
#include "engine/job/own_project.hpp"
#include "engine/project/binary_reading.hpp"
#include "engine/project/binary_sizing.hpp"
#include "engine/project/built_code.hpp"
#include "engine/project/source_sizing.hpp"
#include "engine/ptx/header.hpp"
#include "engine/worker/compile_pool.hpp"

namespace spillway {
namespace {

/// On an architecture that a project does not build for, a GPU runs the SASS of an earlier one of its generation, or
/// assembles the latest PTX that it can. False if there is neither.
bool take_code_that_runs(CompileOptions& options) {
    std::optional<Arch> sass;
    std::optional<Arch> ptx;
    for (const CodeTarget& target : built_targets(options)) {
        if (target.real == options.arch) return true;
        if (target.real.runs_on(options.arch.capability)) sass = std::max(sass, std::optional(target.real));
        if (target.ptx.suffix.empty() && target.ptx.capability <= options.arch.capability)
            ptx = std::max(ptx, std::optional(target.ptx));
    }
    if (sass)
        options.arch = *sass;
    else if (ptx)
        options.flags.push_back(gencode_flag({*ptx, options.arch}));
    return sass || ptx;
}

class ProjectLoader {
public:
    ProjectLoader(CompilePool& pool, const ProjectRequest& request, const std::stop_token& stop)
        : pool_(pool), request_(request), stop_(stop), usual_{nullptr, std::make_unique<SourceSizer>(pool)} {}

    /// Binaries and what the cache has come first, and then the compiles, which progress is counted in.
    Result<Project> load(const std::vector<ProjectFile>& files, const ProjectProgress& progress) {
        std::vector<Result<std::vector<Sizing>>> sized(files.size());
        parallel_for(files.size(), [&](std::size_t i) {
            if (!stop_.stop_requested()) sized[i] = start(files[i], i);
        });
        std::ranges::stable_sort(compiles_, {}, &Compile::file);
        std::size_t done = 0;
        parallel_for(compiles_.size(), [&](std::size_t i) {
            const auto& [file, place, job, route] = compiles_[i];
            auto made =
                stop_.stop_requested() ? cancelled() : route.toolkit->sizer->size(job, saved_for(files[file]), stop_);
            Sizing& sizing = (*sized[file])[place] = made ? std::move(*made) : broken(files[file], made.error());
            sizing.options.arch = job.options.arch;
            note_route(sizing, route);
            const std::scoped_lock lock(mutex_);
            if (progress && !stop_.stop_requested()) progress(++done, compiles_.size(), sizing);
        });
        // The project's own compiler may succeed where ours fails, for its host compiler or for the time that it takes.
        parallel_for(files.size(), [&](std::size_t i) {
            if (!sized[i] || std::ranges::all_of(*sized[i], &Sizing::succeeded) || !may_take_built_code(files[i]))
                return;
            if (auto built = read_built_code(files[i])) sized[i] = std::move(built);
        });
        if (stop_.stop_requested()) return cancelled();

        Project project{.headers = usual_.sizer->headers()};
        for (const auto& [release, toolkit] : toolkits_)
            if (toolkit.sizer) std::ranges::copy(toolkit.sizer->headers(), std::back_inserter(project.headers));
        std::map<fs::path, std::size_t> first_to_have;  // several entries are linked into one program
        for (std::size_t i = 0; i < files.size(); ++i) {
            if (!sized[i] && (files.size() == 1 || sized[i].error().kind == ErrorKind::missing))
                return std::unexpected(sized[i].error());
            if (!sized[i]) sized[i] = std::vector{broken(files[i], sized[i].error())};
            for (Sizing& sizing : *sized[i]) {
                sizing.compile_commands = files[i].compile_commands();
                if (sizing.binary.path != sizing.file || first_to_have.try_emplace(sizing.file, i).first->second == i)
                    project.files.push_back(std::move(sizing));
            }
        }
        return project;
    }

private:
    struct Toolkit {
        std::unique_ptr<CompilePool> pool;  // null for the usual one
        std::unique_ptr<SourceSizer> sizer;
    };

    /// How near Spillway's compile of an entry comes to the project's.
    struct Route {
        Toolkit* toolkit = nullptr;
        std::string difference;  // empty if it is the same
        std::string remedy;
        std::optional<Arch> compilers_arch;  // if the entry leaves that to an nvcc that takes another than ours
    };

    struct Compile {
        std::size_t file = 0;
        std::size_t place = 0;  // among its sizings
        Job job;
        Route route;
    };

    static Sizing broken(const ProjectFile& file, const Error& error) {
        return {.file = file.path,
                .diagnostics = {{.file = file.path, .message = error.message}},
                .is_binary = file.is_binary};
    }

    static void note_route(Sizing& sizing, const Route& route) {
        if (route.toolkit->pool) sizing.toolkit = route.toolkit->pool->toolchain().root;
        if (!route.difference.empty())
            sizing.not_judged.push_back({sizing.file, sizing.options.arch,
                                         route.difference + " The figures shown may differ from the project's.",
                                         route.remedy});
    }

    [[nodiscard]] std::vector<Footprint> saved_for(const ProjectFile& file) const {
        return request_.saved ? request_.saved(file.path) : std::vector<Footprint>();
    }

    Result<std::vector<Sizing>> start(const ProjectFile& file, std::size_t index) {
        if (request_.is_excluded && request_.is_excluded(file.path))
            return std::vector{unsized({file.path, {}, "It is excluded."})};
        if (file.is_binary && request_.reads_only_sources)
            return std::vector{unsized({file.path,
                                        {},
                                        "It is a binary, and only sources are read from a revision.",
                                        "Build both revisions, and compare the two binaries."})};
        if (file.is_binary) return read(file);
        SPILLWAY_TRY(file.built);
        Route route = route_of(file);
        if (route.difference.empty()) return look_up(file, index, route);

        const bool is_altered = !may_take_built_code(file);
        const auto built = is_altered ? bad_input("") : read_built_code(file);
        if (built || built.error().kind == ErrorKind::cancelled) return built;
        route.difference = trim(route.difference + " " + built.error().message);
        route.remedy = route.remedy.empty()
                           ? fmt("{}, {}", is_altered ? "Check its built object" : "Build the project", or_exclude)
                           : fmt("{}, {}, {}", route.remedy,
                                 is_altered ? "check its built object" : "build the project", or_exclude);
        if (!request_.needs_own_build) return look_up(file, index, route);
        std::vector<Sizing> sizings;
        for (const Arch& arch : own_archs(file.built->options, route))
            sizings.push_back(
                unsized({file.path,
                         file.built->target == TargetChoice::named || !request_.archs.empty() ? std::optional(arch)
                                                                                              : std::nullopt,
                         route.difference, route.remedy}));
        return sizings;
    }

    /// Not if the user has asked for another build than the project's.
    [[nodiscard]] bool may_take_built_code(const ProjectFile& file) const {
        return file.command != nullptr && !request_.cap && request_.options == CompileOptions{} && !request_.adapt &&
               !request_.reads_only_sources && (!request_.names_toolkit || request_.needs_own_build);
    }

    Route route_of(const ProjectFile& file) {
        Route route{&usual_, file.built->difference};
        if (route.difference.empty() && file.built->target == TargetChoice::open && request_.archs.empty())
            return {&usual_, "The project builds it for -arch=native or -arch=all, which name no architecture.",
                    "Give --arch"};
        const fs::path nvcc =
            file.command != nullptr && route.difference.empty() ? nvcc_of(file.command->compiler) : "";
        if (nvcc.empty()) return route;

        const std::scoped_lock lock(mutex_);
        const auto release_at = [&](const fs::path& path) {
            const auto [known, is_new] = releases_.try_emplace(path);
            if (const std::string version = is_new ? version_of_nvcc(path) : ""; !version.empty())
                known->second = release_name(version);
            return known->second;
        };
        const std::string release = release_at(nvcc);
        constexpr int capability_before_cuda_13 = 52;
        if (file.built->target == TargetChoice::compilers_own && !release.empty() && leading_integer(release) < 13)
            route.compilers_arch = Arch{capability_before_cuda_13};
        if (release.empty() && !request_.names_toolkit)
            return {&usual_, fmt("The project compiles it with {}, whose version cannot be read here.", nvcc.string()),
                    "Name its toolkit with --toolkit"};
        if (release.empty() || release == release_at(pool_.toolchain().nvcc)) return route;
        const auto [known, is_new] = toolkits_.try_emplace(release);
        const bool looks = is_new && (request_.needs_own_build || !request_.names_toolkit);
        if (const auto found = looks ? find_release(release) : std::nullopt) {
            known->second.pool = std::make_unique<CompilePool>(*found);
            known->second.sizer = std::make_unique<SourceSizer>(*known->second.pool);
        }
        if (known->second.sizer) return {&known->second, "", "", route.compilers_arch};
        return {&usual_, fmt("The project compiles it with nvcc {}, and Spillway is using another toolkit.", release),
                fmt("Pass --toolkit {}", real_path(nvcc).parent_path().parent_path().string())};
    }

    Result<std::vector<Sizing>> read_built_code(const ProjectFile& file) {
        SPILLWAY_LET(binaries, built_code_.find(*file.database, *file.command, *file.built));
        std::vector<Sizing> sizings;
        for (const fs::path& binary : binaries) {
            SPILLWAY_LET(own, size_device_code(pool_, binary, request_.archs, request_.block, stop_));
            for (Sizing& sizing : own) {
                sizing.binary.path = binary;
                if (binary == file.command->output) sizing.file = file.path;
                for (NotJudged& each : sizing.not_judged) each.file = sizing.file;
                sizings.push_back(std::move(sizing));
            }
        }
        return sizings;
    }

    [[nodiscard]] Result<std::vector<Sizing>> read(const ProjectFile& file) const {
        SPILLWAY_LET(sizings, size_device_code(pool_, file.path, request_.archs, request_.block, stop_));
        const bool is_only_input = request_.inputs.size() == 1 && is_same_file(request_.inputs.front(), file.path);
        if (is_only_input && !request_.archs.empty() && !sizings.empty() &&
            std::ranges::none_of(sizings, &Sizing::is_sized))
            return bad_input(sizings.front().not_judged.front().text());
        if (!sizings.empty() || !file.is_named || request_.inputs.size() > 1) return std::move(sizings);
        SPILLWAY_LET(binary, read_binary(pool_.toolchain(), file.path, std::nullopt, stop_));
        if (binary.has_device_code) return {};
        return bad_input(fmt("{} has no device code. Its kernels may be in a library that it loads.",
                             file.path.filename().string()));
    }

    /// Those that were asked for, each as the project builds it if it does, or else the project's.
    [[nodiscard]] std::vector<Arch> own_archs(const CompileOptions& options, const Route& route) const {
        std::set<Arch> built;
        for (const CodeTarget& target : built_targets(options))
            built.insert(route.compilers_arch.value_or(target.real));
        std::vector<Arch> archs;
        for (const Arch& asked : request_.archs) {
            const std::size_t had = archs.size();
            std::ranges::copy_if(built, std::back_inserter(archs), [&](const Arch& own) { return covers(asked, own); });
            if (archs.size() == had) archs.push_back(asked);
        }
        return archs.empty() ? std::vector(built.begin(), built.end()) : archs;
    }

    std::vector<Arch> archs_for(const Job& job, const Route& route) {
        if (request_.archs.empty() && is_ptx(job.source.text))
            return {default_arch(job.source.text, job.options, std::nullopt)};
        if (auto own = own_archs(job.options, route); !own.empty()) return own;
        std::call_once(asked_,
                       [this] { usual_archs_ = request_.usual_archs ? request_.usual_archs() : std::vector{Arch{}}; });
        return usual_archs_;
    }

    Result<std::vector<Sizing>> look_up(const ProjectFile& file, std::size_t index, const Route& route) {
        SPILLWAY_LET(input, read_input(file.path, request_.experiment));
        if (file.database && request_.needs_own_build)
            std::erase_if(input.experiment.settings,
                          [](const auto& entry) { return entry.first.starts_with("compile."); });
        CompileOptions options = file.built->options;
        add_options(options, request_.options);
        SPILLWAY_LET(own, make_job(input.source, with_database(input.experiment, {}), options, ""));
        SPILLWAY_LET(job, request_.adapt ? request_.adapt(own) : own);
        job.options.cap = request_.cap.value_or(built_cap(job.options));
        if (request_.block) job.experiment.overrides.block = Dim3{static_cast<std::uint32_t>(*request_.block)};
        std::vector<Sizing> sizings;
        const CompileOptions common = job.options;
        for (const Arch& arch : archs_for(job, route)) {
            job.options = common;
            job.options.arch = arch;
            const bool is_projects =
                file.command != nullptr && file.built->target != TargetChoice::open && request_.needs_own_build;
            if (is_projects && !route.compilers_arch && !take_code_that_runs(job.options)) {
                sizings.push_back(unsized({file.path, arch, "The project builds nothing of it that runs there.",
                                           fmt("Build it for {}, change --arch, {}", arch.name(), or_exclude)}));
                continue;
            }
            auto known = route.toolkit->sizer->find(job, saved_for(file));
            if (known) note_route(*known, route);
            const std::scoped_lock lock(mutex_);
            if (!known) compiles_.push_back({index, sizings.size(), job, route});
            sizings.push_back(std::move(known).value_or(Sizing{}));
        }
        return sizings;
    }

    CompilePool& pool_;
    const ProjectRequest& request_;
    const std::stop_token& stop_;
    Toolkit usual_;
    std::map<std::string, Toolkit> toolkits_;   // by release; with no sizer if it was not found
    std::map<fs::path, std::string> releases_;  // of each nvcc
    BuiltCode built_code_;
    std::mutex mutex_;
    std::vector<Compile> compiles_;
    std::once_flag asked_;
    std::vector<Arch> usual_archs_;
};

}  // namespace

Result<Project> size_files(CompilePool& pool, const ProjectRequest& request, const std::vector<ProjectFile>& files,
                           const std::stop_token& stop, const ProjectProgress& progress) {
    return ProjectLoader(pool, request, stop).load(files, progress);
}

}  // namespace spillway
