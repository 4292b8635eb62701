#pragma once

#include "engine/device/gpu.hpp"
#include "engine/experiment/plan.hpp"
#include "engine/instrument/counts.hpp"
#include "engine/listing/pressure.hpp"
#include "engine/profile/time_profile.hpp"

namespace spillway {

enum class FindingKind {
    spills,
    local_array,
    bank_conflicts,
    divergence,
    uncoalesced,
    accidental_double,
    costly_math,
    constant_table,
    repeated_load,
    common_value,
    block_size,
    small_grid,
    occupancy_step,
    parameter_copy,
    compiler_remark,
    load_latency,
    barrier_wait,
    harmless_spills,
    cannot_launch,
    launch_bounds,
    build_flag,
    large_stack,
    wide_division,
    narrow_access,
    generic_shared,
};
inline constexpr auto finding_names = make_names<FindingKind>({{FindingKind::spills, "spills"},
                                                               {FindingKind::local_array, "local_array"},
                                                               {FindingKind::bank_conflicts, "bank_conflicts"},
                                                               {FindingKind::divergence, "divergence"},
                                                               {FindingKind::uncoalesced, "uncoalesced"},
                                                               {FindingKind::accidental_double, "accidental_double"},
                                                               {FindingKind::costly_math, "costly_math"},
                                                               {FindingKind::constant_table, "constant_table"},
                                                               {FindingKind::repeated_load, "repeated_load"},
                                                               {FindingKind::common_value, "common_value"},
                                                               {FindingKind::block_size, "block_size"},
                                                               {FindingKind::small_grid, "small_grid"},
                                                               {FindingKind::occupancy_step, "occupancy_step"},
                                                               {FindingKind::parameter_copy, "parameter_copy"},
                                                               {FindingKind::compiler_remark, "compiler_remark"},
                                                               {FindingKind::load_latency, "load_latency"},
                                                               {FindingKind::barrier_wait, "barrier_wait"},
                                                               {FindingKind::harmless_spills, "harmless_spills"},
                                                               {FindingKind::cannot_launch, "cannot_launch"},
                                                               {FindingKind::launch_bounds, "launch_bounds"},
                                                               {FindingKind::build_flag, "build_flag"},
                                                               {FindingKind::large_stack, "large_stack"},
                                                               {FindingKind::wide_division, "wide_division"},
                                                               {FindingKind::narrow_access, "narrow_access"},
                                                               {FindingKind::generic_shared, "generic_shared"}});

/// "Register spills".
[[nodiscard]] std::string title_of(FindingKind kind);

/// Whether 'spillway optimize' has a rewrite for it.
[[nodiscard]] bool has_rewrite(FindingKind kind);

struct Finding {
    FindingKind kind = FindingKind::spills;
    Location location;  // the kernel's own, if it is about all of it
    std::string evidence;
    std::string advice;                // empty where the cause is not known
    double weight = 0;                 // for ranking only: a rough share of the kernel's work, and no speed-up
    std::optional<double> time_share;  // the most that a fix could win back; none unless samples tell
    std::string attribute;             // that mends it, if written into the kernel's definition
    bool operator==(const Finding&) const = default;
};

/// What a sweep measured for this build, and for one with few enough registers for the next step of occupancy.
struct MeasuredStep {
    double time_ms = 0;
    int step_registers = 0;
    double step_time_ms = 0;
};

/// What is known of one build's kernel. A rule that needs something that is left out stays silent.
struct KernelFacts {
    const Source& source;
    const Build& build;
    const Kernel& kernel;
    const Listing* sass = nullptr;
    std::optional<LaunchConfig> config;  // where there is no plan; its grid is not read
    const LaunchPlan* plan = nullptr;    // for the grid and the buffers
    const Gpu* gpu = nullptr;
    const Counts* counts = nullptr;  // of use at `ProfileLevel::lines`
    std::optional<MeasuredStep> step;
    const Interface* interface = nullptr;  // for the names of parameters
    const TimeProfile* time = nullptr;
    const Pressure* pressure = nullptr;  // for the names of spilled variables
};

/// Those that could win back the most time first, then the weightiest. It starts no program and needs no GPU.
[[nodiscard]] std::vector<Finding> findings_for(const KernelFacts& facts);

}  // namespace spillway
