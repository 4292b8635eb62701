#pragma once

#include <map>
#include <set>

#include "engine/profile/findings.hpp"
#include "engine/profile/values.hpp"
#include "engine/source/tokens.hpp"

namespace spillway {

/// The facts, and what several rules work out from them.
class Survey {
public:
    explicit Survey(const KernelFacts& known);

    /// The line's share of all instructions run: counted if there are counts, or else guessed from the loops.
    [[nodiscard]] double heat(const Location& line) const;
    [[nodiscard]] bool is_in_loop(int ptx_line) const { return looped_.contains(ptx_line); }
    /// The source from the start of a line to the end of its last statement.
    [[nodiscard]] Tokens text_at(const Location& line) const;
    [[nodiscard]] std::optional<LaunchConfig> config() const {
        return facts.plan != nullptr ? facts.plan->call.config : facts.config;
    }

    const KernelFacts& facts;
    const Counts* const counts;  // null unless it has lines
    const KernelCode code;
    const std::vector<Values> values;  // of each function
    const std::vector<int> depths;     // in loops, of each row of the SASS

private:
    mutable SourceTexts texts_;
    mutable std::map<std::string, std::vector<Token>> tokens_;  // of each file that has been asked for
    std::map<Location, double> heat_;
    std::set<int> looped_;
};

/// How often an instruction inside so many loops is taken to run, where nothing was counted.
[[nodiscard]] double guessed_runs(int loop_depth);

using Findings = std::vector<Finding>;

void check_local_memory(const Survey& survey, Findings& findings);
void check_arithmetic(const Survey& survey, Findings& findings);
void check_loads(const Survey& survey, Findings& findings);
void check_slow_paths(const Survey& survey, Findings& findings);
void check_counts(const Survey& survey, Findings& findings);
void check_remarks(const Survey& survey, Findings& findings);
void check_launch(const Survey& survey, Findings& findings);
/// Comes last, as it also gives the others their share of the time.
void check_time(const Survey& survey, Findings& findings);

/// Names the limit on registers that the build really has.
[[nodiscard]] std::string advice_on_spills(const KernelFacts& facts);

}  // namespace spillway
