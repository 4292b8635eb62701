#include "engine/job/staging.hpp"

#include <future>

namespace spillway {

Result<PreparedLaunch> stage(CompilePool& pool, Launcher& launcher, const Job& job, const Gpu& gpu,
                             const std::stop_token& stop) {
    auto opening = std::async(std::launch::async, [&] { return launcher.open(gpu.index, stop); });
    auto compiling = std::async(std::launch::async, [&] { return compile_support(pool, gpu, stop); });
    SPILLWAY_LET(build, compile_job(pool, job, stop));
    if (!build.succeeded) return fail(ErrorKind::failed, first_error(build));
    SPILLWAY_LET(kernel, find_kernel(build, job.kernel));
    SPILLWAY_TRY(check_runs_on(gpu, build));
    SPILLWAY_LET(free_bytes, opening.get());
    SPILLWAY_LET(planning, plan_job(pool, job, build, *kernel, Target{gpu, free_bytes}, stop));
    SPILLWAY_LET(plan, std::move(planning.plan));
    SPILLWAY_TRY(check_launch(build, *kernel, plan.call.config));
    SPILLWAY_LET(support, compiling.get());
    SPILLWAY_TRY(prepare_launches(launcher, gpu, support, build, plan));
    return PreparedLaunch{build, *kernel, std::move(plan), guesses_in(planning.fields), std::move(support)};
}

}  // namespace spillway
