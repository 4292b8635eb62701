#include "engine/results/results.hpp"

#include <algorithm>
#include <cmath>

#include "engine/base/text.hpp"
#include "engine/job/inspection.hpp"

namespace spillway {

std::optional<std::string> disagreement(std::optional<double> declared_flops, double counted_flops) {
    if (!declared_flops || std::abs(counted_flops - *declared_flops) <= 0.1 * *declared_flops) return std::nullopt;
    return fmt("The experiment file declares {} FLOP, but a launch does {}. GFLOP/s go by the declared figure.",
               format_number(*declared_flops), format_number(counted_flops));
}

WorkloadKind workload_of(const Results& results) {
    if (results.capture) return WorkloadKind::capture;
    return results.guesses.empty() ? WorkloadKind::experiment : WorkloadKind::guess;
}

std::string comments_on(const Point& point) {
    std::vector<std::string> parts = point.notes;
    if (!point.cause.empty()) parts.insert(parts.begin(), point.cause);
    return join(parts, " ");
}

Result<Job> job_of(const Results& results, const Point& point) {
    SPILLWAY_LET(experiment, parse_experiment(results.experiment, experiment_path(results.source.path)));
    return with_configuration(
        {results.source, experiment, results.options, point.kernel.empty() ? results.kernel : point.kernel},
        point.configuration);
}

std::string subject_of(const Results& results) {
    const bool has_others = std::ranges::any_of(
        results.points, [&](const Point& point) { return !point.kernel.empty() && point.kernel != results.kernel; });
    return results.kernel.empty() || has_others ? results.source.path.filename().string() : results.kernel;
}

std::string problem_size(const Results& results) {
    if (results.capture) {
        const CaptureSummary& capture = results.capture->summary;
        return fmt("launch {} in {}, grid {}", capture.launch_index + 1, fs::path(capture.program).filename().string(),
                   to_string(capture.config.grid));
    }
    std::vector<std::string> sizes;
    const auto add = [&](std::string_view key, std::string_view value) {
        const bool is_number_argument =
            key.starts_with("args.") && !after(key, ".").contains('.') && to_integer<long long>(value);
        if (key.starts_with("values.") || is_number_argument) sizes.push_back(fmt("{} = {}", after(key, "."), value));
    };
    const Experiment experiment = parse_experiment(results.experiment, {}).value_or(Experiment{});
    for (const std::string& key : std::views::keys(experiment.settings)) add(key, experiment.text_of(key));
    for (const std::string& guess : results.guesses) add(before(guess, " = "), after(guess, " = "));
    if (sizes.empty() && experiment.settings.contains("launch.grid"))
        sizes.push_back("grid " + experiment.text_of("launch.grid"));
    return join(sizes, ", ");
}

std::string provenance(const Results& results) {
    const std::string compiler =
        fmt("{}, {}", compiler_label(results.options.compiler, results.compiler_version), results.options.arch.name());
    if (!results.gpu) return compiler + " \u00B7 not launched";
    const auto is_short = [](const Point& point) { return point.times && point.times->median_ms < 0.3; };
    const std::string floor = results.timer_floor_ms && std::ranges::any_of(results.points, is_short)
                                  ? fmt(" with a floor of {:.1f} \u00B5s", *results.timer_floor_ms * 1000)
                                  : "";
    return fmt("{}{} \u00B7 {} \u00B7 {} timing{}, L2 {}; median and quartiles",
               results.is_recorded ? "Recorded on " : "", results.gpu->name, compiler,
               results.timer == Timer::cupti ? "CUPTI" : "event", floor, cache_names[results.timing.cache]);
}

Outdated outdated_by(const Results& results, const Job& job, const HeaderHashes& headers) {
    if (results.source.text != job.source.text) return Outdated::source;
    if (differ(results.headers, headers)) return Outdated::header;
    const auto then = parse_experiment(results.experiment, {});
    if (!then || !launch_alike(job.experiment, *then)) return Outdated::launch;
    CompileOptions options = job.options;
    options.cap = results.options.cap;
    return compile_alike(options, results.options) ? Outdated::no : Outdated::options;
}

std::string_view describe(Outdated outdated) {
    switch (outdated) {
        case Outdated::source: return "the source has";
        case Outdated::header: return "a header has";
        case Outdated::launch: return "the launch has";
        case Outdated::options: return "the compiler's options have";
        case Outdated::no: break;
    }
    return {};
}

bool has_times(const Results& results) {
    return std::ranges::any_of(results.points, [](const Point& point) { return point.times.has_value(); });
}

const Point* point_for(const Results& results, const Configuration& configuration, const Inspection& seen) {
    if (differ(results.headers, seen.header_hashes)) return nullptr;
    const auto listed = std::ranges::find(results.points, configuration, &Point::configuration);
    const bool is_default = results.default_point && results.default_point->configuration == configuration;
    if (listed == results.points.end() && !is_default) return nullptr;
    const Point* point = listed != results.points.end() ? &*listed : &*results.default_point;
    const auto swept = job_of(results, *point);
    return swept && swept->kernel == unique_name(*seen.build, *seen.kernel) && run_alike(*swept, seen.job) ? point
                                                                                                           : nullptr;
}

}  // namespace spillway
