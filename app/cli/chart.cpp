#include "app/cli/commands.hpp"
#include "engine/results/results_file.hpp"

namespace spillway::cli {

Result<int> chart(const Arguments& arguments, const Context& context) {
    SPILLWAY_LET(results, read_results(arguments.source.file));
    std::vector<InputFile> inputs{{arguments.source.file, "the results file"}};
    for (const std::string& path : arguments.chart.overlays) inputs.push_back({path, "a results file"});
    SPILLWAY_TRY(check_not_input(arguments.chart.output, inputs));
    SPILLWAY_TRY(context.renderer->write_chart(results, arguments.chart));
    return exit_done;
}

}  // namespace spillway::cli
