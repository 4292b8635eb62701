#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/results/measures.hpp"

namespace spillway {

/// Whether occupancy, higher or lower, is why the best point beats the source as written.
enum class Reason { no, likely, yes };
inline constexpr auto reason_names =
    make_names<Reason>({{Reason::no, "no"}, {Reason::likely, "likely"}, {Reason::yes, "yes"}});

/// How much faster one point is than another: 0.05 for 5%.
struct Gain {
    double estimate = 0;
    std::optional<Interval> interval;  // none from a single launch
};

[[nodiscard]] Gain gain_of(const Times& times, const Times& over);
/// "4.4% faster (4.1% to 4.7%)", "2.1 times as fast (2.08 to 2.13)".
[[nodiscard]] std::string describe(const Gain& gain, std::string_view rival);

struct Verdict {
    std::size_t best = 0;
    std::vector<std::size_t> ties;  // other builds and launches that are as fast
    std::optional<Gain> gain;       // over the source as written, if that was timed and does the same work
    bool leave_as_it_is = false;
    std::optional<Reason> occupancy_is_reason;       // none unless there is a gain, and the points tell
    std::optional<std::size_t> faster_with_padding;  // the fastest padded point, if it beats every build
};

/// None unless a point was timed and passed its checks.
[[nodiscard]] std::optional<Verdict> verdict_on(const Results& results);

/// The point to recommend where nothing was timed. None unless several caps were compiled, and one does not spill.
[[nodiscard]] std::optional<std::size_t> lowest_cap_without_spills(const Results& results);

/// One number and one action: "4.4% faster with a cap of 112". Empty if there is nothing to recommend.
[[nodiscard]] std::string headline_of(const Results& results);
/// What must be said beside the headline, such as that a faster point was not checked. The summary ends with these.
[[nodiscard]] std::vector<std::string> doubts_about(const Results& results);

/// The verdict in words, or why there is none.
[[nodiscard]] std::string summary_of(const Results& results);

/// What the points with shared memory padding say of the best point's series, or else of the first that has any.
[[nodiscard]] std::string occupancy_alone(const Results& results);

/// What a reader must know to judge the rates: that FLOP were counted, that time decides, or that some variants are
/// out of the comparison. Empty if nothing.
[[nodiscard]] std::string basis_of(const Results& results);

}  // namespace spillway
