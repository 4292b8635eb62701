#include "engine/sweep/other_launches.hpp"

#include "engine/base/text.hpp"
#include "engine/capture/capture_file.hpp"
#include "engine/experiment/editing.hpp"
#include "engine/results/measures.hpp"
#include "engine/sweep/results_builder.hpp"
#include "engine/sweep/sweep_space.hpp"

namespace spillway {
namespace {

/// The source as written, and then the fastest points. Those of one program follow each other.
std::vector<Configuration> points_to_repeat(const Results& results) {
    const std::size_t most = results.is_search() ? 6 : 24;
    std::vector<const Point*> fastest;
    for (const Point& point : results.points)
        if (is_contender(point) && !point.is_withheld) fastest.push_back(&point);
    std::ranges::stable_sort(fastest, {}, [](const Point* point) { return point->times->median_ms; });
    std::vector chosen{results.default_point->configuration};
    for (const Point* point : fastest | std::views::take(most)) {
        if (std::ranges::contains(chosen, point->configuration)) continue;
        const auto same = std::ranges::find(chosen, point->configuration.program(), &Configuration::program);
        chosen.insert(same == chosen.end() ? same : std::next(same), point->configuration);
    }
    return chosen;
}

Result<SweepRequest> request_on(SweepRequest request, const fs::path& capture, const Results& results) {
    if (!request.axes.blocks.empty() && builds_follow_block(request.job))
        return bad_input("Each block is a build of its own here. Sweep that capture by itself.");
    SPILLWAY_LET(experiment, apply_edit(Experiment{}, {"capture", {fs::absolute(capture)}}));
    request.job.experiment.settings["capture"] = experiment.settings.at("capture");
    request.job.options.compiler = results.options.compiler;
    request.earlier.reset();
    request.maps_spills = false;
    request.axes = {.caps = std::vector<Cap>(), .padding = PaddingSweep::off, .allowed = points_to_repeat(results)};
    for (const Configuration& each : *request.axes.allowed) {
        add_new(*request.axes.caps, {each.cap});
        if (each.block) add_new(request.axes.blocks, {*each.block});
    }
    return request;
}

const Point* same_point_in(const Results& other, const Point& point, bool is_default) {
    if (is_default && other.default_point) return &*other.default_point;
    const auto found = std::ranges::find(other.points, point.configuration, &Point::configuration);
    return found != other.points.end() ? &*found : nullptr;
}

void take_outcomes(Point& point, bool is_default, const std::vector<Results>& others) {
    if (point.status != Status::ok || !point.times || point.configuration.padding_bytes > 0) return;
    for (const Results& other : others) {
        const Point* same = same_point_in(other, point, is_default);
        const std::string launch = fmt("On launch {}", other.capture->summary.launch_index + 1);
        point.other_launch_times.push_back(same != nullptr ? same->times : std::nullopt);
        if (same != nullptr && same->status != Status::ok && same->status != Status::not_launched) {
            point.status = same->status;
            point.cause = fmt("{}: {}", launch, same->cause);
            point.checks.clear();
            return;
        }
        if (same != nullptr && same->times && !same->is_withheld) continue;
        point.is_withheld |= !is_default;
        if (point.not_checked.empty())
            point.not_checked = same != nullptr && same->times ? fmt("{}: {}", launch, same->not_checked)
                                                               : "It was not measured on the kernel's other launches.";
    }
}

std::optional<std::vector<Times>> all_times_of(const Point& point, std::size_t launches) {
    if (point.status != Status::ok || !point.times || point.other_launch_times.size() + 1 != launches ||
        std::ranges::contains(point.other_launch_times, std::optional<Times>()))
        return std::nullopt;
    std::vector all{*point.times};
    for (const auto& times : point.other_launch_times) all.push_back(*times);
    return all;
}

}  // namespace

Result<std::vector<LaunchCapture>> read_launch_captures(const fs::path& path, std::vector<std::string>& remarks) {
    SPILLWAY_LET(first, read_capture(path));
    const std::vector<SiblingCapture> siblings = first.in_program.value_or(KernelInProgram{}).siblings;
    std::vector<LaunchCapture> launches{{path, std::move(first), siblings.empty() ? 1 : siblings[0].represented_ns}};
    for (std::size_t i = 1; i < siblings.size(); ++i)
        if (auto other = read_capture(sibling_path(path, i)); other && other->id == siblings[i].id)
            launches.emplace_back(sibling_path(path, i), std::move(*other), siblings[i].represented_ns);
        else
            remarks.push_back(
                fmt("Another launch of the kernel was recorded in {}, which is missing or has been replaced, so it is "
                    "not measured.",
                    sibling_path(path, i).filename().string()));
    return launches;
}

Times weighted_times(std::span<const Times> times, std::span<const Times> original, std::span<const double> shares) {
    std::size_t count = 0;
    for (const Times& each : times) count = std::max(count, each.samples_ms.size());
    std::vector<double> samples(count);
    for (const auto& [own, before, share] : std::views::zip(times, original, shares))
        for (std::size_t i = 0; i < count; ++i)
            samples[i] += original[0].median_ms * share * own.samples_ms[i % own.samples_ms.size()] / before.median_ms;
    return *summarize(samples);
}

void add_other_launches(Results& results, const SweepRequest& request, const SweepRunner& sweep) {
    const auto path = request.job.experiment.capture();
    if (!path || !results.capture || results.cancelled || !results.default_point ||
        results.default_point->status != Status::ok || !results.default_point->times)
        return;
    const auto launches = read_launch_captures(*path, results.remarks).value_or(std::vector<LaunchCapture>());
    std::vector<Results> others;
    std::vector<WeighedLaunch> weighed;
    double all_ns = 0;
    for (const auto& [file, capture, represented_ns] : launches) {
        if (!weighed.empty()) {
            auto other = request_on(request, file, results).and_then(sweep);
            results.cancelled |= other ? other->cancelled : other.error().kind == ErrorKind::cancelled;
            const bool is_replayed = other && other->capture && other->capture->times && other->default_point;
            if (!is_replayed && !results.cancelled)
                results.remarks.push_back(
                    fmt("Launch {} of the kernel could not be measured, so the verdict leaves it out. {}",
                        capture.origin.launch_index + 1,
                        !other                  ? other.error().message
                        : other->points.empty() ? ""
                                                : other->points[0].cause));
            if (!is_replayed) continue;
            others.push_back(std::move(*other));
        }
        const double weight = static_cast<double>(represented_ns + 1);
        weighed.emplace_back(capture.origin.launch_index, capture.config.grid, capture.config.block, weight);
        all_ns += weight;
    }
    if (others.empty()) return;

    std::vector<double> shares;
    shares.reserve(weighed.size());
    for (WeighedLaunch& launch : weighed) shares.push_back(launch.share /= all_ns);
    take_outcomes(*results.default_point, true, others);
    const auto original = all_times_of(*results.default_point, weighed.size());
    const auto weigh = [&](Point& point) {
        if (const auto times = all_times_of(point, weighed.size()); times && original)
            point.weighted_times = weighted_times(*times, *original, shares);
    };
    weigh(*results.default_point);
    for (Point& point : results.points) {
        if (point.same_as) continue;
        take_outcomes(point, point.configuration == results.default_point->configuration, others);
        weigh(point);
    }
    for (Point& point : results.points)
        if (const Point* first = point.same_as ? &results.points.at(*point.same_as) : nullptr)
            std::tie(point.status, point.cause, point.weighted_times) =
                std::tie(first->status, first->cause, first->weighted_times);
    if (original) results.capture->weighed_launches = std::move(weighed);
}

}  // namespace spillway
