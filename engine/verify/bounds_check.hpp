#pragma once

#include <map>

#include "engine/experiment/plan.hpp"
#include "engine/instrument/bounds_copy.hpp"
#include "engine/verify/judgement.hpp"
#include "engine/worker/launcher.hpp"

namespace spillway {

struct AssembledBoundsCopy {
    BoundsCopy copy;  // without its PTX
    std::string image;
};

/// Needs no GPU, and any thread may call it.
[[nodiscard]] Result<AssembledBoundsCopy> make_bounds_copy(const Toolchain& toolchain, const Build& build,
                                                           const Kernel& kernel, const LaunchConfig& config,
                                                           const std::stop_token& stop);

/// Finds the accesses that leave their allocation. For a capture it then asks whether the program's own cubin makes
/// them too, and remembers the answers.
class BoundsCheck {
public:
    struct Judged {
        Judgement judgement;
        bool is_captured_launch = false;  // the program's own code, in its own grid
    };

    BoundsCheck(Launcher& launcher, std::stop_token stop) : launcher_(launcher), stop_(std::move(stop)) {}

    /// The launcher must be prepared. `launch` is of the build that the copy was made from.
    [[nodiscard]] Judged judge(const Result<AssembledBoundsCopy>& made, const Launch& launch, const LaunchPlan& plan);

private:
    [[nodiscard]] Reach reach_of_original(const Overrun& overrun, const CheckedAccess& access, const LaunchPlan& plan);

    Launcher& launcher_;
    std::stop_token stop_;
    std::map<ReachTrial, Reach> reaches_;
};

}  // namespace spillway
