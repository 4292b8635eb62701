#include "gui/model/variant_builds.hpp"

#include "engine/base/parallel.hpp"

namespace spillway::gui {

VariantBuilds::VariantBuilds(Tools& tools, LiveBuild& live) : tools_(tools), live_(live) {
    connect(&live, &LiveBuild::changed, this, &VariantBuilds::refresh);
}

void VariantBuilds::set_wanted(bool is_wanted) {
    is_wanted_ = is_wanted;
    refresh();
}

void VariantBuilds::refresh() {
    if (!is_wanted_ || live_.is_compiling()) return;
    const auto job = live_.job();
    if (!job || !tools_.pool()) return;
    const Cap cap = live_.choices().recipe.cap;
    if (compiled_ && run_alike(*compiled_, *job) && compiled_->experiment.text == job->experiment.text && cap == cap_)
        return;
    compiled_ = *job;
    cap_ = cap;
    entries_.clear();
    for (const std::string& name : job->experiment.variants) entries_.push_back({name});
    emit changed();
    lane_.start([this, common = *job, cap, pool = *tools_.pool()](const std::stop_token& stop, const Lane::Post& post) {
        parallel_for(common.experiment.variants.size(), [&](std::size_t i) {
            auto build = with_recipe(common, {cap, common.experiment.variants[i]}).and_then([&](const Job& own) {
                return inspect_kernel(*pool, own, stop);
            });
            post([this, i, build = std::move(build)] {
                entries_[i].build = build;
                emit changed();
            });
        });
    });
}

}  // namespace spillway::gui
