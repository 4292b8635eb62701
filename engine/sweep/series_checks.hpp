#pragma once

#include <map>

#include "engine/results/results.hpp"

namespace spillway {

/// What a series's source is to the one whose output it is held to.
enum class Role {
    reference,     // the same source, launched alike
    own_source,    // the source as written, held to a reference kernel
    captured,      // the source as written, held to a capture; unless it gives the captured code, it is a changed one
    changed,       // another variant, define, block or edit
    incomparable,  // a changed one with inputs of its own, on which no reference has run
};

/// The checks of one source in one shape of launch. They hold for all its caps.
struct SeriesChecks {
    Role role = Role::changed;
    bool uses_shared_memory = false;
    bool is_captured_launch = false;  // the program's own code, in its own grid
    std::map<Check, Judgement> judgements;

    /// Whether the check is still to be made.
    [[nodiscard]] bool lacks(Check check) const;
    /// Null if it has failed none.
    [[nodiscard]] const Judgement* failure() const;
    /// Whether it has failed none, and none was beyond making.
    [[nodiscard]] bool may_pass() const;
};

/// Gives a launched point its checks, its status if one has failed, and whether it may be named fastest. `coverage` is
/// that of its own launch.
void record_checks(Point& point, const SeriesChecks& checks, const OutputCoverage& coverage);

}  // namespace spillway
