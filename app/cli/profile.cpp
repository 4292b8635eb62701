#include "app/cli/capture.hpp"
#include "app/cli/commands.hpp"
#include "app/cli/console.hpp"
#include "app/cli/loading.hpp"
#include "engine/base/text.hpp"
#include "engine/report/profile_report.hpp"
#include "engine/worker/compile_pool.hpp"

namespace spillway::cli {
namespace {

/// The first build, but for what --against says: a cap, or else a variant.
SourceArguments rival_of(SourceArguments source, const std::string& against) {
    (against == "none" || to_integer(against) ? source.cap : source.variant) = against;
    return source;
}

}  // namespace

Result<int> profile(const Arguments& typed, const std::stop_token& stop) {
    SPILLWAY_LET(launcher, chosen_launcher(typed.source, stop));
    SPILLWAY_LET(arguments, after_running_main(typed, launcher, stop));
    SPILLWAY_LET(toolchain, find_toolchain(arguments.toolkit));
    CompilePool pool(toolchain);
    const bool launches = !arguments.sweep.no_launch;
    const Result<Gpu> gpu = launches || arguments.source.arch.empty() ? chosen_gpu(launcher, arguments.source, stop)
                                                                      : fail(ErrorKind::missing, "");
    std::vector sources{arguments.source};
    if (!arguments.against.empty()) sources.push_back(rival_of(arguments.source, arguments.against));
    std::vector<Job> jobs;
    for (const SourceArguments& source : sources) {
        SPILLWAY_LET(job, load_chosen_job(source, gpu));
        jobs.push_back(std::move(job));
    }
    if (jobs.size() > 1) std::ignore = compile_with_one_compiler(pool, jobs, stop);

    std::vector<ProfileReport> reports;
    for (const auto& [source, job] : std::views::zip(sources, jobs)) {
        SPILLWAY_LET(report, make_profile_report(pool, launches ? &launcher : nullptr, job, gpu, stop));
        report.name = label_of({job.options.cap, source.variant});
        reports.push_back(std::move(report));
    }
    const Inspection& seen = reports.front().seen;
    tell(seen.guard_notes);
    for (const std::string& note :
         seen.kernel->resources.is_lower_bound ? figure_notes(*seen.kernel) : std::vector<std::string>())
        tell(note);
    const ProfileReport* against = reports.size() > 1 ? &reports.back() : nullptr;
    print(arguments.json ? json_text(profile_json(reports.front(), against)) : profile_text(reports.front(), against));
    for (const ProfileReport& report : reports)
        if (const auto& counts = report.profile.counts; launches && !counts)
            return fail(counts.error().kind, "Nothing was counted. " + counts.error().message +
                                                 (gpu ? "" : " For the static findings alone, add --no-launch."));
    return exit_done;
}

}  // namespace spillway::cli
