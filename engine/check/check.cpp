#include "engine/check/check.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "engine/base/text.hpp"
#include "engine/project/pairing.hpp"
#include "engine/source/kernel_name.hpp"

namespace spillway {
namespace {

using Messages = std::vector<CheckMessage>;

CheckMessage about(const SizedKernel& sized, Severity severity, Rule rule, const std::string& predicate,
                   std::optional<double> value = {}, std::optional<double> limit = {}) {
    const std::string& name = sized.footprint.name;
    return {
        rule, {.severity = severity, .message = fmt("{} {}", name, predicate)}, name, value, limit, {.kernel = &sized}};
}

CheckMessage about_file(Severity severity, Rule rule, const std::string& message, std::optional<int> line = {}) {
    return {rule, {.severity = severity, .line = line, .message = message}};
}

/// Gives a file's messages their places, and puts them in that order. A binary has no lines.
void place_messages(const Sizing& sizing, Messages& messages) {
    for (auto& [rule, diagnostic, kernel, value, limit, subject] : messages) {
        subject.file = &sizing;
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

void check_coverage(const SizedKernel& sized, const Limits& wanted, Messages& messages) {
    if (wanted.min_occupancy && !sized.guesses.empty())
        messages.push_back(about(sized, Severity::warning, Rule::coverage,
                                 fmt("is judged on a guess, {}. Give the launch in the experiment file, or the block "
                                     "with --block.",
                                     join(sized.guesses, " and "))));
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

const Footprint* footprint_of(const Footprint& footprint) {
    return &footprint;
}

const Footprint* footprint_of(const SizedKernel& sized) {
    return &sized.footprint;
}

using KernelPairing = Pairing<Footprint, SizedKernel>;

KernelPairing pair_kernels(const Sizing& sizing, const Baseline& baseline) {
    using enum KernelPairing::Ties;
    KernelPairing pairing;
    for (const SizedKernel& sized : sizing.kernels) pairing.added.push_back(&sized);
    const std::set<std::string_view> not_asked_for(sizing.other_kernels.begin(), sizing.other_kernels.end());
    for (const Footprint& old : baseline.kernels)
        if (!not_asked_for.contains(old.signature)) pairing.gone.push_back(&old);
    pairing.pair_by([](const auto& each) { return copy_key(*footprint_of(each)); }, in_order);
    pairing.pair_by([](const auto& each) { return footprint_of(each)->signature; }, in_order);
    pairing.pair_by([](const auto& each) { return without_parameters(footprint_of(each)->signature); }, skip);
    if (sizing.is_whole_file)
        pairing.pair_by([](const auto&) { return std::string(); }, skip);  // one came and one went
    else
        pairing.gone.clear();
    std::ranges::sort(pairing.pairs, {}, [](const auto& pair) { return pair.second; });
    return pairing;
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

class Checker {
public:
    Checker(const Project& project, const Requirements& wanted)
        : project_(project), wanted_(wanted), is_used_(wanted.entries.size()) {}

    Messages run() {
        if (wanted_.baselines) pair_files();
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
        for (const Baseline* old : gone_files_)
            all.push_back({Rule::baseline_kernels,
                           {Severity::warning,
                            (wanted_.baselines->folder / old->file).lexically_normal(),
                            {},
                            {},
                            fmt("The baseline has this file for {}, and it no longer exists.", old->arch.name())}});
        for (std::size_t i = 0; i < is_used_.size(); ++i)
            if (!is_used_[i] && project_.is_whole())
                all.push_back({Rule::coverage,
                               {judged_ > 0 ? Severity::warning : Severity::error,
                                fs::absolute(wanted_.limits_file),
                                wanted_.entries[i].line,
                                {},
                                "This [[limit]] matches no kernel."}});
        return all;
    }

private:
    void pair_files() {
        using Files = Pairing<Baseline, Sizing>;
        const Baselines& baselines = *wanted_.baselines;
        Files files;
        for (const Baseline& old : baselines.files) files.gone.push_back(&old);
        for (const Sizing& sizing : project_.files) files.added.push_back(&sizing);
        const auto pair_by = [&](Files::Ties ties, const auto& key_of) {
            files.pair_by(
                [&]<class File>(const File& file) {
                    if constexpr (std::is_same_v<File, Baseline>)
                        return file.arch.name() + " " + key_of(file.file);
                    else
                        return file.options.arch.name() + " " + key_of(baselines.name_of(file.file));
                },
                ties);
        };
        pair_by(Files::Ties::in_order, std::identity());
        if (baselines.is_of_project && (project_.file_count() > 1 || !project_.files.front().is_binary))
            std::erase_if(files.gone, [&](const Baseline* old) { return is_present(baselines.folder / old->file); });
        std::erase_if(files.added, [](const Sizing* sizing) { return sizing->kernels.empty(); });
        pair_by(Files::Ties::skip, [](const fs::path& name) { return name.filename().native(); });
        pair_by(Files::Ties::skip, [](const auto&) { return std::string(); });  // one came and one went
        for (const auto& [old, sizing] : files.pairs) baseline_for_[sizing] = old;
        for (const Baseline* old : files.gone)
            if (baselines.is_of_project && !is_present(baselines.folder / old->file) &&
                std::ranges::contains(archs_, old->arch))
                gone_files_.push_back(old);
    }

    Limits limits_for(const Sizing& sizing, const SizedKernel& sized) {
        Limits limits = wanted_.limits;
        for (std::size_t i = 0; i < is_used_.size(); ++i) {
            if (!wanted_.entries[i].applies_to(sizing, sized)) continue;
            limits.add(wanted_.entries[i].limits);
            is_used_[i] = true;
        }
        return limits;
    }

    Messages check_file(const Sizing& sizing) {
        Messages messages;
        bool judges_guess = false;
        for (const SizedKernel& sized : sizing.kernels) {
            const Limits limits = limits_for(sizing, sized);
            judged_ += limits.has_any() ? 1 : 0;
            judges_guess |= limits.min_occupancy && sized.footprint.launch_is_guessed;
            check_limits(sized, limits, messages);
            if (!sizing.is_binary) check_coverage(sized, limits, messages);
            // With nothing to hold it to, the figures are being saved.
            if (sized.resources.is_lower_bound && !wanted_.has_limit() && !wanted_.baselines)
                messages.push_back(about(sized, Severity::error, Rule::coverage, register_use(sized) + "."));
        }
        if (judges_guess && sizing.is_binary)
            messages.push_back(about_file(Severity::warning, Rule::coverage,
                                          "A binary does not record its launches. Occupancy is judged with no dynamic "
                                          "shared memory, and on a guessed block unless --block gives it."));
        for (const KernelText& text : sizing.templates)
            messages.push_back(about_file(
                Severity::warning, Rule::coverage,
                fmt("{0} is not instantiated, and so not checked. To check it: --kernel '{0}<ARGUMENTS>'", text.name),
                text.line));
        for (const Diagnostic& note : sizing.guard_notes) messages.push_back({Rule::coverage, note});
        if (wanted_.baselines) check_baseline(sizing, messages);
        return messages;
    }

    void check_baseline(const Sizing& sizing, Messages& messages) {
        const Baseline* baseline = baseline_for_[&sizing];
        if (baseline != nullptr) compare_builds(sizing, wanted_.baselines->name_of(sizing.file), *baseline, messages);
        const Baseline none;
        const auto [gone, added, pairs] = pair_kernels(sizing, baseline != nullptr ? *baseline : none);
        judged_ += pairs.size();
        for (const auto& [then, sized] : pairs) {
            if (sized->footprint.signature != then->signature)
                messages.push_back(about(*sized, Severity::warning, Rule::baseline_kernels,
                                         fmt("is compared with the baseline's {}, which is gone.", then->signature)));
            compare(*sized, *then, sizing.options.arch, messages);
        }
        const bool may_be_renamed = baseline != nullptr ? !gone.empty() : !gone_files_.empty();
        for (const SizedKernel* sized : added)
            messages.push_back(about(*sized, may_be_renamed ? Severity::error : Severity::warning,
                                     Rule::baseline_kernels,
                                     fmt("is not in the baseline{}. Save the baseline again.",
                                         may_be_renamed ? ", and may be one of its kernels under a new name" : "")));
        for (const Footprint* old : gone) {
            messages.push_back(about_file(Severity::warning, Rule::baseline_kernels,
                                          fmt("{} is in the baseline but not in this build.", old->name)));
            messages.back().kernel = old->name;
        }
    }

    const Project& project_;
    const Requirements& wanted_;
    std::vector<Arch> archs_ = project_.archs();
    std::vector<bool> is_used_;  // for each entry of the limits file
    std::size_t judged_ = 0;     // kernels
    std::map<const Sizing*, const Baseline*> baseline_for_;
    std::vector<const Baseline*> gone_files_;
};

}  // namespace

Result<std::vector<CheckMessage>> check_project(const Project& project, const Requirements& requirements) {
    const auto archs = project.archs();
    if (const auto& saved = requirements.baselines;
        saved && !saved->files.empty() && !archs.empty() &&
        std::ranges::none_of(saved->files, [&](const Baseline& old) { return std::ranges::contains(archs, old.arch); }))
        return bad_input(fmt("The baseline is for {}, and says nothing of {}. Save one for each architecture.",
                             saved->files.front().arch.name(), archs.front().name()));
    return Checker(project, requirements).run();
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
