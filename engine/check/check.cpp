#include "engine/check/check.hpp"

#include <algorithm>
#include <map>

#include "engine/base/text.hpp"
#include "engine/source/kernel_name.hpp"

namespace spillway {
namespace {

using Messages = std::vector<CheckMessage>;

CheckMessage about(const SizedKernel& sized, Severity severity, Rule rule, const std::string& predicate,
                   std::optional<double> value = {}, std::optional<double> limit = {}) {
    const std::string& name = sized.footprint.name;
    return {rule, {severity, sized.file, sized.line, {}, fmt("{} {}", name, predicate)}, name, value, limit};
}

CheckMessage about(const Sizing& sizing, Severity severity, Rule rule, const std::string& message, int line = 1) {
    return {rule, {severity, sizing.file, line, {}, message}};
}

std::string local_use(const SizedKernel& sized) {
    const auto bytes = sized.footprint.local_bytes;
    if (sized.kernel.stack.recurses) return "recurses, so its local memory has no bound";
    if (sized.kernel.stack.allocates) return "calls alloca, so its local memory has no bound";
    if (sized.kernel.resources.is_lower_bound) return "could not be linked, so its local memory is unknown";
    if (!bytes) return "makes a call that cannot be followed, so its local memory is unknown";
    const int of_callees = *bytes - sized.kernel.resources.frame.stack_bytes;
    return fmt("uses {} bytes of local memory{}", *bytes,
               of_callees > 0 ? fmt(" ({} in functions that it calls)", of_callees) : "");
}

std::string register_use(const SizedKernel& sized) {
    const Resources& used = sized.kernel.resources;
    return used.is_lower_bound ? fmt("could not be linked, so its {} registers are only a lower bound", used.registers)
                               : fmt("uses {} registers", used.registers);
}

std::optional<int> known_registers(const SizedKernel& sized) {
    return sized.kernel.resources.is_lower_bound ? std::nullopt : std::optional(sized.footprint.registers);
}

std::string occupancy_with(const Occupancy& occupancy, int threads, bool is_guessed) {
    return fmt("has {} occupancy with {} threads per block (limited by {}){}", format_percent(occupancy.fraction),
               threads, describe(occupancy.limiters), is_guessed ? ", in a launch that is guessed" : "");
}

/// 0.333 asks for a third, and 0.667 for two: a limit is met if the occupancy rounds to it, as it is printed.
bool falls_short(double occupancy, double least) {
    return occupancy < least - 0.00051 || (occupancy == 0 && least > 0);
}

void check_limits(const SizedKernel& sized, const Requirements& wanted, Messages& messages) {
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

void check_coverage(const SizedKernel& sized, const Requirements& wanted, Messages& messages) {
    if (wanted.min_occupancy && !sized.guesses.empty())
        messages.push_back(about(sized, Severity::warning, Rule::coverage,
                                 fmt("is judged on a guess, {}. Give the launch in the experiment file, or the block "
                                     "with --block.",
                                     join(sized.guesses, " and "))));
    const Kernel& kernel = sized.kernel;
    std::vector<std::string> calls;
    if (kernel.stack.calls_indirectly) calls.emplace_back("through a pointer");
    for (const std::string& symbol : kernel.stack.undefined)
        calls.push_back(fmt("to {}, which is in another file", without_parameters(readable_signature(symbol))));
    for (const std::string& call : calls)
        messages.push_back(about(sized, Severity::warning, Rule::coverage,
                                 fmt("makes a call {}. What that function takes may not be in its figures.", call)));
    if (!sized.footprint.spill_bytes)
        messages.push_back(about(sized, Severity::warning, Rule::coverage,
                                 "has spill bytes that are not usable: ptxas reported a negative number."));
    // With nothing to hold it to, the figures are being saved.
    if (kernel.resources.is_lower_bound && !wanted.has_limit() && !wanted.baseline)
        messages.push_back(about(sized, Severity::error, Rule::coverage, register_use(sized) + "."));
}

void compare_occupancy(const SizedKernel& sized, const Footprint& then, const Arch& arch, Messages& messages) {
    if (!then.occupancy) return;
    if (!sized.occupancy) {
        messages.push_back(about(sized, Severity::error, Rule::baseline_occupancy,
                                 "has an unknown occupancy. " + sized.why_no_occupancy, {}, then.occupancy));
        return;
    }
    // A guess can change with the source, and that says nothing of the kernel.
    BlockDemand demand = *sized.demand;
    if (then.launch_is_guessed || sized.footprint.launch_is_guessed) demand.threads = *then.block;
    const Occupancy now =
        demand == *sized.demand ? *sized.occupancy : occupancy_of(arch.capability, demand).value_or(*sized.occupancy);
    if (now.fraction == *then.occupancy) return;
    messages.push_back(
        about(sized, now.fraction < *then.occupancy ? Severity::error : Severity::note, Rule::baseline_occupancy,
              fmt("{}; the baseline has {}{}.", occupancy_with(now, demand.threads, then.launch_is_guessed),
                  format_percent(*then.occupancy), demand.threads == *then.block ? "" : fmt(" with {}", *then.block)),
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
    compare_count(Rule::baseline_spills, now.spill_bytes, then.spill_bytes,
                  now.spill_bytes ? fmt("has {} bytes of spill stores and loads", *now.spill_bytes)
                                  : "has spill bytes that ptxas reported as negative");
    compare_occupancy(sized, then, arch, messages);
}

/// Each kernel's entry in the baseline, and what is left over on either side.
struct Pairing {
    std::vector<std::pair<const SizedKernel*, const Footprint*>> pairs;
    std::vector<const SizedKernel*> added;
    std::vector<const Footprint*> gone;

    /// Pairs those that are the only ones with their key, on both sides.
    void pair_by(std::string (*key_of)(const std::string& signature)) {
        std::map<std::string, std::pair<std::vector<const SizedKernel*>, std::vector<const Footprint*>>> groups;
        for (const SizedKernel* sized : added) groups[key_of(sized->footprint.signature)].first.push_back(sized);
        for (const Footprint* old : gone) groups[key_of(old->signature)].second.push_back(old);
        for (const auto& [key, group] : groups) {
            if (group.first.size() != 1 || group.second.size() != 1) continue;
            pairs.emplace_back(group.first.front(), group.second.front());
            std::erase(added, group.first.front());
            std::erase(gone, group.second.front());
        }
    }
};

Pairing pair_kernels(const Sizing& sizing, const Baseline& baseline) {
    Pairing pairing;
    for (const SizedKernel& sized : sizing.kernels) pairing.added.push_back(&sized);
    for (const Footprint& old : baseline.kernels) pairing.gone.push_back(&old);
    pairing.pair_by([](const std::string& signature) { return signature; });
    std::erase_if(pairing.gone, [&](const Footprint* old) {  // in the file, but not asked for
        return std::ranges::contains(sizing.build.kernels, old->signature, &Kernel::signature);
    });
    pairing.pair_by([](const std::string& signature) { return without_parameters(signature); });
    if (sizing.is_whole_file)
        pairing.pair_by([](const std::string&) { return std::string(); });  // one came and one went
    else
        pairing.gone.clear();
    return pairing;
}

void compare_builds(const Sizing& sizing, const Baseline& then, Messages& messages) {
    const Baseline now = baseline_of(sizing);
    const auto compare_part = [&](std::string_view part, const std::string& ours, const std::string& theirs) {
        if (ours == theirs) return;
        messages.push_back(
            about(sizing, Severity::warning, Rule::baseline_build,
                  fmt("The baseline has {} '{}' and this build '{}', which alone can change the figures.", part,
                      theirs.empty() ? "(none)" : theirs, ours.empty() ? "(none)" : ours)));
    };
    compare_part("the source", now.file, then.file);
    compare_part("the compiler", now.compiler, then.compiler);
    compare_part("the options", now.options, then.options);
}

void check_baseline(const Sizing& sizing, const Requirements& wanted, Messages& messages) {
    compare_builds(sizing, *wanted.baseline, messages);
    const auto [pairs, added, gone] = pair_kernels(sizing, *wanted.baseline);
    for (const auto& [sized, then] : pairs) {
        if (sized->footprint.signature != then->signature)
            messages.push_back(about(*sized, Severity::warning, Rule::baseline_kernels,
                                     fmt("is compared with the baseline's {}, which is gone.", then->signature)));
        compare(*sized, *then, wanted.baseline->arch, messages);
    }
    // A kernel must not get out of its baseline by a new name, nor a check pass that has judged nothing.
    const bool fails = !gone.empty() || (pairs.empty() && !wanted.has_limit());
    for (const SizedKernel* sized : added)
        messages.push_back(about(*sized, fails ? Severity::error : Severity::warning, Rule::baseline_kernels,
                                 fmt("is not in the baseline{}. Save the baseline again.",
                                     gone.empty() ? "" : ", and may be one of its kernels under a new name")));
    for (const Footprint* old : gone) {
        messages.push_back(about(sizing, Severity::warning, Rule::baseline_kernels,
                                 fmt("{} is in the baseline but not in this build.", old->name)));
        messages.back().kernel = old->name;
    }
}

}  // namespace

Result<std::vector<CheckMessage>> check_kernels(const Sizing& sizing, const Requirements& requirements) {
    const Arch& arch = sizing.build.options.arch;
    if (requirements.baseline && requirements.baseline->arch != arch)
        return bad_input(fmt("The baseline is for {}, and says nothing of {}. Save one for each architecture.",
                             requirements.baseline->arch.name(), arch.name()));
    Messages messages;
    if (!sizing.build.succeeded) return messages;
    for (const SizedKernel& sized : sizing.kernels) {
        check_limits(sized, requirements, messages);
        check_coverage(sized, requirements, messages);
    }
    for (const KernelText& text : sizing.templates)
        messages.push_back(
            about(sizing, Severity::warning, Rule::coverage,
                  fmt("{0} is not instantiated, and so not checked. To check it: --kernel '{0}<ARGUMENTS>'", text.name),
                  text.line));
    for (const Diagnostic& note : sizing.guard_notes) messages.push_back({Rule::coverage, note});
    if (requirements.baseline) check_baseline(sizing, requirements, messages);
    std::ranges::stable_sort(messages, {}, [](const CheckMessage& message) {
        return std::tie(message.diagnostic.file, message.diagnostic.line);
    });
    return messages;
}

std::size_t count_errors(const std::vector<CheckMessage>& messages) {
    return std::ranges::count(messages, Severity::error,
                              [](const CheckMessage& message) { return message.diagnostic.severity; });
}

std::string to_string(const CheckMessage& message) {
    return fmt("{} [{}]", to_string(message.diagnostic), rule_names[message.rule]);
}

}  // namespace spillway
