#include "app/cli/sweep_progress.hpp"

#include <algorithm>
#include <ranges>

#include "app/cli/console.hpp"
#include "engine/base/text.hpp"
#include "engine/results/outputs.hpp"
#include "engine/results/results_file.hpp"
#include "engine/sweep/parameters.hpp"
#include "engine/sweep/resuming.hpp"
#include "engine/worker/compile_pool.hpp"

namespace spillway::cli {
namespace {

bool is_launched(const Point& point) {
    return point.status != Status::not_launched;
}

std::ptrdiff_t launched_in(const Results& results) {
    return std::ranges::count_if(results.points, is_launched);
}

class Progress {
public:
    /// The file is left alone until there is more to put in it than the sweep that is resumed had.
    Progress(const SweepRequest& request, const CompilePool& pool, fs::path out)
        : pool_(pool), out_(std::move(out)), kept_(request.earlier ? launched_in(*request.earlier) : 0) {
        if (std::error_code error; fs::exists(out_, error) && (!is_file(out_) || out_.native().starts_with("/dev/")))
            out_.clear();
    }

    void operator()(const ResultsChange& change) {
        if (change.whole ? change.whole->is_search() : results_.is_search()) return follow_search(change);
        const bool is_first = told_.empty();
        for (const auto& [index, point] : change.points)
            launched_ += (is_launched(point) ? 1 : 0) - (is_launched(results_.points[index]) ? 1 : 0);
        apply_change(results_, change);
        if (change.whole) launched_ = launched_in(results_);
        keep(results_);
        if (is_first) {
            const auto configurations = std::views::transform(results_.points, &Point::configuration);
            tell("Sweeping " + describe_size({configurations.begin(), configurations.end()}));
            told_.resize(results_.points.size());
        }
        for (const auto& [index, point] : change.points) {
            if (point.is_pending || told_[index] || results_.cancelled || (!results_.gpu && point.resources)) continue;
            told_[index] = true;
            tell(fmt("[{}/{}] {}: {}", ++told_count_, told_.size(), label_of(point.configuration),
                     point.status == Status::ok ? format_number(point.times->median_ms) + " ms"
                                                : status_names[point.status]));
        }
    }

private:
    /// Tells only of points that are faster than all before them.
    void follow_search(const ResultsChange& change) {
        const bool is_first = !results_.is_search();
        apply_change(results_, change);
        launched_ = launched_in(results_);
        keep(results_);
        if (is_first)
            tell(fmt("Searching {} allowed points of {}", format_number(static_cast<double>(results_.space->allowed)),
                     format_number(results_.space->size)));
        for (const auto& [index, point] : change.points) {
            const auto cost = cost_of(point);
            if (!cost || *cost >= least_cost_) continue;
            least_cost_ = *cost;
            tell(fmt("[{}, {:.1f} s] {}: {} ms", index + 1, *point.tried_after_s, label_of(point.configuration),
                     format_number(point.times->median_ms)));
        }
    }

    /// A long sweep's file is written for every hundredth of its points. A failure shows at the last write.
    void keep(const Results& results) {
        if (out_.empty() || !results.gpu || launched_ <= kept_ + (std::ssize(results.points) / 100)) return;
        if (pool_.has_read(out_) || (!has_times(results) && holds_times(out_))) return;
        kept_ = launched_;
        std::ignore = write_file(out_, to_json(cut_short(results, "The sweep had not reached it.")), Sync::no);
    }

    const CompilePool& pool_;
    fs::path out_;
    std::ptrdiff_t kept_;
    Results results_;
    std::ptrdiff_t launched_ = 0;
    std::vector<bool> told_;
    std::size_t told_count_ = 0;
    double least_cost_ = HUGE_VAL;
};

}  // namespace

SweepObserver follow_sweep(const SweepRequest& request, const CompilePool& pool, const fs::path& out) {
    return Progress(request, pool, out);
}

}  // namespace spillway::cli
