#include "engine/verify/bounds_check.hpp"

#include <algorithm>

#include "engine/base/text.hpp"
#include "engine/profile/assembly.hpp"

namespace spillway {
namespace {

constexpr std::uint64_t farthest_near_bytes = std::uint64_t{256} << 20U;

/// How many bytes outside its allocation the access ends, or starts.
std::uint64_t distance_of(const Overrun& overrun, const CheckedAccess& access) {
    const auto offset = static_cast<std::uint64_t>(overrun.offset);
    if (overrun.offset < 0) return -offset;
    return std::max(offset + access.bytes.value_or(1), overrun.allocation_bytes + 1) - overrun.allocation_bytes;
}

/// "at line 12 reads up to 4 B past the end of 'v', which has 1,000 elements".
std::string describe_overrun(const Overrun& overrun, const CheckedAccess& access) {
    const std::string deed = fmt(
        "at {} {}", access.location.is_known() ? describe(access.location) : fmt("line {} of the PTX", access.ptx_line),
        access.stores ? "writes" : "reads");
    const std::uint64_t distance = distance_of(overrun, access);
    if (overrun.buffer.empty()) return deed + " an address that is in no buffer";
    return fmt("{} {}{} of {}'{}'{}", deed, access.bytes ? fmt("up to {} ", format_bytes(distance)) : "",
               overrun.offset < 0 ? "before the start" : "past the end",
               overrun.elements > 0 || !overrun.captured ? "" : "the allocation that holds ", overrun.buffer,
               overrun.elements > 0 ? fmt(", which has {}", count_of(overrun.elements, "element", "elements")) : "");
}

/// The farthest of those that read, or write, on one side of one buffer, in the order of the first of each.
std::vector<Overrun> farthest_of(const std::vector<Overrun>& overruns, const std::vector<CheckedAccess>& sites) {
    const auto kind_of = [&](const Overrun& each) {
        return std::tuple(each.buffer, each.offset < 0, sites.at(each.site).stores);
    };
    std::vector<Overrun> farthest;
    for (const Overrun& overrun : overruns) {
        const auto known = std::ranges::find(farthest, kind_of(overrun), kind_of);
        if (known == farthest.end())
            farthest.push_back(overrun);
        else if (distance_of(overrun, sites[overrun.site]) > distance_of(*known, sites[known->site]))
            *known = overrun;
    }
    return farthest;
}

}  // namespace

Result<AssembledBoundsCopy> make_bounds_copy(const Toolchain& toolchain, const Build& build, const Kernel& kernel,
                                             const LaunchConfig& config, const std::stop_token& stop) {
    const int registers = registers_for_copy(build, kernel, config);
    SPILLWAY_LET(copy, instrument_bounds(build, kernel, registers));
    SPILLWAY_LET(image, assemble_copy(toolchain, build, kernel, std::exchange(copy.ptx, {}), registers, stop));
    return AssembledBoundsCopy{std::move(copy), std::move(image)};
}

Reach BoundsCheck::reach_of_original(const Overrun& overrun, const CheckedAccess& access, const LaunchPlan& plan) {
    if (!overrun.captured || distance_of(overrun, access) > farthest_near_bytes) return Reach::stays_inside;
    const ReachTrial trial{*overrun.captured,
                           overrun.offset < 0
                               ? std::min<std::int64_t>(overrun.offset + access.bytes.value_or(1), 0)
                               : std::max(overrun.offset, static_cast<std::int64_t>(overrun.allocation_bytes)),
                           access.stores, plan.timing.timeout_seconds};
    const auto [known, is_new] = reaches_.try_emplace(trial);
    if (is_new) known->second = launcher_.check(trial, stop_).value_or(Reach::unknown);
    return known->second;
}

BoundsCheck::Judged BoundsCheck::judge(const Result<AssembledBoundsCopy>& made, const Launch& launch,
                                       const LaunchPlan& plan) {
    const auto not_checked = [](const std::string& why) {
        return Judgement::not_checked("Its memory accesses could not all be checked: " + why);
    };
    const auto outcome = made.and_then([&](const AssembledBoundsCopy& assembled) {
        return launcher_.check(
            BoundsTrial{launch, assembled.image, assembled.copy.layout, 5 * plan.timing.timeout_seconds}, stop_);
    });
    if (!outcome) return {not_checked(outcome.error().message)};

    const LaunchConfig& config = launch.call.config;
    const bool is_programs = outcome->is_captured_code && plan.capture && config.grid == plan.capture->config.grid &&
                             config.block == plan.capture->config.block &&
                             config.cluster == plan.capture->config.cluster &&
                             config.shared_bytes >= plan.capture->config.shared_bytes;
    const BoundsCopy& copy = made->copy;
    std::string doubt = copy.why_incomplete.empty() ? "" : copy.why_incomplete + ".";
    std::vector<std::string> findings;
    for (const Overrun& overrun : farthest_of(outcome->overruns, copy.sites)) {
        const CheckedAccess& access = copy.sites[overrun.site];
        const std::string deed = describe_overrun(overrun, access);
        const Reach reach = is_programs ? Reach::reaches : reach_of_original(overrun, access, plan);
        if (reach == Reach::stays_inside)
            return {Judgement::failed(Status::fault,
                                      fmt("The kernel {}. {}", deed,
                                          plan.capture ? "The captured cubin does not. Fix the index or its bound."
                                                       : "Fix the index, or raise its count."))};
        if (reach == Reach::unknown)
            doubt = fmt("it {}, and whether the captured cubin does so too is not known.", deed);
        else
            findings.push_back(
                fmt("The kernel {}. The program's own cubin does so too, so it is still tuned, but that is a bug in "
                    "the program.",
                    deed));
    }
    Judgement judgement = !doubt.empty()     ? not_checked(doubt)
                          : findings.empty() ? Judgement::passed()
                                             : Judgement::not_needed();
    return {std::move(judgement).with(std::move(findings)), is_programs};
}

}  // namespace spillway
