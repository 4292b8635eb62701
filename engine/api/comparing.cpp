#include <future>

#include "engine/api/engine.hpp"
#include "engine/base/text.hpp"

namespace spillway {
namespace {

Result<ComparedBuild> compile_side(CompilePool& pool, const SourceRequest& source, const Job& job, bool as_ptx,
                                   const std::stop_token& stop) {
    SPILLWAY_LET(inspection, inspect_kernel(pool, job, stop));
    if (!as_ptx) {
        SPILLWAY_LET(sass, list_sass(pool.toolchain(), *inspection.build, *inspection.kernel, stop));
        inspection.sass = std::make_shared<const Listing>(std::move(sass));
    }
    Configuration configuration{job.options.cap, source.variant};
    for (const std::string& text : source.defines) set_defines(configuration.defines, {*parse_define(text)});
    return ComparedBuild{fmt("{}: {}, {}{}{}", side_name(source), inspection.kernel->name, label_of(configuration),
                             source.flags.empty() ? "" : ", ", join(source.flags, " ")),
                         std::move(inspection)};
}

}  // namespace

Result<std::array<ComparedBuild, 2>> Engine::compare(const std::array<SourceRequest, 2>& sources, Engine& second,
                                                     Listed listed, bool launches, const std::stop_token& stop) {
    SPILLWAY_LET(worker, launcher(stop));
    const Result<Gpu> device = launches || sources[0].arch.empty() ? gpu(sources[0].gpu, stop) : Gpu{};
    SPILLWAY_LET(compilers, pool());
    SPILLWAY_LET(second_compilers, second.pool());
    SPILLWAY_LET(a, load_chosen_job(sources[0], device));
    SPILLWAY_LET(b, load_chosen_job(sources[1], device));
    std::array jobs{a, b};
    std::ignore = compile_with_one_compiler(*compilers, jobs, stop);
    const auto side = [&](std::size_t i) {
        return compile_side(i == 0 ? *compilers : *second_compilers, sources.at(i), jobs.at(i), listed == Listed::ptx,
                            stop);
    };
    auto pending = std::async(std::launch::async, side, 1);
    SPILLWAY_LET(left, side(0));
    SPILLWAY_LET(right, pending.get());
    if (launches && device && &second != this) {
        tell("No times. Builds of two toolkits are not timed against each other.");
    } else if (launches && device) {
        const auto timed = time_pair(*compilers, *worker, left.inspection.job, right.inspection.job, *device, stop);
        if (stop.stop_requested()) return cancelled();
        if (timed) std::tie(left.timed, right.timed) = *timed;
        if (!timed) tell("No times. " + timed.error().message);
    }
    return std::array{std::move(left), std::move(right)};
}

}  // namespace spillway
