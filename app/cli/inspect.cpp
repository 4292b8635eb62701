#include "app/cli/commands.hpp"
#include "app/cli/console.hpp"
#include "engine/base/text.hpp"
#include "engine/results/json.hpp"

namespace spillway::cli {

Result<int> inspect(const Arguments& arguments, const Context& context) {
    if (names_project(arguments.files, arguments.source)) return inspect_project(arguments, context);
    SPILLWAY_LET(report, context.engine.inspect(arguments.source, arguments.inspect, context.stop));
    if (arguments.json) {
        print(json_text(source_report_json(report)));
    } else {
        tell(report.build->diagnostics);
        print(source_report_text(report));
        for (const KernelText& text : report.templates)
            tell(fmt("Not instantiated: {0}<{1}>. To compile it: --kernel '{0}<ARGUMENTS>'", text.name,
                     text.template_parameters));
    }
    return report.build->succeeded ? exit_done : exit_failed;
}

}  // namespace spillway::cli
