#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/job/launching.hpp"
#include "engine/sweep/sweep.hpp"

namespace spillway {

/// One variant, with one value of each varied define and one block: compiled as built, and planned. That is with no
/// cap, unless the flags set one.
struct Series {
    Configuration configuration;
    Job job;
    std::shared_ptr<const Build> default_build;
    const Kernel* kernel = nullptr;  // in `default_build`; null if it did not compile
    std::optional<Planning> planning;
    std::vector<Configuration> points;
    std::string remark;
    std::vector<Diagnostic> guard_notes;

    /// Null if it cannot be launched.
    [[nodiscard]] const LaunchPlan* plan() const { return planning && planning->plan ? &*planning->plan : nullptr; }

    /// With the point's shared memory padding.
    [[nodiscard]] std::optional<LaunchConfig> config_of(const Configuration& point) const {
        auto config = planning ? planning->config : std::nullopt;
        if (config) config->shared_bytes += point.padding_bytes;
        return config;
    }
};

/// What a sweep has to know before it can list its points.
struct SweepPlan {
    std::vector<Series> series;     // all from one compiler
    Result<GpuSession> session;     // or why there will be no launches
    Configuration default_point;    // the source as written: the first variant with its own block and cap
    bool default_is_extra = false;  // it is among the points of its series, but was not asked for
};

/// The GPU starts up while the compilers run.
[[nodiscard]] Result<SweepPlan> plan_sweep(CompilePool& pool, const OpeningGpu& opening, const SweepRequest& request,
                                           const std::stop_token& stop);

/// Whether planning the series takes its kernel's parameters, and so a debug compile, even with no GPU.
[[nodiscard]] bool needs_interface(const Series& series);

/// Plans the launch of a series that has compiled. With no GPU, it still finds all that would be refused on any.
void plan_series(Series& series, const SweepRequest& request, const Outline& outline, const Interface* interface,
                 const std::optional<Target>& target);

/// A plain #define in the source wins over ours, so the variants would differ in name only.
[[nodiscard]] Result<> check_defines_hold(const Series& program, const CompileOptions& common);

/// Whether the two have the same inputs, and so must give the same output.
[[nodiscard]] bool share_reference(const Series& a, const Series& b);

/// What is odd about the series as a whole.
[[nodiscard]] std::vector<std::string> remarks_on(const std::vector<Series>& series);

}  // namespace spillway
