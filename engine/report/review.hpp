#pragma once

#include "engine/profile/findings.hpp"
#include "engine/results/results.hpp"
#include "engine/table/table.hpp"

namespace spillway {

/// The findings on one build of a sweep's source.
struct Review {
    std::string subject;  // "The source as written"
    std::vector<Finding> findings;
    std::string basis;    // what they rest on, or why there are none to be had
    bool is_made = true;  // false if the build could not be looked at, so that no findings means nothing
    Table loops;
};

/// A results file holds neither findings nor code, so this compiles the source as written again, and the fastest
/// point if that is another. It launches nothing, and so gives only the findings that need no counts.
[[nodiscard]] std::vector<Review> review_results(CompilePool& pool, const Results& results,
                                                 const std::stop_token& stop = {});

/// In place of reviews, where there cannot be any.
[[nodiscard]] Review failed_review(const Error& error);

}  // namespace spillway
