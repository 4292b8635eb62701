#include <cmath>

#include "engine/base/text.hpp"
#include "engine/profile/rules.hpp"

namespace spillway {
namespace {

double share(std::uint64_t part, std::uint64_t whole) {
    return whole == 0 ? 0 : static_cast<double>(part) / static_cast<double>(whole);
}

bool is_wasteful(const AccessCounts& access) {
    const auto& [requests, cost, least] = access.traffic;
    if (access.is_shared) return share(cost, least) >= 1.5;
    return share(cost, least) >= 1.9 && share(cost - least, requests) >= 3;  // a sector or two is only a ragged edge
}

void check_accesses(const Counts& counts, Findings& findings) {
    // A multiprocessor issues four instructions, makes one pass through the banks, or moves about a sector a cycle.
    std::uint64_t cycles = 0;
    for (const LineCounts& line : counts.lines) cycles += line.warp_instructions / 4;
    std::map<std::pair<Location, bool>, Traffic> wasteful;
    for (const AccessCounts& access : counts.accesses) {
        cycles += access.traffic.cost;
        if (is_wasteful(access)) wasteful[{access.location, access.is_shared}] += access.traffic;
    }
    for (const auto& [place, traffic] : wasteful) {
        const auto& [line, is_shared] = place;
        const double weight = share(traffic.cost - traffic.least, cycles);
        if (weight < 0.05) continue;
        const std::string cost = fmt("{:.3g}", share(traffic.cost, traffic.requests));
        const std::string least = fmt("{:.3g}", share(traffic.least, traffic.requests));
        if (is_shared)
            findings.push_back({FindingKind::bank_conflicts, line,
                                fmt("A warp's access to shared memory takes {} wavefronts where {} would do: a "
                                    "{:.3g}-way bank conflict.",
                                    cost, least, *traffic.ratio()),
                                "Pad the array's rows, or let neighbouring threads take neighbouring elements.",
                                weight});
        else
            findings.push_back({FindingKind::uncoalesced, line,
                                fmt("A warp's access to global memory touches {} sectors of 32 bytes where {} would "
                                    "hold its data.",
                                    cost, least),
                                "Let threadIdx.x run along neighbouring elements, split an array of structs into "
                                "arrays, or go through a tile in shared memory.",
                                weight});
    }
}

void check_divergence(const Counts& counts, const std::optional<LaunchConfig>& config, Findings& findings) {
    LineCounts all;
    for (const LineCounts& line : counts.lines) {
        all.warp_instructions += line.warp_instructions;
        all.thread_instructions += line.thread_instructions;
        all.split_branches += line.split_branches;
    }
    const double threads = config ? config->block.volume() : warp_size;
    const double launched = threads / std::ceil(threads / warp_size);  // a ragged block is no fault of a branch
    const double idle = 1 - (all.active_lanes().value_or(launched) / launched);
    for (const LineCounts& line : counts.lines) {
        const double blame = share(line.split_branches, all.split_branches);
        const double splitting = share(line.split_branches, line.branches);
        if (blame < 0.15 || idle < (splitting >= 0.5 ? 0.05 : 0.15)) continue;
        findings.push_back(
            {FindingKind::divergence, line.location,
             fmt("Its branches diverge {} of the time, and the kernel runs with {:.1f} of 32 threads active on "
                 "average.",
                 format_percent(splitting), *all.active_lanes()),
             "Order the work so that a warp's threads take the same branch, or compute both sides and select.",
             idle * blame});
    }
}

}  // namespace

void check_counts(const Survey& survey, Findings& findings) {
    if (survey.counts == nullptr) return;
    check_accesses(*survey.counts, findings);
    check_divergence(*survey.counts, survey.config(), findings);
}

}  // namespace spillway
