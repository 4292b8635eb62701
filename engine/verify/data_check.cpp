#include "engine/verify/data_check.hpp"

#include <algorithm>
#include <cmath>

#include "engine/base/log.hpp"
#include "engine/base/text.hpp"
#include "engine/verify/usable_changes.hpp"

namespace spillway {
namespace {

DataSet with_changes(DataSet base, const DataSet& more, const std::vector<std::size_t>& chosen) {
    for (const std::size_t i : chosen)
        if (i < more.buffers.size())
            base.buffers.push_back(more.buffers[i]);
        else
            base.arguments.push_back(more.arguments[i - more.buffers.size()]);
    return base;
}

bool has_floats(const Buffer& buffer) {
    return std::ranges::any_of(buffer.runs, [](const Run& run) { return is_floating(run.scalar); });
}

/// Floats come first, as other integers are likelier to lead a kernel astray.
std::vector<BufferChange> changes_of(const Workload& workload, Variation variation, const auto& is_wanted) {
    std::vector<BufferChange> changes;
    for (const bool of_floats : {true, false})
        for (std::size_t i = 0; i < workload.buffers.size(); ++i)
            if (has_floats(workload.buffers[i]) == of_floats && is_wanted(i)) changes.push_back({i, variation});
    return changes;
}

std::string values_in(const std::vector<ArgumentChange>& arguments) {
    std::vector<std::string> values;
    values.reserve(arguments.size());
    for (const ArgumentChange& change : arguments) values.push_back(fmt("{} = {}", change.name, change.value));
    return join(values, ", ");
}

}  // namespace

DataCheck::DataCheck(Launcher& launcher, const LaunchPlan& plan, std::optional<double> reference_ms,
                     std::stop_token stop)
    : launcher_(launcher), plan_(plan), reference_ms_(reference_ms.value_or(HUGE_VAL)), stop_(std::move(stop)) {}

double DataCheck::reference_timeout_seconds() const {
    return std::min(plan_.timing.timeout_seconds, 0.5 + (20 * reference_ms_ / 1000));
}

Result<> DataCheck::check_alive() const {
    if (stop_.stop_requested()) return cancelled();
    if (const auto loss = launcher_.loss()) return std::unexpected(*loss);
    return {};
}

std::string DataCheck::names_of(const std::vector<std::size_t>& buffers) const {
    constexpr std::size_t most_named = 4;
    std::vector<std::string> names;
    for (const std::size_t i : buffers | std::views::take(most_named))
        names.push_back(fmt("'{}'", plan_.workload.buffers[i].name));
    return join(names, ", ") + (buffers.size() > most_named ? fmt(" and {} more", buffers.size() - most_named) : "");
}

Result<DataCheck::Found> DataCheck::find(const DataSet& base, const DataSet& more) {
    Found found{.data = base};
    const auto try_changes = [&](const std::vector<std::size_t>& chosen) -> Result<Tried> {
        const DataSet data = with_changes(base, more, chosen);
        const auto outcome = launcher_.check({data, std::nullopt, reference_timeout_seconds(), plan_.tolerance}, stop_);
        SPILLWAY_TRY(check_alive());
        if (outcome && outcome->why_unusable.empty()) {
            std::tie(found.data, found.outcome) = std::tie(data, *outcome);
            return Tried::usable;
        }
        found.why_unusable = outcome ? fmt("On other data {}.", outcome->why_unusable) : outcome.error().message;
        SPILLWAY_LOG(sweep, "The reference cannot run on {} changes. {}", chosen.size(), found.why_unusable);
        return outcome || outcome.error().kind == ErrorKind::bad_input ? Tried::unusable : Tried::broke;
    };
    const std::size_t count = more.buffers.size() + more.arguments.size();
    if (count == 0) return found;
    SPILLWAY_LET(changes, find_usable_changes(count, try_changes));
    for (const BufferChange& change : with_changes({}, more, changes.untried).buffers)
        found.untried.push_back(change.buffer);
    for (const BufferChange& change : with_changes({}, more, changes.unusable).buffers)
        found.unusable.push_back(change.buffer);
    return found;
}

Result<> DataCheck::find_all() {
    const Workload& workload = plan_.workload;
    const std::vector<Buffer>& buffers = workload.buffers;
    const auto has = [](const std::vector<std::size_t>& list, std::size_t i) { return std::ranges::contains(list, i); };
    SPILLWAY_LET(
        values,
        find({}, {changes_of(workload, Variation::values, [&](std::size_t i) { return !buffers[i].keeps_values; })}));
    values.preface = "On a second set of data";

    // A buffer that has kept its values may hold the output of an earlier launch, so it is tried too.
    const auto may_be_written = [&](std::size_t i) {
        const Buffer& buffer = buffers[i];
        return has(values.outcome.written, i) ||
               (buffer.checked && !buffer.is_constant && !has(values.outcome.varied, i) &&
                (!buffer.captured || buffer.captured->may_be_output));
    };
    SPILLWAY_LET(outputs, find({}, {changes_of(workload, Variation::output, may_be_written)}));
    outputs.check = Check::written;
    outputs.preface = "The kernel does not write all of its output: with other values there before the launch";

    at_best_ = {Judgement::passed(), Judgement::passed()};
    if (!outputs.untried.empty())
        at_best_->written = Judgement::not_checked(fmt("Whether it writes all of {} could not be checked. {}",
                                                       names_of(outputs.untried), outputs.why_unusable));
    else if (outputs.outcome.written.empty() && values.outcome.written.empty())
        at_best_->written = Judgement::not_checked("The reference writes no buffer that is checked.");
    std::vector<std::size_t> kept = values.unusable;
    kept.insert(kept.end(), values.untried.begin(), values.untried.end());
    if (values.outcome.varied.empty() && !kept.empty())
        at_best_->second_data =
            Judgement::not_checked("The reference cannot run on a second set of data. " + values.why_unusable);
    else if (!kept.empty())
        at_best_->second_data.remarks = {fmt(
            "The second set of data leaves {} unchanged, as the reference does not run soundly on other values there.",
            names_of(kept))};

    sets_ = {outputs, values};
    if (plan_.capture) SPILLWAY_TRY(find_wider(values, kept));
    SPILLWAY_TRY(find_repeats(values));
    if (std::ranges::all_of(sets_, [](const Found& found) { return found.outcome.written.empty(); }))
        at_best_->second_data = at_best_->written;
    return {};
}

/// An experiment file says what its values can be. A capture is only one example.
Result<> DataCheck::find_wider(const Found& values, const std::vector<std::size_t>& kept) {
    const auto may_change = [&](std::size_t i) {
        return !plan_.workload.buffers[i].keeps_values && !std::ranges::contains(kept, i);
    };
    DataSet wider{changes_of(plan_.workload, Variation::range, may_change)};
    DataSet narrower{changes_of(plan_.workload, Variation::narrow, [&](std::size_t i) {
        const Buffer& buffer = plan_.workload.buffers[i];
        return may_change(i) && buffer.captured && buffer.captured->is_typed && !has_floats(buffer) &&
               !std::ranges::contains(values.outcome.written, i);
    })};
    const auto arguments_of = [&](ArgumentChange::Kind kind) {
        auto changes = plan_.other_arguments;
        std::erase_if(changes, [&](const ArgumentChange& change) { return change.kind != kind; });
        return changes;
    };
    using enum ArgumentChange::Kind;
    wider.arguments = arguments_of(real);
    std::vector<DataSet> sets{wider, {changes_of(plan_.workload, Variation::sign, [&](std::size_t i) {
                                  return may_change(i) && has_floats(plan_.workload.buffers[i]);
                              })}};
    const std::size_t for_any_grid = sets.size();
    sets.insert(sets.end(), {narrower, {.arguments = arguments_of(smaller)}});
    // One at a time, since two sizes that are equal stay so if both change.
    constexpr std::size_t most_alone = 4;
    for (const ArgumentChange& change : arguments_of(one_less) | std::views::take(most_alone))
        sets.push_back({.arguments = {change}});
    if (const auto flags = arguments_of(larger); !flags.empty()) {
        sets.push_back({.arguments = arguments_of(smaller)});  // which leaves room for a stride or an offset
        sets.back().arguments.insert(sets.back().arguments.end(), flags.begin(), flags.end());
    }
    for (std::size_t i = 0; i < sets.size(); ++i) {
        SPILLWAY_LET(found, find(values.data, sets[i]));
        found.needs_captured_grid = i >= for_any_grid;
        found.preface =
            values.preface + (found.data.arguments.empty() ? "" : ", with " + values_in(found.data.arguments));
        if (found.data != values.data) sets_.push_back(std::move(found));
    }
    return {};
}

/// A count or a minimum can come out right by chance, so a kernel with little output gets more sets, if it is quick.
Result<> DataCheck::find_repeats(const Found& values) {
    constexpr std::uint64_t little_output_bytes = 1024;
    constexpr double quick_ms = 2;
    constexpr double very_quick_ms = 0.1;
    std::uint64_t bytes = 0;
    for (const std::size_t i : values.outcome.written) bytes += plan_.workload.buffers[i].bytes();
    if (values.outcome.varied.empty() || bytes > little_output_bytes || reference_ms_ > quick_ms) return {};
    const std::uint64_t repeats = plan_.capture && reference_ms_ <= very_quick_ms ? 256 : 16;
    for (std::uint64_t seed = 1; seed <= repeats; ++seed) {
        Found repeat = values;
        repeat.data.seed = seed;
        if (const bool is_among_last = seed + 4 > repeats; is_among_last && plan_.capture)
            for (const BufferChange& change : values.data.buffers)
                repeat.data.buffers.push_back({change.buffer, Variation::end});
        const auto outcome =
            launcher_.check({repeat.data, std::nullopt, reference_timeout_seconds(), plan_.tolerance}, stop_);
        SPILLWAY_TRY(check_alive());
        if (!outcome) break;
        if (outcome->why_unusable.empty()) sets_.push_back(std::move(repeat));
    }
    return {};
}

Result<Judgement> DataCheck::compare(const Found& found, const Launch& launch) {
    // The reference goes first and alone, so that a fault after it is the launch's own.
    auto outcome = launcher_.check({found.data, std::nullopt, reference_timeout_seconds(), plan_.tolerance}, stop_);
    const bool has_reference = outcome && outcome->why_unusable.empty();
    if (has_reference)
        outcome = launcher_.check({found.data, launch, plan_.timing.timeout_seconds, plan_.tolerance}, stop_);
    SPILLWAY_TRY(check_alive());
    if (!has_reference || (!outcome && outcome.error().kind == ErrorKind::bad_input))
        return Judgement::not_checked(
            "The comparison on a second set of data failed. " +
            (outcome ? fmt("The reference is no good there: {}.", outcome->why_unusable) : outcome.error().message));
    if (!outcome)
        return Judgement::failed(status_of(outcome.error()), fmt("{}: {}", found.preface, outcome.error().message));
    if (outcome->mismatch.empty()) return Judgement::passed();
    std::vector<std::size_t> inputs = found.outcome.varied;
    std::erase_if(inputs, [&](std::size_t i) { return std::ranges::contains(found.outcome.written, i); });
    const std::string changed =
        inputs.empty() || !found.data.arguments.empty() ? "" : fmt(" That set changes {}.", names_of(inputs));
    return Judgement::failed(
        Status::mismatch,
        fmt("{}, {}{}", found.preface, outcome->mismatch,
            found.check == Check::written
                ? ""
                : changed + " If the kernel may rely on an argument's values, name that in check.keep."));
}

Result<std::vector<DataJudgements>> DataCheck::judge(std::span<const Launch> launches) {
    if (launches.empty()) return {};
    if (!at_best_) SPILLWAY_TRY(find_all());
    std::vector<DataJudgements> judged(launches.size(), *at_best_);
    for (const Found& found : sets_)
        for (auto [launch, judgements] : std::views::zip(launches, judged)) {
            // With smaller sizes or indices threads overlap, and which thread writes last then depends on its shape.
            const LaunchConfig& config = launch.call.config;
            if (found.data == DataSet{} || (found.needs_captured_grid && (config.grid != plan_.capture->config.grid ||
                                                                          config.block != plan_.capture->config.block)))
                continue;
            if (judgements.written.kind == Judgement::Kind::failed)
                judgements.second_data = Judgement::not_checked("It failed an earlier check.");
            if (judgements.written.kind == Judgement::Kind::failed ||
                judgements.second_data.kind == Judgement::Kind::failed)
                continue;
            SPILLWAY_LET(judgement, compare(found, launch));
            if (judgement.kind != Judgement::Kind::passed)
                (found.check == Check::written ? judgements.written : judgements.second_data) = judgement;
        }
    return judged;
}

}  // namespace spillway
