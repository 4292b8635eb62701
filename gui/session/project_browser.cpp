#include "gui/session/project_browser.hpp"

#include <algorithm>

#include "engine/base/background_free.hpp"
#include "engine/base/text.hpp"
#include "engine/job/own_project.hpp"
#include "engine/report/project_tables.hpp"

namespace spillway::gui {
namespace {

KernelRows rows_of(const std::shared_ptr<const Project>& project, const Arrangement& arrangement) {
    KernelFilter wider = arrangement.filter;
    wider.registers_and_occupancy.reset();
    auto kernels = kernels_of(*project, wider);
    KernelRows rows{.project = project, .spots = spots_of(kernels)};
    if (arrangement.filter.registers_and_occupancy) kernels = kernels_of(*project, arrangement.filter);
    sort_kernels(kernels, arrangement.order, arrangement.is_reversed);
    if (arrangement.is_grouped)
        rows.groups = group_kernels(kernels);
    else
        for (const ProjectKernel& kernel : kernels) rows.groups.push_back({.kernels = {kernel}});
    const bool shows_all = kernels.size() == project->kernel_count();
    rows.summary = fmt("{}{}. {}", shows_all ? "" : format_number(static_cast<double>(kernels.size())) + " of ",
                       describe_size(*project), kernels.empty() ? "" : describe_spills(kernels));
    rows.notes = join(notes_on(*project), " ");
    return rows;
}

std::string files_left_out(const Project& project) {
    constexpr std::size_t most = 3;
    std::vector<std::string> lines;
    for (const NotJudged& each : project.not_judged())
        if (const auto line = fmt("{} has no reliable figures. {}",
                                  each.kernel.empty() ? each.file.filename().string() : each.kernel, each.reason);
            lines.empty() || line != lines.back())
            lines.push_back(line);
    if (const std::size_t count = lines.size(); count > most) {
        lines.resize(most);
        lines.push_back(fmt("And {} more. 'spillway inspect' lists them all.", count - most));
    }
    return join(lines, "\n");
}

}  // namespace

ProjectBrowser::ProjectBrowser(OpenFiles& files, fs::path path) : files_(files), path_(std::move(path)) {
    // The selected kernel would otherwise seem to be the one that the editor shows.
    const auto follow_editor = [this] {
        if (selected_.file != nullptr && !is_same_file(selected_.file->file, files_.current().document.path()))
            select({});
    };
    connect(&files, &OpenFiles::current_changed, this, follow_editor, Qt::QueuedConnection);
}

void ProjectBrowser::load() {
    const auto& pool = files_.tools().pool();
    if (!pool) return accept(std::unexpected(pool.error()));
    progress_ = fmt("Reading {}\u2026", path_.filename().string());
    emit state_changed();
    const ProjectRequest request{
        .inputs = {path_}, .usual_archs = [arch = files_.current().live.choices().arch] { return std::vector{arch}; }};
    loader_.start([this, request, pool = *pool](const std::stop_token& stop, const JobRunner::Post& post) {
        const auto tell = [&](std::size_t done, std::size_t total, const Sizing& latest) {
            post([this, text = fmt("Compiled {} of {}: {}", done, total, latest.file.filename().string())] {
                progress_ = text;
                emit state_changed();
            });
        };
        post([this, project = load_project(*pool, request, stop, tell).transform(freed_in_background<Project>)] {
            accept(project);
        });
    });
}

void ProjectBrowser::accept(const Result<std::shared_ptr<const Project>>& project) {
    progress_.clear();
    problem_ = project ? files_left_out(**project) : project.error().message;
    emit state_changed();
    if (!project) return;
    project_ = *project;
    select({});
    arrange(arrangement_);
}

void ProjectBrowser::arrange(const Arrangement& arrangement) {
    arrangement_ = arrangement;
    if (!project_) return;
    arranger_.start([this, project = project_, arrangement](const std::stop_token&, const JobRunner::Post& post) {
        post([this, rows = freed_in_background(rows_of(project, arrangement))] {
            rows_ = rows;
            emit rows_changed();
        });
    });
}

void ProjectBrowser::select(const ProjectKernel& kernel) {
    const bool is_of_old_project = kernel.kernel != nullptr && rows_->project != project_;
    if (kernel == selected_ || is_of_old_project) return;
    selected_ = kernel;
    const auto& pool = files_.tools().pool();
    sass_ = pool.transform([](const auto&) { return std::shared_ptr<const Listing>(); });
    lister_.abandon();
    emit selection_changed();
    if (kernel.kernel == nullptr || !pool) return;
    lister_.start([this, kernel, project = project_, pool = *pool](const std::stop_token& stop,
                                                                   const JobRunner::Post& post) {
        const auto sass = list_kernels(*pool, {kernel}, Listed::sass, stop).transform([](std::vector<Disassembly> one) {
            return freed_in_background(std::move(one.front().sass));
        });
        post([this, sass] {
            sass_ = sass;
            emit selection_changed();
        });
    });
}

Result<> ProjectBrowser::open_in_editor() {
    const auto& [file, kernel] = selected_;
    SPILLWAY_TRY(files_.open(file->file));
    Workbench& bench = files_.current();
    if (!file->compile_commands.empty() && !is_same_file(file->compile_commands, bench.document.found_database()) &&
        !bench.document.experiment().value_or(Experiment{}).settings.contains(project_key))
        SPILLWAY_TRY(bench.import_options(file->compile_commands));
    Choices choices = bench.live.choices();
    choices.arch = file->options.arch;
    bench.live.choose(choices);
    bench.pick_kernel(kernel->footprint.name);
    return {};
}

}  // namespace spillway::gui
