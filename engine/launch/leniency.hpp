#pragma once

#include <functional>
#include <optional>
#include <span>

#include "engine/base/result.hpp"
#include "engine/source/scalar.hpp"

namespace spillway {

/// How far a float may be off.
struct Tolerance {
    std::optional<double> relative;  // none for its type's own
    double scale = 1;                // of either

    [[nodiscard]] double of(Scalar scalar) const;
};

/// How a buffer is compared in which the reference does not give the same bytes every time.
struct Leniency {
    double tolerance_scale = 1;
    bool takes_any_order = false;
    bool operator==(const Leniency&) const = default;
};

/// What can be asked of a few outputs of the reference.
struct RepeatedOutputs {
    bool vary = true;  // from one another, and not only from the output that is wanted
    /// Whether all are within the tolerance of the wanted output, if they are taken as numbers of that type.
    std::function<Result<bool>(Scalar, Tolerance)> are_within;
    std::function<Result<bool>()> are_reordered;
};

/// The least that lets the outputs pass with room to spare, as the first of `types` that can; none if nothing does.
/// A tolerance that the user has set is not widened.
[[nodiscard]] Result<std::optional<Leniency>> least_leniency(const RepeatedOutputs& outputs,
                                                             std::span<const Scalar> types,
                                                             std::optional<double> tolerance);

}  // namespace spillway
