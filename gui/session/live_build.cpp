#include "gui/session/live_build.hpp"

#include <algorithm>

#include "engine/base/text.hpp"
#include "engine/experiment/variants.hpp"
#include "engine/job/own_project.hpp"
#include "engine/ptx/header.hpp"

namespace spillway::gui {
namespace {

constexpr std::chrono::milliseconds typing_pause(250);

/// The compilers' figures differ, so a change across them is shown only where the compiler is all that changed.
bool are_comparable(const Inspection& before, const Inspection& now) {
    return before.kernel != nullptr && before.kernel->name == now.kernel->name &&
           (before.build->compiler == now.build->compiler || before.job.source == now.job.source);
}

/// A newly chosen kernel brings the variant that names it, and ends one that names another.
void follow_kernel(Choices& choices, const Experiment& experiment) {
    const auto names_kernel = [&](const std::string& name) { return !kernel_of_variant(experiment, name).empty(); };
    const auto fitting = variants_for(experiment, choices.kernel);
    if (const auto own = std::ranges::find_if(fitting, names_kernel); own != fitting.end()) {
        choices.configuration.variant = *own;
        choices.ignores_variants = false;
        choices.kernel.clear();
    } else if (names_kernel(choices.configuration.variant)) {
        choices.configuration.variant = fitting.empty() ? "" : fitting.front();
        choices.ignores_variants = fitting.empty();
    }
}

/// Where the headers that the source names in quotes would be, whether or not they are.
std::vector<fs::path> quoted_headers(const Source& source) {
    constexpr std::size_t most = 100;
    std::vector<fs::path> paths;
    for (const auto line : split(source.text, '\n'))
        if (trim(line).starts_with("#include") && line.contains('"') && paths.size() < most)
            paths.push_back((source.path.parent_path() / before(after(line, "\""), "\"")).lexically_normal());
    return paths;
}

std::optional<std::vector<Field>> fields_of(CompilePool& pool, const Job& job, const std::optional<Target>& target,
                                            const std::stop_token& stop) {
    const auto planning = inspect_kernel(pool, job, stop).and_then([&](const Inspection& seen) {
        return plan_job(pool, job, *seen.build, *seen.kernel, target, stop);
    });
    return planning ? std::optional(planning->fields) : std::nullopt;
}

}  // namespace

LiveBuild::LiveBuild(Document& document, OpenHeaders& headers, Tools& tools)
    : document_(document), open_headers_(headers), tools_(tools) {
    pause_.setSingleShot(true);
    pause_.setInterval(typing_pause);
    connect(&pause_, &QTimer::timeout, this, &LiveBuild::compile);
    const auto follow_edit = [this] {
        matches_editor_ = false;
        compile_soon();
    };
    connect(&document, &Document::source_edited, this, follow_edit);
    connect(&headers, &OpenHeaders::source_edited, this, [=, this] {
        can_reuse_ = false;  // it may have been reloaded from its file
        follow_edit();
    });
    connect(&document, &Document::experiment_edited, this, &LiveBuild::compile_soon);
    connect(&document, &Document::opened, this, &LiveBuild::forget);
    connect(&watch_, &FileWatch::changed, this, [this] {
        can_reuse_ = false;
        compile_soon();
    });
    connect(&tools, &Tools::gpus_found, this, &LiveBuild::follow_gpu);
    connect(&tools, &Tools::toolkit_changed, this, [this] {
        can_reuse_ = needs_nvcc_ = false;
        compile();
    });
}

void LiveBuild::forget() {
    latest_ = shown_ = previous_ = {};
    diagnostics_.clear();
    fields_.clear();
    headers_.clear();
    needs_nvcc_ = has_failed_ = matches_editor_ = false;
    choices_.kernel.clear();
    choices_.configuration = {};
    built_ = {};
    ptx_header_.clear();
    choices_.ignores_variants = false;
    leave_point();
    emit choices_changed();
    compile();
}

void LiveBuild::start_like(const LiveBuild& other) {
    choices_.gpu = other.choices_.gpu;
    arch_was_chosen_ = other.arch_was_chosen_;
    if (arch_was_chosen_) choices_.arch = other.choices_.arch;
    leave_point();
}

void LiveBuild::use_gpu_of(const LiveBuild& other) {
    Choices choices = choices_;
    choices.gpu = other.choices_.gpu;
    choose(choices);
}

void LiveBuild::follow_gpu() {
    if (const auto& gpus = tools_.machine().gpus; gpus && choices_.gpu >= std::ssize(*gpus)) choices_.gpu = 0;
    follow_arch();
    emit choices_changed();
    if (gpu() && !shows_point_) compile();  // the guesses depend on the GPU too
}

void LiveBuild::choose_configuration(const Configuration& configuration) {
    Choices choices = choices_;
    choices.configuration = configuration;
    choices.ignores_variants = false;
    if (shows_point_) show_document();
    choices.arch = choices_.arch;
    choose(choices);
}

void LiveBuild::choose(Choices choices) {
    if (const auto experiment = document_.experiment(); experiment && choices.kernel != choices_.kernel)
        follow_kernel(choices, *experiment);
    if (choices == choices_) return;
    const bool gpu_changed = choices.gpu != choices_.gpu;
    arch_was_chosen_ = !gpu_changed && (arch_was_chosen_ || choices.arch != choices_.arch);
    choices_ = choices;
    shows_point_ = false;
    if (gpu_changed) return follow_gpu();
    emit choices_changed();
    compile();
}

void LiveBuild::show_point(const Results& results, const Point& point) {
    const auto job = job_of(results, point);
    if (job && kernel_of_variant(job->experiment, point.configuration.variant).empty()) choices_.kernel = job->kernel;
    choices_.configuration = point.configuration;
    choices_.ignores_variants = point.configuration.variant.empty() && job && !job->experiment.variants.empty();
    choices_.arch = results.options.arch;
    shows_point_ = true;
    point_headers_ = point.build ? results.headers : HeaderHashes();
    emit choices_changed();
    start(job, point.build && point.build != shown_.build ? Inspection{.job = job.value_or(Job{}), .build = point.build}
                                                          : shown_);
}

void LiveBuild::show_document() {
    const Choices before = choices_;
    leave_point();
    if (shows_point_ || choices_ != before) compile();
}

void LiveBuild::leave_point() {
    const Choices before = choices_;
    choices_.configuration = {before.configuration.cap, before.configuration.variant};
    follow_arch();
    if (choices_ != before) emit choices_changed();
}

std::vector<std::string> LiveBuild::variants() const {
    return document_.experiment().value_or(Experiment{}).variants;
}

void LiveBuild::settle_variant() {
    if (!document_.experiment()) return;
    const auto names = variants();
    std::string& chosen = choices_.configuration.variant;
    if (!std::ranges::contains(names, chosen)) chosen = names.empty() || choices_.ignores_variants ? "" : names.front();
    emit choices_changed();
}

void LiveBuild::follow_arch() {
    const auto found = gpu();
    if (!arch_was_chosen_ && (found || !built_targets(built_).empty() || !ptx_header_.empty()))
        choices_.arch = default_arch(ptx_header_, built_, found ? std::optional(found->capability) : std::nullopt);
}

/// A cap that is the project's own goes on being that.
void LiveBuild::follow_flags() {
    const auto job = own_job(choices_.configuration);
    if (!job) return;
    const auto target = ptx_target(job->source.text);
    const std::string header = target.empty() ? "" : fmt(".target {}", target);
    if (job->options.flags == built_.flags && header == ptx_header_) return;
    ptx_header_ = header;
    const bool is_as_built = choices_.configuration.cap == built_cap();
    built_ = job->options;
    if (is_as_built) choices_.configuration.cap = built_cap();
    follow_arch();
    emit choices_changed();
}

Source LiveBuild::source() const {
    Source source = document_.source();
    source.edited_headers = open_headers_.edited();
    return source;
}

Result<Gpu> LiveBuild::gpu() const {
    SPILLWAY_LET(gpus, tools_.machine().gpus);
    // Another tab may hear first that the machine has changed, and ask before this one's choice has followed.
    return gpus[choices_.gpu < std::ssize(gpus) ? choices_.gpu : 0];
}

Result<Job> LiveBuild::chosen_job() const {
    SPILLWAY_LET(experiment, document_.experiment());
    if (!experiment.settings.contains(project_key) && !document_.found_database().empty())
        experiment = with_database(std::move(experiment), document_.found_database());
    SPILLWAY_LET(job, make_job(source(), experiment, {.arch = choices_.arch}, choices_.kernel));
    if (needs_nvcc_ && job.options.compiler == Compiler::automatic) job.options.compiler = Compiler::nvcc;
    return std::move(job);
}

Result<Job> LiveBuild::own_job(const Configuration& configuration) const {
    return chosen_job().and_then(
        [&](const Job& common) { return with_configuration(common, {.variant = configuration.variant}); });
}

Result<Job> LiveBuild::job() const {
    SPILLWAY_LET(job, chosen_job());
    const bool may_be_new = is_compiling_ && !job.kernel.empty();
    if (latest_.kernel != nullptr && (latest_.is_quick_build || !find_kernel(*latest_.build, job.kernel)) &&
        !may_be_new)
        job.kernel = unique_name(*latest_.build, *latest_.kernel);
    return std::move(job);
}

Result<Job> LiveBuild::configured_job() const {
    return job().and_then([this](const Job& common) { return with_configuration(common, choices_.configuration); });
}

std::string LiveBuild::why_stale() const {
    if (shown_.kernel == nullptr) return {};
    if (has_failed_) return "Stale: this is the last build that had a kernel.";
    if (shows_point_ && differ(point_headers_, shown_.header_hashes))
        return "From the sweep: a header has changed since.";
    if (matches_editor_ || is_compiling_) return {};
    return shown_configuration_.edit != KernelEdit{}
               ? "From the sweep, with this written into the kernel: " + to_string(shown_configuration_.edit) + "."
               : "From the sweep: the source has been edited since.";
}

void LiveBuild::compile_soon() {
    leave_point();
    runner_.abandon();
    pause_.start();
    if (!std::exchange(is_compiling_, true) || !matches_editor_) emit changed();
}

void LiveBuild::compile() {
    shows_point_ = false;
    settle_variant();
    follow_flags();
    const auto job =
        chosen_job().and_then([this](const Job& common) { return with_configuration(common, choices_.configuration); });
    Inspection known = can_reuse_ || shown_.has_quick_build ? shown_ : Inspection{};
    known.is_quick_build |= !can_reuse_;  // which is never reused
    start(job, known);
}

void LiveBuild::start(const Result<Job>& job, const Inspection& known) {
    pause_.stop();
    runner_.abandon();
    if (!job || !tools_.pool()) return give_up(job ? tools_.pool().error() : job.error());
    is_compiling_ = true;
    emit changed();
    const auto target = gpu() ? std::optional(Target{*gpu()}) : std::nullopt;
    // A results file opens on a point, whose launch may not be the document's.
    std::optional<Job> unplanned;
    if (shows_point_ && fields_.empty())
        if (auto own = own_job(choices_.configuration)) unplanned = std::move(*own);
    runner_.start([this, pool = *tools_.pool(), job = *job, known, target, unplanned,
                   configuration = choices_.configuration](const std::stop_token& stop, const JobRunner::Post& post) {
        const auto done = inspect(*pool, job, known, target, stop, [&](const Inspection& now) {
            post([this, now, configuration] { accept(now, configuration); });
        });
        if (!done) post([this, error = done.error()] { give_up(error); });
        if (const auto fields = done && unplanned ? fields_of(*pool, *unplanned, target, stop) : std::nullopt)
            post([this, fields] {
                fields_ = *fields;
                emit changed();
            });
    });
}

void LiveBuild::accept(const Inspection& inspection, const Configuration& configuration) {
    latest_ = inspection;
    diagnostics_ = inspection.build->diagnostics;
    diagnostics_.insert(diagnostics_.end(), inspection.guard_notes.begin(), inspection.guard_notes.end());
    is_compiling_ = false;
    has_failed_ = inspection.kernel == nullptr;
    if (!has_failed_) {
        if (!are_comparable(shown_, inspection))
            previous_ = {};
        else if (shown_.build != inspection.build || !launch_alike(shown_.job.experiment, inspection.job.experiment))
            previous_ = {.job = shown_.job,
                         .build = shown_.build,
                         .kernel = shown_.kernel,
                         .config = shown_.config,
                         .occupancy = shown_.occupancy};
        shown_ = inspection;
        shown_configuration_ = configuration;
        matches_editor_ = inspection.job.source.text == document_.source().text &&
                          inspection.job.source.edited_headers == open_headers_.edited();
        can_reuse_ = !shows_point_;
        const auto own = own_job(configuration);
        if (inspection.fields && matches_editor_ && own && launch_alike(own->experiment, inspection.job.experiment))
            fields_ = *inspection.fields;
        needs_nvcc_ |=
            inspection.job.options.compiler == Compiler::automatic && inspection.build->compiler == Compiler::nvcc;
    }
    watch_headers();
    emit changed();
}

void LiveBuild::give_up(const Error& error) {
    diagnostics_ = {{.message = error.message}};
    is_compiling_ = false;
    has_failed_ = true;
    emit changed();
}

/// A failed build may be waiting for a header that has gone, or has yet to be written.
void LiveBuild::watch_headers() {
    if (!has_failed_) headers_.clear();
    for (const Header& header : latest_.headers) headers_.insert(header.path);
    for (const Document& header : open_headers_.all()) headers_.insert(header.path());
    std::set<fs::path> wanted = headers_;
    if (has_failed_)
        for (const fs::path& path : quoted_headers(latest_.job.source)) wanted.insert(path);
    watch_.watch(wanted);
}

}  // namespace spillway::gui
