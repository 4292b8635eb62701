#include "engine/check/check.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "engine/base/text.hpp"
#include "engine/check/baseline_pairing.hpp"
#include "engine/device/launch_resources.hpp"
#include "engine/project/identity.hpp"
#include "engine/source/kernel_name.hpp"

namespace spillway {
namespace {

using Messages = std::vector<CheckMessage>;

CheckMessage about(const SizedKernel& sized, Severity severity, Rule rule, const std::string& predicate,
                   std::optional<double> value = {}, std::optional<double> limit = {}) {
    return {rule, {.severity = severity, .message = predicate}, sized.footprint.name, value, limit, {.kernel = &sized}};
}

CheckMessage about_file(Severity severity, Rule rule, const std::string& message, std::optional<int> line = {}) {
    return {rule, {.severity = severity, .line = line, .message = message}};
}

/// Gives a file's messages their places and their kernels' names, and puts them in that order. A binary has no lines.
void place_messages(const Sizing& sizing, Messages& messages) {
    for (auto& [rule, diagnostic, kernel, value, limit, subject, not_judged] : messages) {
        subject.file = &sizing;
        if (subject.kernel != nullptr && rule != Rule::not_judged)
            diagnostic.message.insert(0, subject.kernel->label(sizing.file) + " ");
        if (!diagnostic.file.empty()) continue;
        const Location location = subject.kernel != nullptr ? subject.kernel->location : Location{};
        diagnostic.file = location.file(sizing.file);
        if (!sizing.is_binary && !diagnostic.line) diagnostic.line = std::max(location.line(), 1);
    }
    std::ranges::stable_sort(messages, {}, [](const CheckMessage& message) {
        return std::tie(message.diagnostic.file, message.diagnostic.line);
    });
}

std::string local_use(const SizedKernel& sized) {
    const auto bytes = sized.footprint.local_bytes;
    if (sized.stack.recurses) return "recurses, so its local memory has no bound";
    if (sized.stack.allocates) return "calls alloca, so its local memory has no bound";
    if (sized.resources.is_lower_bound) return "could not be linked, so its local memory is unknown";
    if (sized.resources.unbounded_stack) return "has a stack with no bound";
    if (!bytes) return "makes a call that cannot be followed, so its local memory is unknown";
    const int of_callees = *bytes - sized.resources.frame.stack_bytes;
    return fmt("uses {} bytes of local memory{}", *bytes,
               of_callees > 0 ? fmt(" ({} in functions that it calls)", of_callees) : "");
}

std::string register_use(const SizedKernel& sized) {
    const Resources& used = sized.resources;
    return used.is_lower_bound ? fmt("could not be linked, so its {} registers are only a lower bound", used.registers)
                               : fmt("uses {} registers", used.registers);
}

std::optional<int> known_registers(const SizedKernel& sized) {
    return sized.resources.is_lower_bound ? std::nullopt : std::optional(sized.footprint.registers);
}

std::string occupancy_with(const Occupancy& occupancy, int threads, bool is_guessed) {
    return fmt("has {} occupancy with {} threads per block (limited by {}){}", format_percent(occupancy.fraction),
               threads, describe(occupancy.limiters), is_guessed ? ", in a launch that is guessed" : "");
}

/// 0.333 asks for a third, and 0.667 for two: a limit is met if the occupancy rounds to it, as it is printed.
bool falls_short(double occupancy, double least) {
    return occupancy < least - 0.00051 || (occupancy == 0 && least > 0);
}

void check_limits(const SizedKernel& sized, const Limits& wanted, Messages& messages) {
    const Footprint& now = sized.footprint;
    if (const auto most = wanted.max_registers; most && (!known_registers(sized) || now.registers > *most))
        messages.push_back(about(sized, Severity::error, Rule::max_regs,
                                 fmt("{}; the limit is {}.", register_use(sized), *most), known_registers(sized),
                                 most));
    if (const auto most = wanted.max_local_bytes; most && (!now.local_bytes || now.local_bytes > most))
        messages.push_back(about(sized, Severity::error, Rule::max_local,
                                 fmt("{}; the limit is {}.", local_use(sized), *most), now.local_bytes, most));
    for (const auto& [path, most] : wanted.max_slow_paths)
        if (!sized.slow_paths)
            messages.push_back(about(sized, Severity::error, Rule::max_slow_path,
                                     fmt("has an unknown {} count. It is counted from sm_70 on, and only in a kernel "
                                         "that calls no separately compiled function.",
                                         slow_path_names[path]),
                                     {}, most));
        else if (const int count = (*sized.slow_paths)[path]; count > most)
            messages.push_back(about(sized, Severity::error, Rule::max_slow_path,
                                     fmt("has {} {}; the limit is {}.", count, slow_path_meanings[path], most), count,
                                     most));
    const auto least = wanted.min_occupancy;
    if (least && !now.occupancy)
        messages.push_back(about(sized, Severity::error, Rule::min_occupancy,
                                 "has an unknown occupancy. " + sized.why_no_occupancy, {}, least));
    else if (least && falls_short(*now.occupancy, *least))
        messages.push_back(
            about(sized, Severity::error, Rule::min_occupancy,
                  fmt("{}; the minimum is {}.", occupancy_with(*sized.occupancy, *now.block, now.launch_is_guessed),
                      format_percent(*least)),
                  now.occupancy, least));
}

void check_coverage(const SizedKernel& sized, Messages& messages) {
    std::vector<std::string> calls;
    if (sized.stack.calls_indirectly) calls.emplace_back("through a pointer");
    for (const std::string& symbol : sized.stack.undefined)
        calls.push_back(fmt("to {}, which is in another file", without_parameters(readable_signature(symbol))));
    for (const std::string& call : calls)
        messages.push_back(about(sized, Severity::warning, Rule::coverage,
                                 fmt("makes a call {}. What that function takes may not be in its figures.", call)));
    if (!sized.footprint.spill_bytes)
        messages.push_back(about(sized, Severity::warning, Rule::coverage,
                                 "has spill bytes that are not usable: ptxas reported a negative number."));
}

void compare_occupancy(const SizedKernel& sized, const Footprint& then, const Arch& arch, Messages& messages) {
    if (!then.occupancy) return;
    if (!sized.occupancy) {
        messages.push_back(about(sized, Severity::error, Rule::baseline_occupancy,
                                 "has an unknown occupancy. " + sized.why_no_occupancy, {}, then.occupancy));
        return;
    }
    const auto [now, threads] = comparable_occupancy(sized, then, arch);
    if (now.fraction == *then.occupancy) return;
    messages.push_back(
        about(sized, now.fraction < *then.occupancy ? Severity::error : Severity::note, Rule::baseline_occupancy,
              fmt("{}; the baseline has {}{}.", occupancy_with(now, threads, then.launch_is_guessed),
                  format_percent(*then.occupancy), threads == *then.block ? "" : fmt(" with {}", *then.block)),
              now.fraction, then.occupancy));
}

void compare(const SizedKernel& sized, const Footprint& then, const Arch& arch, Messages& messages) {
    const auto compare_count = [&](Rule rule, std::optional<int> count, std::optional<int> old,
                                   const std::string& use) {
        if (count == old) return;
        const bool is_worse = !count || (old && count > old);
        messages.push_back(about(sized, is_worse ? Severity::error : Severity::note, rule,
                                 fmt("{}; the baseline has {}.", use, old ? std::to_string(*old) : "no known bound"),
                                 count, old));
    };
    const Footprint& now = sized.footprint;
    compare_count(Rule::baseline_regs, known_registers(sized), then.registers, register_use(sized));
    compare_count(Rule::baseline_local, now.local_bytes, then.local_bytes, local_use(sized));
    if (!now.spill_instructions && !then.spill_instructions)
        compare_count(Rule::baseline_spills, now.spill_bytes, then.spill_bytes,
                      now.spill_bytes ? fmt("has {} bytes of spill stores and loads", *now.spill_bytes)
                                      : "has spill bytes that ptxas reported as negative");
    if (now.spill_instructions && then.spill_instructions)
        compare_count(Rule::baseline_spills, now.spill_instructions, then.spill_instructions,
                      fmt("has {} spill and refill instructions", *now.spill_instructions));
    compare_occupancy(sized, then, arch, messages);
}

void compare_builds(const Sizing& sizing, const std::string& name, const Baseline& then, Messages& messages) {
    const Sizing bare{sizing.file, sizing.compiler, sizing.compiler_version, sizing.options};
    const Baseline now = baseline_of(bare);
    const auto compare_part = [&](std::string_view part, const std::string& ours, const std::string& theirs) {
        if (ours == theirs) return;
        messages.push_back(
            about_file(Severity::warning, Rule::baseline_build,
                       fmt("The baseline has {} '{}' and this build '{}', which alone can change the figures.", part,
                           theirs.empty() ? "(none)" : theirs, ours.empty() ? "(none)" : ours)));
    };
    compare_part(sizing.is_binary ? "the file" : "the source", name, then.file);
    compare_part("the compiler", now.compiler, then.compiler);
    compare_part("the options", now.options, then.options);
}

CheckMessage message_for(const NotJudged& what, const SizedKernel* kernel = nullptr) {
    return {.rule = Rule::not_judged,
            .diagnostic =
                {Severity::error, what.file, what.line > 0 ? std::optional(what.line) : std::nullopt, {}, what.text()},
            .kernel = what.kernel,
            .subject = {.kernel = kernel},
            .not_judged = what};
}

class Checker {
public:
    Checker(const Project& project, const Requirements& wanted, const std::vector<Excluded>& excluded)
        : project_(project), wanted_(wanted) {
        for (const Excluded& each : excluded) used_lines_.insert(each.entry_line);
        if (wanted_.baselines) pairing_ = pair_with_baseline(project, *wanted_.baselines);
        for (auto& [file, kernels] : pairing_.gone_kernels) {
            std::erase_if(kernels, [&](const Footprint* old) { return is_excluded(*file, old->signature); });
            if (!kernels.empty()) capabilities_with_gone_.insert(file->arch.capability);
        }
    }

    Messages run() {
        Messages all;
        for (const Sizing& sizing : project_.files) {
            Messages own = sizing.succeeded ? check_file(sizing) : Messages();
            place_messages(sizing, own);
            std::ranges::move(own, std::back_inserter(all));
        }
        // A kernel must not get out of its baseline by a new name, nor a check pass that has judged nothing.
        for (CheckMessage& message : all)
            if (message.rule == Rule::baseline_kernels && message.subject.kernel != nullptr && judged_ == 0)
                message.diagnostic.severity = Severity::error;
        check_gone_files(all);
        check_entries(all);
        if (project_.kernel_count() == 0 && passes(project_, all))
            all.push_back(about_limits_file(Severity::error, 1, "Every kernel is excluded, so nothing was judged."));
        return all;
    }

private:
    [[nodiscard]] fs::path path_of(const Baseline& old) const {
        return wanted_.baselines->is_of_project ? (wanted_.baselines->folder / old.file).lexically_normal()
                                                : project_.files.front().file;
    }

    bool is_excluded(const Baseline& old, const std::string& signature) {
        const auto& entries = wanted_.entries.exclusions;
        const auto entry = std::ranges::find_if(
            entries, [&](const Selector& each) { return each.matches(path_of(old), old.arch, "", signature); });
        if (entry != entries.end()) used_lines_.insert(entry->line);
        return entry != entries.end();
    }

    [[nodiscard]] CheckMessage about_limits_file(Severity severity, int line, const std::string& message) const {
        return {Rule::coverage, {severity, fs::absolute(wanted_.limits_file), line, {}, message}};
    }

    void check_gone_files(Messages& messages) {
        for (const Baseline* old : pairing_.deleted_files)
            messages.push_back(
                {Rule::baseline_kernels,
                 {Severity::warning,
                  path_of(*old),
                  {},
                  {},
                  fmt("The baseline has this file for {}, and it no longer exists.", old->arch.name())}});
        const auto archs = project_.archs();
        for (const Baseline* old : pairing_.unbuilt_files) {
            const bool has_arch = std::ranges::contains(archs, old->arch.capability, &Arch::capability);
            if ((has_arch && pairing_.gone_kernels[old].empty()) || is_excluded(*old, "")) continue;
            messages.push_back(message_for(
                {path_of(*old), old->arch,
                 old->options.empty()
                     ? "The baseline has it, and it is no longer built."
                     : fmt("The baseline has it with the options '{}', and it is no longer built with those.",
                           old->options),
                 "If that is meant, save the baseline again, without --baseline."}));
        }
    }

    void check_entries(Messages& messages) const {
        if (!project_.is_whole()) return;
        for (const auto& [selector, limits] : wanted_.entries.limits)
            if (!used_lines_.contains(selector.line))
                messages.push_back(about_limits_file(judged_ > 0 ? Severity::warning : Severity::error, selector.line,
                                                     "This [[limit]] matches no kernel."));
        for (const Selector& selector : wanted_.entries.exclusions)
            if (!used_lines_.contains(selector.line))
                messages.push_back(
                    about_limits_file(Severity::warning, selector.line, "This [[exclude]] matches nothing."));
    }

    Limits limits_for(const Sizing& sizing, const SizedKernel& sized) {
        Limits limits = wanted_.limits;
        for (const auto& [selector, own] : wanted_.entries.limits) {
            if (!selector.matches(sizing, sized)) continue;
            limits.add(own);
            used_lines_.insert(selector.line);
        }
        return limits;
    }

    static NotJudged kernel_not_judged(const Sizing& sizing, const SizedKernel& sized, const std::string& reason,
                                       const std::string& remedy) {
        return {sized.location.file(sizing.file), sizing.options.arch,  reason, remedy,
                sized.label(sizing.file),         sized.location.line()};
    }

    void check_kernel(const Sizing& sizing, const SizedKernel& sized, const Limits& limits, Messages& messages) const {
        const std::size_t had = messages.size();
        check_limits(sized, limits, messages);
        // With nothing to hold it to, the figures are being saved.
        if (sized.resources.is_lower_bound && !wanted_.has_limit() && !wanted_.baselines)
            messages.push_back(about(sized, Severity::error, Rule::coverage, register_use(sized) + "."));
        if (sized.resources.is_lower_bound && messages.size() > had)
            messages[had].not_judged = kernel_not_judged(
                sizing, sized, "It is relocatable code that could not be linked, or not in one way only.",
                fmt("Check the program that it is linked into, {}", or_exclude));
        const bool has_failed =
            std::ranges::contains(messages | std::views::drop(had), Rule::min_occupancy, &CheckMessage::rule);
        if (limits.min_occupancy > 0 && !has_failed && (sized.block_is_guessed || !sized.guesses.empty()))
            messages.push_back(message_for(
                kernel_not_judged(
                    sizing, sized,
                    sized.guesses.empty() ? "Its occupancy depends on its block, which is not known."
                                          : fmt("Its occupancy rests on a guess: {}.", join(sized.guesses, " and ")),
                    sizing.is_binary          ? "Give the block with --block."
                    : !sized.block_is_guessed ? "Give launch.shared in the experiment file."
                                              : "Give the launch in the experiment file, or the block with --block."),
                &sized));
        if (!sizing.is_binary) check_coverage(sized, messages);
        const bool knows_block = sized.demand && !sized.block_is_guessed && sized.guesses.empty();
        if (const auto problem =
                knows_block ? why_block_does_not_fit(sizing.options.arch.capability, *sized.demand) : std::nullopt)
            messages.push_back(about(sized, Severity::error, Rule::cannot_launch,
                                     fmt("cannot be launched. {} {}", problem->cause, problem->remedy)));
    }

    Messages check_file(const Sizing& sizing) {
        Messages messages;
        bool assumes_no_shared = false;
        for (const SizedKernel& sized : sizing.kernels) {
            const Limits limits = limits_for(sizing, sized);
            judged_ += limits.has_any() ? 1 : 0;
            assumes_no_shared |= limits.min_occupancy && sized.footprint.launch_is_guessed && !sized.block_is_guessed;
            check_kernel(sizing, sized, limits, messages);
        }
        if (assumes_no_shared && !sizing.compiler)
            messages.push_back(about_file(Severity::warning, Rule::coverage,
                                          "A binary does not record its launches. Occupancy is judged with no dynamic "
                                          "shared memory."));
        for (const NotJudged& each : sizing.not_judged)
            if (reported_.insert(each).second) messages.push_back(message_for(each));
        for (const Diagnostic& note : sizing.guard_notes) messages.push_back({Rule::coverage, note});
        if (wanted_.baselines) check_baseline(sizing, messages);
        return messages;
    }

    void check_baseline(const Sizing& sizing, Messages& messages) {
        const Baseline* baseline = pairing_.files[&sizing];
        if (baseline != nullptr) compare_builds(sizing, wanted_.baselines->name_of(sizing.file), *baseline, messages);
        const bool may_be_renamed = capabilities_with_gone_.contains(sizing.options.arch.capability);
        for (const SizedKernel& sized : sizing.kernels) {
            const auto saved = pairing_.kernels.find(&sized);
            if (saved == pairing_.kernels.end()) {
                messages.push_back(
                    about(sized, may_be_renamed ? Severity::error : Severity::warning, Rule::baseline_kernels,
                          fmt("is not in the baseline{}. Save the baseline again.",
                              may_be_renamed ? ", and may be one of its kernels under a new name" : "")));
                continue;
            }
            const auto& [file, then] = saved->second;
            ++judged_;
            if (then->occupancy && !then->launch_is_guessed &&
                std::ranges::any_of(sized.guesses,
                                    [](const std::string& guess) { return guess.starts_with("launch.shared"); }))
                messages.push_back(message_for(
                    kernel_not_judged(sizing, sized,
                                      "Its dynamic shared memory is no longer known, as it was for the baseline.",
                                      "Give launch.shared in the experiment file, or save the baseline again."),
                    &sized));
            if (stable_signature(sized.footprint.signature) != stable_signature(then->signature))
                messages.push_back(about(sized, Severity::warning, Rule::baseline_kernels,
                                         fmt("is compared with the baseline's {}, which is gone.", then->signature)));
            else if (file != baseline)
                messages.push_back(
                    about(sized, Severity::note, Rule::baseline_kernels, fmt("has moved here from {}.", file->file)));
            compare(sized, *then, sizing.options.arch, messages);
        }
        for (const Footprint* old : pairing_.gone_kernels[baseline]) {
            messages.push_back(about_file(Severity::warning, Rule::baseline_kernels,
                                          fmt("{} is in the baseline but not in this build.", old->name)));
            messages.back().kernel = old->name;
        }
    }

    const Project& project_;
    const Requirements& wanted_;
    BaselinePairing pairing_;
    std::set<int> capabilities_with_gone_;  // for which the baseline has a kernel that the project lacks
    std::set<int> used_lines_;              // of the entries of the limits file that match something
    std::set<NotJudged> reported_;
    std::size_t judged_ = 0;  // kernels
};

}  // namespace

Result<std::vector<CheckMessage>> check_project(const Project& project, const Requirements& requirements,
                                                const std::vector<Excluded>& excluded) {
    const auto archs = project.archs();
    const auto is_built = [&](const Baseline& old) {
        return std::ranges::contains(archs, old.arch.capability, &Arch::capability);
    };
    if (const auto& saved = requirements.baselines;
        saved && !saved->files.empty() && !archs.empty() && std::ranges::none_of(saved->files, is_built))
        return bad_input(fmt("The baseline is for {}, and says nothing of {}. Save one for each architecture.",
                             saved->files.front().arch.name(), archs.front().name()));
    return Checker(project, requirements, excluded).run();
}

std::vector<NotJudged> not_judged_in(const Project& project, const std::vector<CheckMessage>& messages) {
    const auto own = project.not_judged();
    std::set<NotJudged> all(own.begin(), own.end());
    for (const CheckMessage& message : messages)
        if (message.not_judged) all.insert(*message.not_judged);
    return {all.begin(), all.end()};
}

bool passes(const Project& project, const std::vector<CheckMessage>& messages) {
    return project.is_whole() && count_errors(messages) == 0;
}

std::size_t count_errors(const std::vector<CheckMessage>& messages) {
    return std::ranges::count(messages, Severity::error,
                              [](const CheckMessage& message) { return message.diagnostic.severity; });
}

std::string to_string(const CheckMessage& message) {
    return fmt("{} [{}]", to_string(message.diagnostic), rule_names[message.rule]);
}

}  // namespace spillway
