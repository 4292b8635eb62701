#include "app/cli/chart.hpp"

#include "app/cli/commands.hpp"
#include "engine/sweep/results_file.hpp"
#include "gui/application.hpp"
#include "gui/charts/chart_export.hpp"

namespace spillway::cli {

Result<> write_chart(const Results& results, const ChartArguments& arguments) {
    const gui::Application application(gui::Application::Screen::none);
    const gui::Axes axes{measure_names.parse(arguments.x), measure_names.parse(arguments.y)};
    return gui::export_chart(gui::chart_data(results, axes), arguments.output);
}

Result<int> chart(const Arguments& arguments) {
    SPILLWAY_LET(results, read_results(arguments.source.file));
    SPILLWAY_TRY(write_chart(results, arguments.chart));
    return exit_done;
}

}  // namespace spillway::cli
