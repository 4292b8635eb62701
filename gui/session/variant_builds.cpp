#include "gui/session/variant_builds.hpp"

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
    const Cap cap = live_.choices().configuration.cap;
    if (compiled_ && run_alike(*compiled_, *job) && compiled_->experiment.text == job->experiment.text && cap == cap_)
        return;
    compiled_ = *job;
    cap_ = cap;
    entries_.clear();
    for (const std::string& name : job->experiment.variants) entries_.push_back({name});
    emit changed();
    runner_.start(
        [this, common = *job, cap, pool = *tools_.pool()](const std::stop_token& stop, const JobRunner::Post& post) {
            std::vector<Result<Job>> configured;
            std::vector<Job> jobs;
            jobs.reserve(common.experiment.variants.size());
            for (const std::string& name : common.experiment.variants)
                jobs.push_back(configured.emplace_back(with_configuration(common, {cap, name})).value_or(common));
            std::ignore = compile_with_one_compiler(*pool, jobs, stop);
            parallel_for(jobs.size(), [&](std::size_t i) {
                auto build = configured[i].and_then([&](const Job&) { return inspect_kernel(*pool, jobs[i], stop); });
                post([this, i, build = std::move(build)] {
                    entries_[i].build = build;
                    emit changed();
                });
            });
        });
}

}  // namespace spillway::gui
