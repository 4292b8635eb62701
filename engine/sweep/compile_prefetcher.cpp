#include "engine/sweep/compile_prefetcher.hpp"

#include <algorithm>
#include <memory>
#include <tuple>

#include "engine/base/parallel.hpp"
#include "engine/worker/compile_pool.hpp"

namespace spillway {

CompilePrefetcher::CompilePrefetcher(CompilePool& pool, const SweepRequest& request) {
    const auto programs = programs_of(request.axes).value_or(std::vector<Configuration>());
    const std::ptrdiff_t idle_cores = core_count() - std::ssize(programs);
    const auto first =
        programs.empty() || idle_cores < 1 ? cancelled() : with_configuration(request.job, programs.front());
    if (!first) return;

    const std::stop_token stop = stop_.get_token();
    if (request.gpu || !request.job.experiment.settings.empty())
        tasks_.emplace_back([&pool, stop, job = *first]() mutable {
            if (job.options.compiler == Compiler::automatic) job.options.compiler = Compiler::nvrtc;
            std::ignore = pool.describe(job.source, {.options = job.options}, stop);
        });
    std::vector<Cap> caps = request.axes.caps.value_or(std::vector<Cap>());
    std::erase(caps, request.axes.built_cap);
    std::ranges::sort(caps);  // as the sweep takes them
    const auto shared = std::make_shared<const Job>(*first);
    for (const Cap cap : caps)
        tasks_.emplace_back([&pool, stop, shared, cap] {
            Job job = *shared;
            job.options.cap = cap;
            std::ignore = compile_job(pool, job, stop);
        });

    // The GPU waits for the first build, which is slower on a processor whose cores are all busy.
    threads_.resize(std::min(request.gpu ? (idle_cores + 1) / 2 : idle_cores, std::ssize(tasks_)));
    for (std::jthread& thread : threads_)
        thread = std::jthread([this] {
            for (std::size_t i = next_++; i < tasks_.size() && !stop_.stop_requested(); i = next_++) tasks_[i]();
        });
}

}  // namespace spillway
