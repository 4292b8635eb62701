#include "engine/profile/findings.hpp"

#include <algorithm>
#include <cmath>

#include "engine/listing/flow.hpp"
#include "engine/profile/rules.hpp"
#include "engine/source/kernel_name.hpp"

namespace spillway {
namespace {

int line_of_kernel(const KernelFacts& facts) {
    const Outline outline = outline_of(facts.source.text);
    const auto found =
        std::ranges::find(outline.kernels, without_template_arguments(facts.kernel.name), &KernelText::name);
    return found == outline.kernels.end() ? 0 : found->line;
}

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
      counts(known.counts != nullptr && known.counts->depth == Depth::lines ? known.counts : nullptr),
      code(read_kernel_code(known.build, known.kernel)),
      values(values_of(code)),
      depths(known.sass != nullptr ? loop_depths(*known.sass) : std::vector<int>()),
      kernel_line(line_of_kernel(known)),
      tokens_(tokenize(known.source.text)) {
    for (std::size_t row = 0; row < depths.size(); ++row) {
        const ListingLine& line = (*facts.sass)[row];
        if (depths[row] > 0) looped_.insert(line.ptx_line);
        if (counts == nullptr && !line.source_lines.empty())
            heat_[line.source_lines.front()] += guessed_runs(depths[row]);
    }
    if (counts != nullptr)
        for (const LineCounts& line : counts->lines) heat_[line.line] = static_cast<double>(line.warp_instructions);
    if (heat_.empty())
        for (const FunctionCode& function : code.functions)
            for (const int line : function.source_lines) ++heat_[line];
    double total = 0;
    for (const auto& [line, runs] : heat_) total += runs;
    for (auto& [line, runs] : heat_) runs /= std::max(total, 1.0);
}

double Survey::heat(int line) const {
    const auto found = heat_.find(line);
    return found == heat_.end() ? 0 : found->second;
}

Tokens Survey::text_at(int line) const {
    const auto on_line = std::ranges::equal_range(tokens_, line, {}, &Token::line);
    if (on_line.empty()) return {};
    const auto ends_statement = [](const Token& token) {
        return token.text == ";" || token.text == "{" || token.text == "}";
    };
    return {on_line.begin(), std::find_if(on_line.end() - 1, tokens_.end(), ends_statement)};
}

std::string title_of(FindingKind kind) {
    switch (kind) {
        case FindingKind::spills: return "Spills in a loop";
        case FindingKind::local_array: return "An array in local memory";
        case FindingKind::bank_conflicts: return "Bank conflicts";
        case FindingKind::divergence: return "Divergence";
        case FindingKind::uncoalesced: return "Uncoalesced access";
        case FindingKind::accidental_double: return "Doubles by accident";
        case FindingKind::costly_math: return "Costly arithmetic";
        case FindingKind::constant_table: return "A table for constant memory";
        case FindingKind::repeated_load: return "A value read again";
        case FindingKind::common_value: return "A value that every thread computes";
        case FindingKind::block_size: return "A block size that may cost speed";
        case FindingKind::small_grid: return "A grid too small for the GPU";
        case FindingKind::occupancy_step: return "Just short of more occupancy";
    }
    return {};
}

std::vector<Finding> findings_for(const KernelFacts& facts) {
    constexpr int most_of_a_kind = 5;
    const Survey survey(facts);
    Findings all;
    for (const auto check : {check_local_memory, check_arithmetic, check_loads, check_counts, check_launch})
        check(survey, all);
    std::ranges::stable_sort(all, std::greater(), &Finding::weight);

    Findings kept;
    std::map<FindingKind, std::set<int>> lines;
    for (Finding& finding : all) {
        if (finding.line == 0) finding.line = survey.kernel_line;
        auto& taken = lines[finding.kind];
        if (taken.size() < most_of_a_kind && taken.insert(finding.line).second) kept.push_back(std::move(finding));
    }
    return kept;
}

}  // namespace spillway
