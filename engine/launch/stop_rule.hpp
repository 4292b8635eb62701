#pragma once

#include "engine/launch/spec.hpp"
#include "engine/system/process.hpp"

namespace spillway {

/// Says when a build has been timed often enough.
struct StopRule {
    std::size_t least = 5;   // samples, however long they take
    std::size_t most = 101;  // more than `least` are taken only for a tenth of a second

    [[nodiscard]] static StopRule of(const Trial& trial) {
        if (const auto fixed = trial.timing.samples)
            return {static_cast<std::size_t>(*fixed), static_cast<std::size_t>(*fixed)};
        if (!trial.initial) return {};
        const auto wanted = static_cast<std::size_t>(trial.initial->samples);
        return {std::min<std::size_t>(wanted, 2), wanted};
    }

    [[nodiscard]] bool wants_more(std::size_t taken, Seconds spent) const {
        return taken < least || (taken < most && spent < Seconds(0.1));
    }
};

}  // namespace spillway
