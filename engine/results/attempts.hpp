#pragma once

#include "engine/results/results.hpp"

namespace spillway {

/// An attempt is one measured state of a source. It is kept as a results file, whose first point is the source as it
/// was built then, and whose second, if it has one, is a faster point that a sweep found. An edit that was tried
/// and did not pass is kept too, with its cause and no time.

/// None unless the source itself ran soundly and was timed.
[[nodiscard]] std::optional<Results> attempt_from(const Results& sweep);

/// Whether the two are of one source, launch, build and GPU, so that the later takes the other's place.
[[nodiscard]] bool is_same_attempt(const Results& a, const Results& b);
/// Whether their times are for the same work on the same GPU.
[[nodiscard]] bool are_comparable_attempts(const Results& a, const Results& b);

/// Where the attempts of that source are kept, in the user's state folder.
[[nodiscard]] fs::path attempts_folder(const fs::path& source);

struct StoredAttempt {
    int number = 0;  // from 1
    std::shared_ptr<const Results> results;

    [[nodiscard]] bool has_passed() const { return results->points.front().times.has_value(); }
};

inline constexpr std::size_t max_shown_attempts = 200;

/// The latest of them, the oldest first. A file that cannot be read is passed over, and left alone.
[[nodiscard]] std::vector<StoredAttempt> read_attempts(const fs::path& folder);
/// Gives it a number that no file has, unless it has one already.
[[nodiscard]] Result<> write_attempt(const fs::path& folder, StoredAttempt& attempt);

}  // namespace spillway
