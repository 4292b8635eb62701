#include "gui/session/open_files.hpp"

#include <algorithm>

#include "engine/base/text.hpp"
#include "gui/common/qt_text.hpp"

namespace spillway::gui {
namespace {

bool holds_work(const Workbench& bench) {
    return bench.is_modified() || bench.own_results() || bench.jobs.is_busy();
}

}  // namespace

OpenFiles::OpenFiles(Setup setup) : tools_(std::move(setup)) {
    current_ = &add();
}

OpenFiles::~OpenFiles() {
    blockSignals(true);
}

int OpenFiles::index_of(const Workbench& bench) const {
    return static_cast<int>(std::ranges::find(benches_, &bench, &std::unique_ptr<Workbench>::get) - benches_.begin());
}

Workbench* OpenFiles::find(const fs::path& path) const {
    std::error_code error;
    const fs::path wanted = fs::absolute(file_to_open(path), error).lexically_normal();
    for (const auto& bench : benches_)
        if (const fs::path& origin = bench->document.origin();
            !origin.empty() && (origin == wanted || fs::equivalent(origin, wanted, error)))
            return bench.get();
    return nullptr;
}

std::string OpenFiles::title_of(const Workbench& bench) const {
    const Document& document = bench.document;
    const auto has_name = [&](const auto& other) { return other->document.name() == document.name(); };
    if (std::ranges::count_if(benches_, has_name) == 1) return document.name();
    const std::string place = document.origin().empty()                   ? "copy"
                              : document.sample() && !document.has_file() ? "sample"
                                                                          : document.origin().parent_path().filename();
    return fmt("{} ({})", document.name(), place);
}

Workbench& OpenFiles::add() {
    Workbench& bench = *benches_.emplace_back(std::make_unique<Workbench>(tools_));
    if (current_ != nullptr) bench.live.start_like(current_->live);
    connect(&bench.document, &Document::state_changed, this, &OpenFiles::changed);
    connect(&bench.jobs, &GpuJobs::changed, this, &OpenFiles::changed);
    connect(&bench.store, &ResultsStore::changed, this, &OpenFiles::changed);
    connect(&bench.document, &Document::source_edited, this, &OpenFiles::edited);
    connect(&bench.headers, &OpenHeaders::source_edited, this, &OpenFiles::edited);
    connect(&bench.headers, &OpenHeaders::state_changed, this, &OpenFiles::changed);
    connect(&bench.document, &Document::experiment_edited, this, &OpenFiles::edited);
    emit added(&bench);
    return bench;
}

Workbench& OpenFiles::vacant() {
    return current_->document.is_blank() ? *current_ : add();
}

void OpenFiles::remove(Workbench& bench) {
    emit about_to_close(&bench);
    const auto place = benches_.begin() + index_of(bench);
    const std::unique_ptr<Workbench> leaving = std::move(*place);
    benches_.erase(place);
    emit changed();
}

Result<> OpenFiles::check_room() const {
    if (count() < max_open_files) return {};
    return bad_input(fmt("The limit is {} open files. Close one first.", max_open_files));
}

Result<> OpenFiles::start_new() {
    SPILLWAY_TRY(check_room());
    std::string name = "untitled.cu";
    const auto name_of = [](const auto& bench) { return bench->document.name(); };
    for (int number = 2; std::ranges::contains(benches_, name, name_of); ++number) name = fmt("untitled-{}.cu", number);
    Workbench& bench = add();
    bench.document.start_new(name);
    show(bench);
    return {};
}

Result<> OpenFiles::open(const fs::path& path) {
    if (Workbench* known = find(path)) {
        show(*known);
        known->document.check_disk();
        // A results file is not watched, and may have been written anew.
        const bool is_results = !known->document.has_file() && !known->document.sample();
        return is_results && !holds_work(*known) ? known->open(path) : Result<>();
    }
    SPILLWAY_TRY(check_room());
    Workbench& bench = vacant();
    const auto opened = bench.open(path);
    if (!opened && &bench != current_) remove(bench);
    SPILLWAY_TRY(opened);
    if (bench.document.sample()) current_->comparer.unpin();
    show(bench);
    return {};
}

void OpenFiles::show(Workbench& bench) {
    if (&bench == current_) return;
    bench.live.use_gpu_of(current_->live);
    bench.comparer.take_pinned_build_of(current_->comparer);
    current_ = &bench;
    bench.document.check_disk();
    emit current_changed();
    emit changed();
}

void OpenFiles::step(int places) {
    show(at((index_of(*current_) + (places % count()) + count()) % count()));
}

void OpenFiles::move(int from, int to) {
    std::unique_ptr<Workbench> moved = std::move(benches_.at(from));
    benches_.erase(benches_.begin() + from);
    benches_.insert(benches_.begin() + to, std::move(moved));
    emit changed();
}

void OpenFiles::close(Workbench& bench) {
    if (count() == 1) add();
    if (&bench == current_) step(index_of(bench) + 1 < count() ? 1 : -1);
    remove(bench);
}

Session OpenFiles::session() const {
    Session session;
    for (const auto& bench : benches_) {
        const Document& document = bench->document;
        if (document.origin().empty() && !holds_work(*bench)) continue;
        session.push_back({.origin = document.origin(),
                           .path = document.path(),
                           .has_file = document.has_file(),
                           .line = document.line(),
                           .is_current = bench.get() == current_,
                           .unsaved = document.unsaved(),
                           .axes = bench->sweeper.axes(),
                           .results = bench->own_results(),
                           .is_sweeping = bench->store.is_sweeping()});
        for (const Document* header : bench->headers.modified())
            session.back().headers.push_back({header->path(), header->unsaved()->source});
    }
    return session;
}

std::vector<std::string> OpenFiles::restore(const Session& session) {
    std::vector<std::string> problems;
    for (const KeptFile& file : session) {
        const auto bench = restore(file);
        if (!bench) problems.push_back(bench.error().message);
        if (bench && file.is_current) show(**bench);
    }
    return problems;
}

Result<Workbench*> OpenFiles::restore(const KeptFile& file) {
    // Two windows may have had one file open. If both left work in it, the second's becomes a copy.
    const bool has_work = file.unsaved || file.results || !file.headers.empty();
    Workbench* known = file.origin.empty() ? nullptr : find(file.origin);
    if (known != nullptr && !has_work) return known;
    const bool is_copy = known != nullptr && holds_work(*known);
    Workbench& bench = known != nullptr && !is_copy ? *known : vacant();
    if (const auto opened = is_copy || file.origin.empty() ? cancelled() : bench.open(file.origin); !opened) {
        if (!file.unsaved && !file.results && has_work) {
            bench.document.open({file.path}, "", false);  // only to hold the headers
        } else if (!has_work) {
            if (&bench != current_) remove(bench);
            return file.origin.empty() ? Result<Workbench*>(current_) : std::unexpected(opened.error());
        } else {
            bench.document.open({file.path, file.unsaved ? file.unsaved->source.saved : file.results->source.text},
                                file.unsaved ? file.unsaved->experiment.saved : file.results->experiment,
                                file.has_file && !is_copy);
        }
        bench.document.check_disk();
    }
    if (file.unsaved) bench.document.restore(*file.unsaved);
    for (const auto& [path, draft] : file.headers) bench.headers.restore(path, draft);
    bench.sweeper.set_axes(file.axes);
    if (file.results) bench.store.replace(file.results);
    emit bench.document.line_wanted(file.line);
    return &bench;
}

}  // namespace spillway::gui
