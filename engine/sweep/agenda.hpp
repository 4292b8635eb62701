#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/sweep/groundwork.hpp"

namespace spillway {

/// What a sweep keeps beside each point.
struct Slot {
    const Series* series = nullptr;
    const Recipe* recipe = nullptr;
    const Series* baseline = nullptr;  // the first series that must give the same output
    std::size_t compiles_with = 0;     // the first point with the same build
    std::string code;                  // once it is compiled

    /// With the point's unused shared memory.
    [[nodiscard]] std::optional<Shape> shape() const;
};

struct Agenda {
    std::vector<Slot> slots;  // as the points were asked for
    std::vector<std::size_t> order;

    /// An earlier point of the same series with the same code and launch. Different variants are each launched, even
    /// if they come to the same code.
    [[nodiscard]] std::optional<std::size_t> twin_of(std::size_t index) const;
};

/// The series that share a baseline come together, each with its own build first: that one is the baseline, and
/// likely quick. The tightest caps follow, whose long launches keep the GPU busy while the rest compile.
[[nodiscard]] Agenda agenda_for(const Groundwork& ground);

}  // namespace spillway
