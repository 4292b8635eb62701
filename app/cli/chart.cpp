#include "app/cli/chart.hpp"

#include "app/cli/commands.hpp"
#include "engine/base/text.hpp"
#include "engine/results/outputs.hpp"
#include "engine/results/results_file.hpp"
#include "engine/sweep/parameters.hpp"
#include "gui/charts/chart_export.hpp"
#include "gui/charts/sweep_chart.hpp"
#include "gui/window/application.hpp"

namespace spillway::cli {

Result<> write_chart(const gui::ChartData& data, const fs::path& path) {
    const gui::Application application(gui::Application::Screen::none);
    return gui::export_chart(data, path);
}

Result<> write_chart(const Results& results, const ChartArguments& arguments) {
    gui::Axes axes{measure_names.parse(arguments.x), measure_names.parse(arguments.y),
                   arguments.roofline                                    ? gui::ChartKind::roofline
                   : arguments.progress                                  ? gui::ChartKind::progress
                   : arguments.importance                                ? gui::ChartKind::importance
                   : arguments.heat_map || !arguments.parameters.empty() ? gui::ChartKind::heat_map
                                                                         : gui::ChartKind::usual};
    if (!arguments.parameters.empty()) {
        std::vector<std::string> varied;
        for (const auto& parameter : varied_parameters(results)) varied.push_back(parameter.name);
        const auto names = split_list(arguments.parameters);
        if (names.size() != 2 || names[0] == names[1] || !std::ranges::contains(varied, names[0]) ||
            !std::ranges::contains(varied, names[1]))
            return bad_input(fmt("--parameters takes two of those that were varied: {}.", join(varied, ", ")));
        axes.columns = names[0];
        axes.rows = names[1];
    }
    if (!arguments.overlays.empty() && axes.kind != gui::ChartKind::usual)
        return bad_input("This kind of chart shows one run. Name one results file.");
    for (const std::string& path : arguments.overlays) {
        SPILLWAY_LET(other, read_results(path));
        axes.overlays.push_back(std::make_shared<const Results>(std::move(other)));
    }
    return write_chart(gui::chart_data(results, axes), arguments.output);
}

Result<int> chart(const Arguments& arguments) {
    SPILLWAY_LET(results, read_results(arguments.source.file));
    std::vector<InputFile> inputs{{arguments.source.file, "the results file"}};
    for (const std::string& path : arguments.chart.overlays) inputs.push_back({path, "a results file"});
    SPILLWAY_TRY(check_not_input(arguments.chart.output, inputs));
    SPILLWAY_TRY(write_chart(results, arguments.chart));
    return exit_done;
}

}  // namespace spillway::cli
