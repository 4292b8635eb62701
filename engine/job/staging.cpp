#include "engine/job/staging.hpp"

namespace spillway {

Result<PreparedLaunch> stage(CompilePool& pool, Launcher& launcher, const Job& job, const Gpu& gpu,
                             const std::stop_token& stop) {
    const OpeningGpu opening = open_gpu_session(pool, launcher, gpu, stop);
    SPILLWAY_LET(build, compile_job(pool, job, stop));
    if (!build.succeeded) return fail(ErrorKind::failed, first_error(build));
    SPILLWAY_LET(kernel, find_kernel(build, job.kernel));
    SPILLWAY_TRY(check_runs_on(gpu, build));
    SPILLWAY_LET(session, opening.get());
    SPILLWAY_LET(planning, plan_job(pool, job, build, *kernel, target_of(session), stop));
    SPILLWAY_LET(plan, std::move(planning.plan));
    SPILLWAY_TRY(check_launch(build, *kernel, plan.call.config));
    SPILLWAY_TRY(prepare_launches(launcher, session, build, plan));
    return PreparedLaunch{build, *kernel, std::move(plan), guesses_in(planning.fields), session};
}

}  // namespace spillway
