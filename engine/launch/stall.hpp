#pragma once

#include "engine/base/names.hpp"
#include "engine/base/result.hpp"

namespace spillway {

/// What a warp was doing when its program counter was sampled, by CUPTI's and Nsight Compute's names.
enum class Stall {
    selected,
    not_selected,
    wait,
    math_pipe_throttle,
    dispatch_stall,
    gmma,
    long_scoreboard,
    lg_throttle,
    tex_throttle,
    imc_miss,
    drain,
    short_scoreboard,
    mio_throttle,
    barrier,
    membar,
    sleeping,
    branch_resolving,
    no_instructions,
    misc,
    unknown,  // in code that CUPTI has no records for
};
inline constexpr auto stall_names = make_names<Stall>({{Stall::selected, "selected"},
                                                       {Stall::not_selected, "not_selected"},
                                                       {Stall::wait, "wait"},
                                                       {Stall::math_pipe_throttle, "math_pipe_throttle"},
                                                       {Stall::dispatch_stall, "dispatch_stall"},
                                                       {Stall::gmma, "gmma"},
                                                       {Stall::long_scoreboard, "long_scoreboard"},
                                                       {Stall::lg_throttle, "lg_throttle"},
                                                       {Stall::tex_throttle, "tex_throttle"},
                                                       {Stall::imc_miss, "imc_miss"},
                                                       {Stall::drain, "drain"},
                                                       {Stall::short_scoreboard, "short_scoreboard"},
                                                       {Stall::mio_throttle, "mio_throttle"},
                                                       {Stall::barrier, "barrier"},
                                                       {Stall::membar, "membar"},
                                                       {Stall::sleeping, "sleeping"},
                                                       {Stall::branch_resolving, "branch_resolving"},
                                                       {Stall::no_instructions, "no_instructions"},
                                                       {Stall::misc, "misc"},
                                                       {Stall::unknown, "unknown"}});

[[nodiscard]] inline std::unexpected<Error> no_profiler_rights() {
    return fail(ErrorKind::missing,
                "This machine lets only administrators use the GPU's performance counters (ERR_NVGPUCTRPERM). Run as "
                "root, or in a container with CAP_SYS_ADMIN; or ask for the nvidia module's option "
                "NVreg_RestrictProfilingToAdminUsers=0.");
}

}  // namespace spillway
