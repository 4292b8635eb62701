#include "engine/profile/findings.hpp"

#include <algorithm>
#include <cmath>

#include "engine/listing/flow.hpp"
#include "engine/profile/rules.hpp"
#include "engine/source/kernel_name.hpp"

namespace spillway {
namespace {

std::vector<Values> values_of(const KernelCode& code) {
    std::vector<Values> values;
    values.reserve(code.functions.size());
    for (const FunctionCode& function : code.functions) values.emplace_back(function, values.empty());
    return values;
}

}  // namespace

double guessed_runs(int loop_depth) {
    return std::pow(8, std::min(loop_depth, 8));
}

Survey::Survey(const KernelFacts& known)
    : facts(known),
      counts(known.counts != nullptr && known.counts->level == ProfileLevel::lines ? known.counts : nullptr),
      code(read_kernel_code(known.build, known.kernel)),
      values(values_of(code)),
      depths(known.sass != nullptr ? loop_depths(*known.sass) : std::vector<int>()),
      texts_(known.source) {
    for (std::size_t row = 0; row < depths.size(); ++row) {
        const ListingLine& line = (*facts.sass)[row];
        if (depths[row] > 0) looped_.insert(line.ptx_line);
        if (counts == nullptr && line.origin) heat_[line.location()] += guessed_runs(depths[row]);
    }
    if (counts != nullptr)
        for (const LineCounts& line : counts->lines) heat_[line.location] = static_cast<double>(line.warp_instructions);
    if (heat_.empty())
        for (const FunctionCode& function : code.functions)
            for (const Location& line : function.locations) ++heat_[line];
    double total = 0;
    for (const auto& [line, runs] : heat_) total += runs;
    for (auto& [line, runs] : heat_) runs /= std::max(total, 1.0);
}

double Survey::heat(const Location& line) const {
    const auto found = heat_.find(line);
    return found == heat_.end() ? 0 : found->second;
}

Tokens Survey::text_at(const Location& line) const {
    const auto [file, is_new] = tokens_.try_emplace(line.header);
    if (is_new) file->second = tokenize(texts_.of(line.header));
    const Tokens tokens = file->second;
    const auto on_line = std::ranges::equal_range(tokens, line.line(), {}, &Token::line);
    if (on_line.empty()) return {};
    const auto ends_statement = [](const Token& token) {
        return token.text == ";" || token.text == "{" || token.text == "}";
    };
    return {on_line.begin(), std::find_if(on_line.end() - 1, tokens.end(), ends_statement)};
}

std::string title_of(FindingKind kind) {
    switch (kind) {
        case FindingKind::spills: return "Register spills";
        case FindingKind::local_array: return "An array in local memory";
        case FindingKind::bank_conflicts: return "Bank conflicts";
        case FindingKind::divergence: return "Divergence";
        case FindingKind::uncoalesced: return "Uncoalesced access";
        case FindingKind::accidental_double: return "Unintended double precision";
        case FindingKind::costly_math: return "Costly arithmetic";
        case FindingKind::constant_table: return "A candidate for constant memory";
        case FindingKind::repeated_load: return "A redundant load";
        case FindingKind::common_value: return "A uniform value computed by every thread";
        case FindingKind::block_size: return "A block size that may cost speed";
        case FindingKind::small_grid: return "A grid too small for the GPU";
        case FindingKind::occupancy_step: return "A few registers short of higher occupancy";
        case FindingKind::parameter_copy: return "A parameter copied to local memory";
        case FindingKind::compiler_remark: return "A performance remark from ptxas";
        case FindingKind::load_latency: return "Waiting for loads";
        case FindingKind::barrier_wait: return "Waiting at a barrier";
        case FindingKind::harmless_spills: return "Harmless spills";
        case FindingKind::cannot_launch: return "A kernel that cannot be launched";
        case FindingKind::launch_bounds: return "Launch bounds that cannot be met";
        case FindingKind::build_flag: return "A compiler flag that can raise the register count";
        case FindingKind::large_stack: return "A stack frame that takes much GPU memory";
        case FindingKind::wide_division: return "64-bit integer division";
        case FindingKind::narrow_access: return "Narrow accesses that could be one";
        case FindingKind::generic_shared: return "Shared memory reached through generic addresses";
    }
    return {};
}

bool has_rewrite(FindingKind kind) {
    using enum FindingKind;
    return std::ranges::contains(std::array{bank_conflicts, accidental_double, repeated_load, block_size,
                                            occupancy_step, wide_division, narrow_access},
                                 kind);
}

std::vector<Finding> findings_for(const KernelFacts& facts) {
    constexpr int most_of_a_kind = 5;
    const Survey survey(facts);
    Findings all;
    for (const auto check : {check_remarks, check_local_memory, check_arithmetic, check_loads, check_slow_paths,
                             check_counts, check_launch, check_time})
        check(survey, all);
    std::ranges::stable_sort(all, std::greater(), [](const Finding& finding) {
        return std::tuple(finding.kind == FindingKind::cannot_launch, finding.kind != FindingKind::harmless_spills,
                          finding.time_share, finding.weight);
    });

    Findings kept;
    std::map<FindingKind, std::set<std::pair<std::string, int>>> lines;
    for (Finding& finding : all) {
        if (!finding.location.is_known()) finding.location = facts.kernel.location;
        auto& taken = lines[finding.kind];
        const bool is_new = taken.emplace(finding.location.header, finding.location.line()).second ||
                            finding.kind == FindingKind::parameter_copy || finding.kind == FindingKind::compiler_remark;
        if (is_new && taken.size() <= most_of_a_kind) kept.push_back(std::move(finding));
    }
    return kept;
}

}  // namespace spillway
