#pragma once

#include "engine/profile/time_difference.hpp"
#include "engine/sweep/kernel_profile.hpp"
#include "engine/table/json_values.hpp"
#include "engine/table/table.hpp"

namespace spillway {

/// Time, issue cycles and counts for each line, as far as they are known.
[[nodiscard]] Table lines_table(const KernelProfile& profile, const Source& source);
[[nodiscard]] Json lines_json(const KernelProfile& profile);
[[nodiscard]] Table stalls_table(const TimeProfile& profile);

/// "31% of the time:", a line for each reason, and what it makes others wait.
[[nodiscard]] std::string describe(const TimeShare& share);
/// "3.95 ms. Warps are mostly ...", and the price of any spills.
[[nodiscard]] std::string describe(const TimeProfile& profile, bool spills);
/// The same, or why there is no time by line and what stands in its place.
[[nodiscard]] std::string describe_time(const KernelProfile& profile, bool spills);

/// One of two builds that are compared.
struct NamedProfile {
    std::string name;  // "cap 80"
    const TimeProfile& profile;
};

/// Why one is faster, in one sentence.
[[nodiscard]] std::string why_faster(const NamedProfile& a, const NamedProfile& b);
/// That sentence, and the differences by line and by stall reason, without the rows that hardly differ.
[[nodiscard]] std::vector<ReportSection> difference_sections(const NamedProfile& a, const NamedProfile& b,
                                                             const Source& source);
[[nodiscard]] Json difference_json(const NamedProfile& a, const NamedProfile& b);

/// Why the fastest point beats the source as written, or else the slowest; where its time goes; and each point's price
/// of spills. Empty if the points were not sampled.
[[nodiscard]] std::vector<ReportSection> profile_sections(const Results& results);

/// "up to 12% of the time"; empty if that is not known.
[[nodiscard]] std::string describe_stake(const Finding& finding);

}  // namespace spillway
