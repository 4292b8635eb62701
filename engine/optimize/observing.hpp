#pragma once

#include "engine/capture/capture.hpp"
#include "engine/instrument/counts.hpp"
#include "engine/rewrite/observed.hpp"
#include "engine/sweep/sweep_plan.hpp"

namespace spillway {

/// `series` has the source as written on each recorded launch, and `program` is the summary of all launches, if they
/// come from a program.
[[nodiscard]] ObservedLaunches observe(std::span<const Series* const> series, const Signature& signature,
                                       const LaunchSummary& program, const Gpu& gpu);

/// For a capture that has no summary of its kernel's launches.
[[nodiscard]] std::vector<PointerOverlap> overlaps_in(const Capture& capture);

[[nodiscard]] std::vector<ObservedLine> observed_lines(const Counts& counts);

}  // namespace spillway
