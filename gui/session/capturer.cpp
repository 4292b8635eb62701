#include "gui/session/capturer.hpp"

#include "engine/base/text.hpp"
#include "engine/report/capture_text.hpp"
#include "engine/source/kernel_name.hpp"
#include "engine/system/shell.hpp"
#include "gui/common/qt_text.hpp"

namespace spillway::gui {
namespace {

/// With no symbol it only lists the kernels.
Result<CaptureRequest> request_for(CompilePool& pool, const ProgramChoice& program, const std::optional<Job>& own_main,
                                   const std::optional<std::string>& symbol, const std::stop_token& stop) {
    const std::vector<std::string> words = shell_words(program.command);
    const CaptureRequest typed{.command = words, .cupti = pool.toolchain().cupti};
    SPILLWAY_LET(request, own_main ? request_for_own_main(pool, *own_main, words, stop) : typed);
    request.folder = program.folder;
    request.selection.reset();
    if (!symbol) return std::move(request);
    const std::string key = join({*symbol, program.command, program.folder, request.output.native()}, "\n");
    SPILLWAY_LET(output, kept_capture_path(unqualified_name(without_parameters(readable_signature(*symbol))), key));
    request.selection = {.patterns = {*symbol}, .takes_longest = true};
    request.output = output;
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

void Capturer::list(const ProgramChoice& program) {
    if (is_busy()) return;
    program_ = program;
    kernels_.clear();
    own_main_.reset();
    if (program.is_own_main) {
        const auto job = files_.current().live.job();
        if (!job) return show_outcome(std::unexpected(job.error()));
        own_main_ = *job;
    }
    run(std::nullopt);
}

void Capturer::capture(std::size_t kernel) {
    if (!is_busy()) run(kernels_.at(kernel).symbol);
}

void Capturer::run(const std::optional<std::string>& symbol) {
    Tools& tools = files_.tools();
    report_ = {};
    if (!tools.pool()) return show_outcome(std::unexpected(tools.pool().error()));
    GpuJob::Work work = [this, symbol, program = program_, own_main = own_main_,
                         pool = *tools.pool()](const GpuTurn& turn) -> GpuJob::Finish {
        const auto report =
            request_for(*pool, program, own_main, symbol, turn.stop).and_then([&](const CaptureRequest& request) {
                return run_capture(turn.launcher, request, Streams::collected, turn.stop);
            });
        const bool needs_source = report && report->capture && !own_main;
        return [this, report, source = needs_source ? find_kernel_source(*report->capture) : std::nullopt] {
            finish(report, source);
        };
    };
    jobs_.add({symbol ? GpuJobKind::capture : GpuJobKind::kernel_list, program_name(),
               [work = std::move(work)] { return work; }});
    show_outcome({});
}

void Capturer::finish(const Result<CaptureReport>& report, const std::optional<KernelSource>& source) {
    if (!report) return show_outcome(std::unexpected(report.error()));
    report_ = *report;
    if (kernels_.empty()) kernels_ = report_.kernels;  // the times of a run that captures are disturbed
    if (report_.capture && (source || own_main_)) return show_outcome(open(source.value_or(KernelSource{})));
    problem_ = join(remarks_on(report_), " ");
    emit changed();
}

Result<> Capturer::open(const KernelSource& source) {
    if (!source.file.empty()) SPILLWAY_TRY(files_.open(source.file));
    SPILLWAY_TRY(files_.current().use_capture(report_.output, *report_.capture, source.compile_commands));
    const QString message = qs(describe_capture(report_));
    report_.capture.reset();
    emit opened(message);
    return {};
}

void Capturer::use_source(const fs::path& file) {
    if (report_.capture) show_outcome(open({file}));
}

void Capturer::cancel() {
    jobs_.abandon();
}

std::string Capturer::kernel_without_source() const {
    return report_.capture ? report_.capture->kernel() : "";
}

void Capturer::show_outcome(const Result<>& outcome) {
    problem_ = outcome ? "" : outcome.error().message;
    emit changed();
}

}  // namespace spillway::gui
