#pragma once

#include "engine/sweep/launching.hpp"
#include "engine/sweep/sweep.hpp"

namespace spillway {

/// One combination of the varied defines, compiled with no cap and planned.
struct Variant {
    std::vector<Define> defines;
    std::shared_ptr<const Build> natural;
    const Kernel* kernel = nullptr;  // in `natural`; null if it did not compile
    std::optional<Planning> planning;
    std::vector<Cap> caps;
    std::string remark;
};

/// What a sweep has to know before it can list its points.
struct Groundwork {
    std::vector<Variant> variants;  // all from one compiler
    Result<Gpu> gpu;                // or why there will be no launches
    std::string support_cubin;
};

/// The GPU starts up while the compilers run.
[[nodiscard]] Result<Groundwork> lay_groundwork(CompilePool& pool, Launcher& launcher, const SweepRequest& request,
                                                const std::stop_token& stop);

}  // namespace spillway
