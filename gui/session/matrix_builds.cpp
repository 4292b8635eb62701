#include "gui/session/matrix_builds.hpp"

#include "engine/base/parallel.hpp"
#include "engine/compile/releases.hpp"

namespace spillway::gui {

MatrixBuilds::MatrixBuilds(Tools& tools, LiveBuild& live, Comparer& comparer)
    : tools_(tools), live_(live), comparer_(comparer) {
    connect(&live, &LiveBuild::changed, this, &MatrixBuilds::refresh);
}

void MatrixBuilds::set_wanted(bool is_wanted) {
    is_wanted_ = is_wanted;
    refresh();
}

const Result<Inspection>* MatrixBuilds::build_at(const Place& place) const {
    const auto found = builds_.find(place);
    return found == builds_.end() ? nullptr : &found->second;
}

void MatrixBuilds::find_axes() {
    std::set<Arch> archs{{75}, {80}, {86}, {89}, {90}, {100}, {120}, live_.shown().build->options.arch};
    if (!std::ranges::equal(archs, archs_)) pair_.reset();
    archs_.assign(archs.begin(), archs.end());
    if (!pools_.empty() && pools_.front() == *tools_.pool()) return;
    pools_ = {*tools_.pool()};
    for (const Toolchain& toolkit : installed_toolkits())
        if (toolkit.root != pools_.front()->toolchain().root) pools_.push_back(std::make_shared<CompilePool>(toolkit));
}

void MatrixBuilds::refresh() {
    const Inspection& shown = live_.shown();
    if (!comparer_.has_own_second()) pair_.reset();
    // The SASS of the shown build comes first.
    const bool is_ready = !live_.is_compiling() && (shown.sass || !shown.sass_problem.empty()) && tools_.pool();
    if ((!is_wanted_ && !pair_) || !is_ready || (shown.build == followed_ && shown.kernel == kernel_)) return;
    std::tie(followed_, kernel_) = std::tie(shown.build, shown.kernel);
    find_axes();
    builds_.clear();
    emit changed();
    runner_.start([this, job = shown.exact_job(), archs = archs_, pools = pools_](const std::stop_token& stop,
                                                                                  const JobRunner::Post& post) {
        parallel_for(archs.size() * pools.size(), [&](std::size_t i) {
            const Place place{i / pools.size(), i % pools.size()};
            Job own = job;
            own.options.arch = archs[place.arch];
            post([this, place, build = inspect_kernel(*pools[place.toolkit], own, stop)] {
                builds_.insert_or_assign(place, build);
                if (pair_ && comparer_.has_own_second() && (place == pair_->first || place == pair_->second))
                    hand_over_pair();
                emit changed();
            });
        });
    });
}

void MatrixBuilds::compare(const Place& first, const Place& second) {
    pair_ = {first, second};
    hand_over_pair();
}

void MatrixBuilds::hand_over_pair() {
    const auto* first = build_at(pair_->first);
    const auto* second = build_at(pair_->second);
    if (first != nullptr && second != nullptr && *first && *second)
        comparer_.pin_pair({**first, **second}, {pools_.at(pair_->first.toolkit), pools_.at(pair_->second.toolkit)});
}

}  // namespace spillway::gui
