#include <algorithm>

#include "engine/base/text.hpp"
#include "engine/listing/instruction.hpp"
#include "engine/listing/loops.hpp"
#include "engine/profile/rules.hpp"

namespace spillway {
namespace {

/// The part of the line's time that excess wavefronts or sectors account for.
double excess_time(const Survey& survey, const Location& line, Traffic LineCounts::* traffic) {
    const auto counted = std::ranges::find(survey.counts->lines, line, &LineCounts::location);
    const double ratio = counted == survey.counts->lines.end() ? 1 : ((*counted).*traffic).ratio().value_or(1);
    const TimeShare time = survey.facts.time->at(line);
    return (time.charged() - time.spills - time.other_local) * (1 - (1 / ratio));
}

/// Each line's time, times its share of inactive threads.
double inactive_time(const Survey& survey) {
    double time = 0;
    for (const LineCounts& line : survey.counts->lines)
        time +=
            survey.facts.time->at(line.location).total() * (1 - (line.active_lanes().value_or(warp_size) / warp_size));
    return time;
}

std::optional<double> time_at_stake(const Survey& survey, const Finding& finding, double divergence_weight) {
    const TimeProfile& time = *survey.facts.time;
    switch (finding.kind) {
        case FindingKind::local_array:
        case FindingKind::parameter_copy: return time.whole.other_local;
        case FindingKind::bank_conflicts: return excess_time(survey, finding.location, &LineCounts::shared);
        case FindingKind::uncoalesced: return excess_time(survey, finding.location, &LineCounts::global);
        case FindingKind::divergence: return inactive_time(survey) * finding.weight / divergence_weight;
        case FindingKind::accidental_double:
        case FindingKind::costly_math:
        case FindingKind::constant_table:
        case FindingKind::repeated_load:
        case FindingKind::common_value: return time.at(finding.location).charged();
        case FindingKind::small_grid: return finding.weight;  // the idle share of the multiprocessors
        default: return finding.time_share;
    }
}

/// What was measured takes the place of what the loops suggest.
void price_spills(const KernelFacts& facts, Findings& findings) {
    std::erase_if(findings, [](const Finding& finding) { return finding.kind == FindingKind::spills; });
    const Resources& resources = facts.kernel.resources;
    if (!resources.spills()) return;
    const double share = facts.time->whole.spills;
    const auto lines = top_lines(*facts.time, 1, &TimeShare::spills);
    const bool is_harmless = share < harmless_spill_share;
    findings.push_back(
        {is_harmless ? FindingKind::harmless_spills : FindingKind::spills,
         lines.empty() ? Location{} : lines.front().first,
         fmt("Its values do not fit in {} registers. {}", resources.registers, describe_spill_time(*facts.time)),
         is_harmless ? "Leave them." : advice_on_spills(facts), share, share});
}

constexpr double least_wait_share = 0.15;

enum class Awaited { global_load, shared_load, other };

/// None for an instruction that no warp waits long for, and for local memory, which has findings of its own.
std::optional<Awaited> awaited_in(const ListingLine& line) {
    if (line.kind != LineKind::instruction || line.local != LocalAccess::none) return std::nullopt;
    const auto mnemonic = mnemonic_of(line.text);
    if (mnemonic == "LDS" || mnemonic == "LDSM") return Awaited::shared_load;
    if (mnemonic.starts_with("LDG") || pipe_of(line.text) == Pipe::tex) return Awaited::global_load;
    const bool is_slow =
        pipe_of(line.text) == Pipe::xu || mnemonic == "LD" || mnemonic == "SHFL" || mnemonic.starts_with("ATOM");
    return is_slow ? std::optional(Awaited::other) : std::nullopt;
}

/// The waits that each line causes, by what is waited for. A profile from a results file has no figures for single
/// instructions, so there a line that has several kinds is left out.
std::map<Location, std::map<Awaited, double>> waits_by_line(const Listing& sass, const TimeProfile& time) {
    const bool has_rows = time.rows.size() == sass.size();
    std::map<Location, std::map<Awaited, double>> waits;
    for (std::size_t row = 0; row < sass.size(); ++row)
        if (const auto awaited = awaited_in(sass[row]); awaited && sass[row].origin)
            waits[sass[row].location()][*awaited] += has_rows ? time.rows[row].caused : 0;
    if (has_rows) return waits;
    std::erase_if(waits, [](const auto& entry) { return entry.second.size() > 1; });
    for (auto& [line, kinds] : waits) {
        const TimeShare share = time.at(line);
        kinds.begin()->second = share.caused - share.spills - share.other_local;
    }
    return waits;
}

void check_load_waits(const Survey& survey, Findings& findings) {
    if (survey.facts.sass == nullptr) return;
    for (const auto& [line, kinds] : waits_by_line(*survey.facts.sass, *survey.facts.time)) {
        const auto& [awaited, share] =
            *std::ranges::max_element(kinds, {}, [](const auto& kind) { return kind.second; });
        const bool is_explained = std::ranges::contains(findings, line, &Finding::location);
        if (awaited == Awaited::other || share < least_wait_share || is_explained) continue;
        const bool is_global = awaited == Awaited::global_load;
        std::string evidence = fmt("Warps spend {} of the time waiting for what this line loads from {} memory.",
                                   format_share(share), is_global ? "global" : "shared");
        if (!is_global && survey.counts == nullptr) evidence += " Its bank conflicts have not been counted.";
        findings.push_back({FindingKind::load_latency, line, std::move(evidence),
                            is_global ? "Unless memory bandwidth is the limit (see the roofline), start several "
                                        "independent loads before using the first."
                                      : "",
                            share, share});
    }
}

void check_barrier_waits(const TimeProfile& time, Findings& findings) {
    for (const auto& [line, share] : time.lines) {
        if (const double barrier = share.in(Stall::barrier); barrier >= least_wait_share)
            findings.push_back(
                {FindingKind::barrier_wait, line,
                 fmt("Warps spend {} of the time waiting at the barrier before this code.", format_share(barrier)),
                 "Divide the work before the barrier evenly among the warps, or use smaller blocks.", barrier,
                 barrier});
    }
}

}  // namespace

void check_time(const Survey& survey, Findings& findings) {
    if (survey.facts.time == nullptr) return;
    double divergence_weight = 0;
    for (const Finding& finding : findings)
        if (finding.kind == FindingKind::divergence) divergence_weight += finding.weight;
    for (Finding& finding : findings) finding.time_share = time_at_stake(survey, finding, divergence_weight);
    price_spills(survey.facts, findings);
    check_load_waits(survey, findings);
    check_barrier_waits(*survey.facts.time, findings);
}

}  // namespace spillway
