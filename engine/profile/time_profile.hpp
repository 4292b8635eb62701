#pragma once

#include <functional>

#include "engine/launch/spec.hpp"
#include "engine/listing/listing.hpp"
#include "engine/profile/stall_words.hpp"

namespace spillway {

/// What some code takes of a kernel's time. Each figure is a share of all the kernel's samples.
struct TimeShare {
    std::map<Stall, double> stalls;  // of warps at this code; only those above 0
    double caused = 0;               // waits, here or elsewhere, for its loads and other slow instructions
    double passed_on = 0;            // the part of `stalls` that is in some code's `caused`
    double spills = 0;               // what `charged` has of spill loads and stores,
    double other_local = 0;          // and of other local loads and stores

    [[nodiscard]] double total() const;
    /// With each wait moved to its cause. These add up to 1 too.
    [[nodiscard]] double charged() const { return total() - passed_on + caused; }
    [[nodiscard]] double in(Stall stall) const { return stalls.contains(stall) ? stalls.at(stall) : 0; }
    /// The largest first.
    [[nodiscard]] std::vector<std::pair<Stall, double>> ranked() const;
    [[nodiscard]] std::map<StallGroup, double> by_group() const;
    TimeShare& operator+=(const TimeShare& more);
    bool operator==(const TimeShare&) const = default;
};

/// Where the warps of one kernel's launch spend their time.
struct TimeProfile {
    double time_ms = 0;  // of a launch that is not sampled
    std::uint64_t samples = 0;
    TimeShare whole;
    std::map<Location, TimeShare> lines;  // code with no line is only in `whole`
    std::vector<TimeShare> rows;          // of the SASS; not in a results file

    [[nodiscard]] TimeShare at(const Location& line) const {
        return lines.contains(line) ? lines.at(line) : TimeShare{};
    }
    [[nodiscard]] double without_line() const;
    bool operator==(const TimeProfile&) const = default;
};

/// The share of each `StallGroup`, in its order, times `scale`.
[[nodiscard]] std::vector<double> bar_parts_of(const TimeShare& share, double scale);

/// Spills that take less than this are called harmless.
inline constexpr double harmless_spill_share = 0.01;

/// Fails, as `ErrorKind::missing`, if the samples are too few to tell.
[[nodiscard]] Result<TimeProfile> time_profile_of(const Sampled& sampled, const Listing& sass);

/// For comparing with a profile of another source, whose lines are not these.
[[nodiscard]] inline TimeProfile without_lines(const TimeProfile& profile) {
    return {profile.time_ms, profile.samples, profile.whole};
}

/// The lines with the most of `figure`, of those that have any.
[[nodiscard]] std::vector<std::pair<Location, double>> top_lines(const TimeProfile& profile, std::size_t most,
                                                                 const std::function<double(const TimeShare&)>& figure);

/// "12%", "0.4%", "under 0.1%".
[[nodiscard]] std::string format_share(double share);
/// "Spills take 62% of the time: 48% at line 24 and 9% at line 19", or that they are harmless.
[[nodiscard]] std::string describe_spill_time(const TimeProfile& profile);

}  // namespace spillway
