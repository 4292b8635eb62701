#include "engine/report/review.hpp"

#include <algorithm>

#include "engine/base/text.hpp"
#include "engine/compile/flags.hpp"
#include "engine/report/scheduling.hpp"
#include "engine/results/verdict.hpp"
#include "engine/sweep/kernel_profile.hpp"
#include "engine/sweep/profiling.hpp"

namespace spillway {
namespace {

bool is_swept_code(const Inspection& seen, const Point& point) {
    const Resources& now = seen.kernel->resources;
    return !point.resources || (now.registers == point.resources->registers && now.frame == point.resources->frame &&
                                now.callees == point.resources->callees);
}

std::string basis_for(const Inspection& seen, const Point& point) {
    std::string basis = fmt("From the code that {} makes{}: those that need an instrumented launch are left out.",
                            compiler_label(seen.build->compiler, seen.build->compiler_version),
                            point.profile ? " and the sweep's samples" : ", with no launch");
    const Resources& now = seen.kernel->resources;
    if (const auto& then = point.resources; !is_swept_code(seen, point))
        basis += fmt(" It is not the code that was swept: it has {} registers and {} bytes of stack, for {} and {}.",
                     now.registers, now.total_frame().stack_bytes, then->registers, then->total_frame().stack_bytes);
    if (!seen.sass) basis += " So are those that need the SASS. " + seen.sass_problem;
    return basis;
}

Result<Review> review_point(CompilePool& pool, const Results& results, const Point& point,
                            const std::stop_token& stop) {
    SPILLWAY_LET(job, job_of(results, point));
    SPILLWAY_LET(seen, inspect_kernel(pool, job, stop));
    const auto target = results.gpu.transform([](const Gpu& gpu) { return Target{gpu}; });
    SPILLWAY_TRY(inspect(
        pool, job, Inspection(seen), target, stop, [&](const Inspection& now) { seen = now; }, WithPressure::no));
    return Review{.findings = findings_on(seen, results.gpu ? &*results.gpu : nullptr, nullptr,
                                          is_swept_code(seen, point) ? point.profile.get() : nullptr,
                                          measured_step(results, point)),
                  .basis = basis_for(seen, point),
                  .loops = seen.sass ? loops_table(*seen.sass, summarize_loops(*seen.sass)) : Table{}};
}

/// The first series as built, whether or not that was swept.
Point as_it_stands(const Results& results) {
    if (results.default_point) return *results.default_point;
    const Point& first = results.points.front();
    Configuration configuration = first.configuration.series();
    configuration.cap = built_cap(results.options);
    const auto swept = std::ranges::find(results.points, configuration, &Point::configuration);
    return swept != results.points.end() ? *swept : Point{configuration, first.kernel};
}

}  // namespace

std::vector<Review> review_results(CompilePool& pool, const Results& results, const std::stop_token& stop) {
    std::vector<Review> reviews;
    if (results.points.empty()) return reviews;
    const auto add = [&](const Point& point, std::string_view subject) {
        const auto review = review_point(pool, results, point, stop);
        reviews.push_back(review ? *review : failed_review(review.error()));
        reviews.back().subject = fmt("{} ({})", subject, label_of(point.configuration));
    };
    const Point default_point = as_it_stands(results);
    add(default_point, "The source as written");
    const auto verdict = verdict_on(results);
    if (verdict && !verdict->leave_as_it_is && reviews.front().is_made &&
        results.points[verdict->best].configuration != default_point.configuration)
        add(results.points[verdict->best], "The fastest");
    return reviews;
}

Review failed_review(const Error& error) {
    return {.basis = "Findings come from compiling the source again, and that failed. " + error.message,
            .is_made = false};
}

}  // namespace spillway
