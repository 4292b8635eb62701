#include "engine/launch/leniency.hpp"

namespace spillway {
namespace {

/// Room for a different order of summing, or for fused against separate multiplies and adds.
double usual_tolerance(Scalar scalar) {
    switch (scalar) {
        case Scalar::f16: return 5e-3;
        case Scalar::bf16: return 3e-2;
        case Scalar::f32: return 1e-4;
        default: return 1e-10;
    }
}

}  // namespace

double Tolerance::of(Scalar scalar) const {
    return scale * relative.value_or(usual_tolerance(scalar));
}

Result<std::optional<Leniency>> least_leniency(const RepeatedOutputs& outputs, std::span<const Scalar> types,
                                               std::optional<double> tolerance) {
    constexpr double loosest = 0.05;
    for (const Scalar scalar : types) {
        std::optional<Leniency> least;
        for (const double scale : {1, 10, 100}) {
            if (scale > 1 && (tolerance || !outputs.vary || Tolerance{tolerance, scale}.of(scalar) > loosest)) break;
            // Later launches may stray further than these few.
            SPILLWAY_LET(has_room, outputs.are_within(scalar, {tolerance, scale / 4}));
            SPILLWAY_LET(fits, has_room ? true : outputs.are_within(scalar, {tolerance, scale}));
            if (fits) least = Leniency{scale};
            if (has_room) break;
        }
        if (least) return least;
    }
    SPILLWAY_LET(is_reordered, outputs.are_reordered());
    return is_reordered ? std::optional(Leniency{.takes_any_order = true}) : std::nullopt;
}

}  // namespace spillway
