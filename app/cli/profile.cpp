#include "app/cli/capture.hpp"
#include "app/cli/commands.hpp"
#include "app/cli/console.hpp"
#include "engine/base/text.hpp"
#include "engine/report/profile_report.hpp"
#include "engine/worker/compile_pool.hpp"

namespace spillway::cli {
namespace {

/// The first build, but for what --against says: a cap, or else a variant.
SourceRequest rival_of(SourceRequest source, const std::string& against) {
    (against == "none" || to_integer(against) ? source.cap : source.variant) = against;
    return source;
}

}  // namespace

Result<int> profile(const Arguments& typed, const Context& context) {
    SPILLWAY_LET(arguments, after_running_main(typed, context));
    const bool launches = !arguments.sweep.no_launch;
    std::vector sources{arguments.source};
    if (!arguments.against.empty()) sources.push_back(rival_of(arguments.source, arguments.against));
    SPILLWAY_LET(reports, context.engine.profile(sources, launches, context.stop));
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
                                                 (context.engine.gpu(arguments.source.gpu, context.stop)
                                                      ? ""
                                                      : " For the static findings alone, add --no-launch."));
    return exit_done;
}

}  // namespace spillway::cli
