#include "app/cli/sweep_progress.hpp"

#include <algorithm>
#include <ranges>

#include "app/cli/console.hpp"
#include "engine/base/text.hpp"
#include "engine/sweep/outputs.hpp"
#include "engine/sweep/results_file.hpp"
#include "engine/sweep/resuming.hpp"

namespace spillway::cli {
namespace {

std::ptrdiff_t launched_in(const Results& results) {
    return std::ranges::count_if(results.points,
                                 [](const Point& point) { return point.status != Status::not_launched; });
}

class Progress {
public:
    /// The file is left alone until there is more to put in it than the sweep that is resumed had.
    Progress(const SweepRequest& request, const CompilePool& pool, fs::path out)
        : pool_(pool), out_(std::move(out)), kept_(request.earlier ? launched_in(*request.earlier) : 0) {
        if (std::error_code error; fs::exists(out_, error) && (!is_file(out_) || out_.native().starts_with("/dev/")))
            out_.clear();
    }

    void operator()(const Results& results) {
        keep(results);
        if (told_.empty()) {
            const auto recipes = std::views::transform(results.points, &Point::recipe);
            tell("Sweeping " + describe_size({recipes.begin(), recipes.end()}));
        }
        told_.resize(results.points.size());
        for (std::size_t i = 0; i < told_.size(); ++i) {
            const Point& point = results.points[i];
            if (point.is_pending || told_[i] || results.cancelled || (!results.gpu && point.resources)) continue;
            told_[i] = true;
            tell(fmt("[{}/{}] {}: {}", std::ranges::count(told_, true), told_.size(), label_of(point.recipe),
                     point.status == Status::ok ? format_number(point.times->median_ms) + " ms"
                                                : status_names[point.status]));
        }
    }

private:
    /// A long sweep's file is written for every hundredth of its points. A failure shows at the last write.
    void keep(const Results& results) {
        const std::ptrdiff_t launched = launched_in(results);
        if (out_.empty() || !results.gpu || launched <= kept_ + (std::ssize(results.points) / 100)) return;
        if (pool_.has_read(out_) || (!has_times(results) && holds_times(out_))) return;
        kept_ = launched;
        std::ignore = write_file(out_, to_json(cut_short(results, "The sweep had not reached it.")), Sync::no);
    }

    const CompilePool& pool_;
    fs::path out_;
    std::ptrdiff_t kept_;
    std::vector<bool> told_;
};

}  // namespace

SweepObserver follow_sweep(const SweepRequest& request, const CompilePool& pool, const fs::path& out) {
    return Progress(request, pool, out);
}

}  // namespace spillway::cli
