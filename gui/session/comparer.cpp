#include "gui/session/comparer.hpp"

#include "engine/base/parallel.hpp"
#include "engine/base/text.hpp"

namespace spillway::gui {

Comparer::Comparer(Tools& tools, LiveBuild& live, FileJobs& jobs, const ResultsStore& store)
    : tools_(tools), live_(live), jobs_(jobs), store_(store) {
    connect(&live, &LiveBuild::changed, this, &Comparer::align);
    connect(&store, &ResultsStore::changed, this, [this] {
        // It is kept, since the sweep after an edit replaces these results.
        if (auto time = swept_time(pinned_, configuration_)) pinned_time_ = std::move(time);
        if (is_pinned_) emit changed();
    });
}

void Comparer::pin() {
    if (live_.shown().kernel != nullptr) start(live_.shown_configuration(), live_.shown().job, live_.shown());
}

void Comparer::pin(const Configuration& configuration) {
    start(configuration, live_.job().and_then([&](const Job& job) { return with_configuration(job, configuration); }),
          {});
}

void Comparer::pin(const Results& results, const Point& point) {
    const auto job = job_of(results, point);
    start(point.configuration, job, {});
    if (is_pinned_ && point.times) pinned_time_ = Timed{*job, *point.times, provenance(results), results.is_recorded};
}

void Comparer::pin_pair(const std::array<Inspection, 2>& builds,
                        const std::array<std::shared_ptr<CompilePool>, 2>& pools) {
    unpin();
    is_pinned_ = true;
    configuration_ = live_.shown_configuration();
    std::tie(pinned_, second_) = std::tie(builds[0], builds[1]);
    align();
    compile_runner_.start([=, this](const std::stop_token& stop, const JobRunner::Post& post) {
        parallel_for(builds.size(), [&](std::size_t i) {
            const auto sass = list_sass(pools.at(i)->toolchain(), *builds.at(i).build, *builds.at(i).kernel, stop);
            post([=, this] {
                if (sass) (i == 0 ? pinned_ : *second_).sass = std::make_shared<const Listing>(*sass);
                if (!sass) problem_ = sass.error().message;
                align();
            });
        });
    });
}

std::string Comparer::second_label() const {
    const std::string label = label_of(live_.shown_configuration());
    return !second_ ? label
                    : fmt("{}, {}, {}", label, second_->build->options.arch.name(),
                          compiler_label(second_->build->compiler, second_->build->compiler_version));
}

void Comparer::note_shown_time(const Results& results, const Point& point) {
    if (const auto job = job_of(results, point); job && point.times)
        other_time_ = Timed{*job, *point.times, provenance(results), results.is_recorded};
}

void Comparer::start(const Configuration& configuration, const Result<Job>& job, const Inspection& known) {
    unpin();
    if (!job || !tools_.pool()) return;
    is_pinned_ = true;
    configuration_ = configuration;
    const auto accept = [this](const Inspection& inspection) {
        pinned_ = inspection;
        problem_ = inspection.kernel == nullptr ? "The pinned build does not compile." : "";
        if (!pinned_time_) pinned_time_ = swept_time(pinned_, configuration_);
        align();
    };
    if (known.kernel != nullptr) accept(known);
    if (known.sass) return;
    compile_runner_.start([=, pool = *tools_.pool()](const std::stop_token& stop, const JobRunner::Post& post) {
        std::ignore =
            inspect(*pool, *job, known, std::nullopt, stop, [&](const Inspection& now) { post([=] { accept(now); }); });
    });
    emit changed();
}

void Comparer::unpin() {
    compile_runner_.abandon();
    is_pinned_ = false;
    pinned_ = {};
    second_.reset();
    pinned_time_.reset();
    problem_.clear();
    align();
    emit changed();
}

void Comparer::take_pinned_build_of(const Comparer& other) {
    const Inspection& wanted = other.pinned_;
    if (wanted.kernel == nullptr || other.second_) return unpin();
    if (wanted.kernel == pinned_.kernel && other.configuration_ == configuration_) return;
    start(other.configuration_, wanted.job, wanted);
    if (other.pinned_time_) pinned_time_ = other.pinned_time_;
    emit changed();
}

void Comparer::compare(Code code) {
    code_ = code;
    align();
}

void Comparer::align() {
    const auto listing_of = [&](const Inspection& side) { return code_ == Code::sass ? side.sass : side.ptx; };
    const std::pair wanted(listing_of(pinned_), listing_of(second()));
    if (std::exchange(aligned_, wanted) != wanted) {
        align_runner_.abandon();
        alignment_ = nullptr;
        if (wanted.first && wanted.second)
            align_runner_.start([this, before = wanted.first, after = wanted.second,
                                 sources = std::array{second().job.source, pinned_.job.source}](
                                    const std::stop_token&, const JobRunner::Post& post) {
                Alignment aligned{before, after, diff_listings(*before, *after), instruction_mix(*before, *after)};
                for (const auto& [listing, source] : std::views::zip(std::array{after, before}, sources)) {
                    SourceTexts texts(source);
                    for (const ListingLine& line : *listing)
                        if (line.origin && !aligned.source_lines.contains(line.location()))
                            aligned.source_lines[line.location()] = texts.line_at(line.location());
                }
                post([this, made = std::make_shared<const Alignment>(std::move(aligned))] {
                    alignment_ = made;
                    emit changed();
                });
            });
    }
    if (is_pinned_) emit changed();
}

std::string Comparer::pinned_label() const {
    std::vector<std::string> parts{label_of(configuration_)};
    const Inspection& shown = second();
    if (pinned_.kernel == nullptr || shown.kernel == nullptr) return parts.front();
    if (pinned_.kernel->name != shown.kernel->name) parts.insert(parts.begin(), pinned_.kernel->name);
    if (pinned_.job.source.path != shown.job.source.path)
        parts.insert(parts.begin(), pinned_.job.source.path.filename());
    else if (pinned_.job.source.text != shown.job.source.text)
        parts.emplace_back("before the edits");
    if (pinned_.build->options.arch != shown.build->options.arch) parts.push_back(pinned_.build->options.arch.name());
    if (pinned_.build->compiler != shown.build->compiler ||
        pinned_.build->compiler_version != shown.build->compiler_version)
        parts.push_back(compiler_label(pinned_.build->compiler, pinned_.build->compiler_version));
    return join(parts, ", ");
}

std::optional<Comparer::Timed> Comparer::swept_time(const Inspection& inspection,
                                                    const Configuration& configuration) const {
    const auto& results = store_.results();
    if (!results || inspection.kernel == nullptr || results->options.compiler != inspection.build->compiler)
        return std::nullopt;
    const Point* point = point_for(*results, configuration, inspection);
    if (point == nullptr || !point->times) return std::nullopt;
    return Timed{inspection.job, *point->times, provenance(*results), results->is_recorded};
}

std::vector<Change> Comparer::changes() const {
    const Inspection& shown = second();
    if (pinned_.kernel == nullptr || shown.kernel == nullptr) return {};
    std::vector<Change> all = changes_in_resources(pinned_, shown);
    std::erase_if(all, [](const Change& change) { return change.difference.empty(); });

    const bool was_timed = other_time_ && pinned_time_ && other_time_->place == pinned_time_->place &&
                           other_time_->job.kernel == shown.job.kernel && run_alike(other_time_->job, shown.job) &&
                           !differ(pinned_.header_hashes, shown.header_hashes);
    const auto now = was_timed ? other_time_ : swept_time(shown, live_.shown_configuration());
    const bool is_comparable = pinned_time_ && (!now || now->place == pinned_time_->place);
    const auto times_of = [](const Timed& timed) { return timed.times; };
    all.push_back(
        change_in_time(is_comparable ? pinned_time_.transform(times_of) : std::nullopt, now.transform(times_of)));
    if (now && now->is_recorded) all.back().name = "recorded time";
    return all;
}

void Comparer::time_both() {
    if (pinned_.kernel == nullptr || live_.shown().kernel == nullptr || second_) return;
    jobs_.launch(
        GpuJobKind::pair_timing,
        [this, a = pinned_.exact_job(), b = live_.shown().exact_job(), shown = live_.shown().job,
         pinned = pinned_.build, is_gone = differ(pinned_.header_hashes, live_.shown().header_hashes)](
            CompilePool& pool, const Gpu& gpu, const GpuTurn& turn) -> Result<GpuJob::Finish> {
            if (is_gone)
                return bad_input(
                    "A header has changed since the build was pinned, so it cannot be compiled again. Pin it again.");
            SPILLWAY_LET(pair, time_pair(pool, turn.launcher, a, b, gpu, turn.stop));
            for (const TimedBuild& side : pair)
                if (side.status != Status::ok || !side.times) return fail(ErrorKind::failed, side.problem);
            const Times before = *pair[0].times;
            const Times after = *pair[1].times;
            return [=, this] {
                if (pinned_.build != pinned) return;
                pinned_time_ = {a, before, "a pair"};
                other_time_ = {shown, after, "a pair"};
                emit changed();
            };
        });
}

}  // namespace spillway::gui
