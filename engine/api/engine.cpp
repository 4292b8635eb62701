#include "engine/api/engine.hpp"

#include "engine/base/text.hpp"
#include "engine/remote/host.hpp"

namespace spillway {

Result<CompilePool*> Engine::pool() {
    if (pool_) return pool_.get();
    SPILLWAY_LET(toolchain, find_toolchain(options_.toolkit));
    return (pool_ = std::make_unique<CompilePool>(toolchain)).get();
}

Result<Launcher*> Engine::launcher(const std::stop_token& stop) {
    trial_.reset();
    if (launcher_ && !launcher_->loss()) return launcher_.get();
    if (options_.remote.empty()) return (launcher_ = std::make_unique<Launcher>()).get();
    SPILLWAY_LET(remote, find_remote(options_.remote));
    const auto tell_stage = [remote, tell = options_.tell](ConnectionStage stage) {
        if (stage < ConnectionStage::connected) tell(describe(stage, remote));
    };
    const auto host = std::make_shared<RemoteHost>(remote, tell_stage);
    SPILLWAY_TRY(host->gpus(stop));
    return (launcher_ = std::make_unique<Launcher>(host->launcher())).get();
}

Result<Gpu> Engine::gpu(int number, const std::stop_token& stop) {
    if (gpus_.empty()) {
        SPILLWAY_LET(worker, launcher(stop));
        SPILLWAY_LET(found, worker->gpus(stop));
        gpus_ = std::move(found);
    }
    if (number < 0 || number >= std::ssize(gpus_))
        return bad_input(fmt("There is no GPU {}. 'spillway doctor' lists the {} found.", number, gpus_.size()));
    return gpus_[number];
}

Result<Optimization> Engine::optimize(const OptimizeRequest& request, const std::stop_token& stop) {
    SPILLWAY_LET(compilers, pool());
    SPILLWAY_LET(worker, launcher(stop));
    const Result<Gpu> device = gpu(request.source.gpu, stop);
    SPILLWAY_LET(job, request.program ? Job{} : load_job(request.source, device));
    SPILLWAY_TRY(device);
    const OptimizeOptions options{*device, request.budget, request.allows_inexact,
                                  [this](const std::string& step) { tell(step); }};
    if (request.main_arguments || (request.program && !request.program->build_command.empty()))
        tell(runs_more_than_once);
    if (request.program) return optimize_program(*compilers, *worker, *request.program, options, stop);
    if (request.main_arguments)
        return optimize_own_main(*compilers, *worker, job, *request.main_arguments, options, stop);
    return optimize_job(*compilers, *worker, job, options, stop);
}

Result<std::vector<ProfileReport>> Engine::profile(const std::vector<SourceRequest>& sources, bool launches,
                                                   const std::stop_token& stop) {
    SPILLWAY_LET(worker, launcher(stop));
    SPILLWAY_LET(compilers, pool());
    const Result<Gpu> device =
        launches || sources.front().arch.empty() ? gpu(sources.front().gpu, stop) : fail(ErrorKind::missing, "");
    std::vector<Job> jobs;
    for (const SourceRequest& source : sources) {
        SPILLWAY_LET(job, load_chosen_job(source, device));
        jobs.push_back(std::move(job));
    }
    if (jobs.size() > 1) std::ignore = compile_with_one_compiler(*compilers, jobs, stop);
    std::vector<ProfileReport> reports;
    for (const auto& [source, job] : std::views::zip(sources, jobs)) {
        SPILLWAY_LET(report, make_profile_report(*compilers, launches ? worker : nullptr, job, device, stop));
        report.name = label_of({job.options.cap, source.variant});
        reports.push_back(std::move(report));
    }
    return reports;
}

}  // namespace spillway
