#include "gui/session/capturer.hpp"

#include "engine/base/text.hpp"
#include "engine/report/program_report.hpp"
#include "engine/system/shell.hpp"
#include "gui/common/qt_text.hpp"

namespace spillway::gui {
namespace {

constexpr std::size_t recorded_kernels = 5;

/// With no symbol it asks for the longest kernels.
Result<CaptureRequest> request_for(CompilePool& pool, const ProgramChoice& program, const std::optional<Job>& own_main,
                                   const std::optional<std::string>& symbol, const std::stop_token& stop) {
    const std::vector<std::string> words = shell_words(program.command);
    const CaptureRequest typed{.command = words, .cupti = pool.toolchain().cupti};
    SPILLWAY_LET(request, own_main ? request_for_own_main(pool, *own_main, words, stop) : typed);
    const std::string key = join({symbol.value_or(""), program.command, program.folder, request.output.native()}, "\n");
    SPILLWAY_LET(output, kept_capture_path(
                             fs::path(request.command.empty() ? "" : request.command[0]).filename().native(), key));
    request.folder = program.folder;
    request.output = output.replace_extension(".captures");
    request.is_output_a_folder = true;
    request.stop_after_seconds = parse_seconds(program.stop_after);
    request.selection = {
        .takes_longest = true, .kernels = symbol ? 1 : recorded_kernels, .launches = max_recorded_launches};
    if (symbol) request.selection->patterns = {*symbol};
    return std::move(request);
}

}  // namespace

Capturer::Capturer(OpenFiles& files) : files_(files), jobs_(files.tools().gpu_queue()) {
    connect(&jobs_, &GpuJobs::changed, this, &Capturer::changed);
}

std::string Capturer::program_name() const {
    if (own_main_) return own_main_->source.path.filename();
    const std::vector<std::string> words = shell_words(program_.command);
    return words.empty() ? "" : fs::path(words.front()).filename();
}

void Capturer::record(const ProgramChoice& program) {
    if (is_busy()) return;
    if (!program.stop_after.empty() && !parse_seconds(program.stop_after))
        return show_outcome(bad_input(fmt("'{}' is not a time. Write one such as 20s or 5min.", program.stop_after)));
    jobs_.abandon();
    program_ = program;
    survey_ = {};
    own_main_.reset();
    if (program.is_own_main) {
        const auto job = files_.current().live.job();
        if (!job) return show_outcome(std::unexpected(job.error()));
        own_main_ = *job;
    }
    run(std::nullopt);
}

void Capturer::open_kernel(std::size_t kernel) {
    const std::string& symbol = survey_.report.kernels.at(kernel).symbol;
    const auto& recorded = survey_.report.recorded;
    if (const auto found = std::ranges::find(recorded, symbol, &RecordedKernel::symbol);
        found != recorded.end() && !found->launches.empty() && is_file(found->launches[0].path))
        open_recorded(found - recorded.begin());
    else if (!is_busy())
        run(symbol);
}

void Capturer::run(const std::optional<std::string>& symbol) {
    Tools& tools = files_.tools();
    without_source_.reset();
    if (!tools.pool()) return show_outcome(std::unexpected(tools.pool().error()));
    GpuJob::Work work = [this, symbol, program = program_, own_main = own_main_,
                         pool = *tools.pool()](const GpuTurn& turn) -> GpuJob::Finish {
        auto survey = request_for(*pool, program, own_main, symbol, turn.stop)
                          .and_then([&](const CaptureRequest& request) {
                              return run_capture(turn.launcher, request, Streams::collected, turn.stop);
                          })
                          .transform(survey_of);
        if (survey && own_main)
            for (auto [kernel, entry] : std::views::zip(survey->report.recorded, survey->headrooms))
                if (!kernel.launches.empty() && !is_library_kernel(kernel.symbol))
                    entry.source = KernelSource{own_main->source.path};
        return [this, symbol, survey] { symbol ? take_kernel(survey) : take_run(survey); };
    };
    jobs_.add({symbol ? GpuJobKind::capture : GpuJobKind::program_run, program_name(),
               [work = std::move(work)] { return work; }});
    show_outcome({});
}

void Capturer::take_run(Result<ProgramSurvey> survey) {
    if (!survey) return show_outcome(std::unexpected(survey.error()));
    survey_ = std::move(*survey);
    CaptureReport shown = survey_.report;
    if (shown.first_capture() != nullptr) shown.problem.clear();  // each kernel's row has its own
    problem_ = join(remarks_on(shown), " ");
    emit changed();
    if (!survey_.report.kernels.empty()) emit recorded();
    count_work();
}

void Capturer::take_kernel(Result<ProgramSurvey> survey) {
    if (!survey) return show_outcome(std::unexpected(survey.error()));
    if (survey->report.first_capture() == nullptr)
        return show_outcome(bad_input(join(remarks_on(survey->report), " ")));
    auto& recorded = survey_.report.recorded;
    const std::size_t index =
        std::ranges::find(recorded, survey->report.recorded[0].symbol, &RecordedKernel::symbol) - recorded.begin();
    recorded.resize(std::max(recorded.size(), index + 1));
    survey_.headrooms.resize(recorded.size());
    recorded[index] = std::move(survey->report.recorded[0]);
    survey_.headrooms[index] = std::move(survey->headrooms[0]);
    open_recorded(index);
    count_work();
}

void Capturer::count_work() {
    if (std::ranges::none_of(survey_.headrooms, [](const KernelHeadroom& each) { return each.source.has_value(); }))
        return;
    jobs_.add({GpuJobKind::headroom, program_name(), [this] {
                   return [this, survey = survey_,
                           pool = *files_.tools().pool()](const GpuTurn& turn) mutable -> GpuJob::Finish {
                       measure_headrooms(survey, *pool, turn.launcher, turn.stop);
                       return [this, survey] {
                           for (auto [own, measured] : std::views::zip(survey_.headrooms, survey.headrooms))
                               own.headroom = measured.headroom;
                           emit changed();
                       };
                   };
               }});
}

void Capturer::open_recorded(std::size_t index) {
    const RecordedKernel& kernel = survey_.report.recorded[index];
    const std::optional<KernelSource>& source = survey_.headrooms[index].source;
    without_source_ = source ? std::nullopt : std::optional(index);
    if (!source) return show_outcome({});
    const auto open = [&]() -> Result<> {
        for (int i = 0; i < files_.count(); ++i)  // it may have no file yet
            if (files_.at(i).document.source().path == source->file) files_.show(files_.at(i));
        if (files_.current().document.source().path != source->file) SPILLWAY_TRY(files_.open(source->file));
        return files_.current().use_capture(kernel.launches[0].path, kernel.launches[0].capture,
                                            source->compile_commands);
    };
    const Result<> outcome = open();
    show_outcome(outcome);
    if (outcome) emit opened(qs(describe_capture(kernel)));
}

void Capturer::use_source(const fs::path& file) {
    if (!without_source_) return;
    survey_.headrooms[*without_source_].source = KernelSource{file};
    open_recorded(*without_source_);
    count_work();
}

void Capturer::cancel() {
    jobs_.abandon();
}

std::string Capturer::kernel_without_source() const {
    return without_source_ ? survey_.report.recorded[*without_source_].launches[0].capture.kernel() : "";
}

void Capturer::show_outcome(const Result<>& outcome) {
    problem_ = outcome ? "" : outcome.error().message;
    emit changed();
}

}  // namespace spillway::gui
