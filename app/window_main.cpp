#include <cstdlib>

#include "app/cli/program.hpp"
#include "app/cli/renderer.hpp"
#include "engine/base/text.hpp"
#include "engine/results/results_file.hpp"
#include "engine/sweep/parameters.hpp"
#include "gui/charts/chart_export.hpp"
#include "gui/charts/occupancy_chart.hpp"
#include "gui/charts/sweep_chart.hpp"
#include "gui/report/html_report.hpp"
#include "gui/window/application.hpp"

namespace spillway::cli {
namespace {

/// The keyboard library in a package looks for the dead keys' tables where it was built, which may be gone.
void use_systems_compose_tables() {
    constexpr const char* folder = "/usr/share/X11/locale";
    if (is_folder(folder)) setenv("XLOCALEDIR", folder, /*replace=*/0);
}

Result<gui::Axes> axes_of(const Results& results, const ChartArguments& arguments) {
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
    return axes;
}

Result<> write_picture(const gui::ChartData& data, const ChartArguments& arguments) {
    const gui::Application application(gui::Application::Screen::none);
    const gui::PictureLayout usual = gui::usual_layout(data);
    const gui::PictureLayout layout{
        {arguments.width.value_or(usual.inches.width()), arguments.height.value_or(usual.inches.height())},
        arguments.font_size.value_or(usual.font_points),
        !arguments.omits_title};
    return gui::export_chart(data, layout, arguments.output);
}

class QtRenderer : public Renderer {
public:
    [[nodiscard]] Result<int> run_window(const Arguments& arguments) const override {
        use_systems_compose_tables();
        return gui::run_window({arguments.files.begin(), arguments.files.end()}, arguments.toolkit);
    }

    [[nodiscard]] Result<> check_picture_name(const fs::path& path) const override {
        return gui::picture_format(path).transform([](gui::PictureFormat) {});
    }

    [[nodiscard]] Result<> write_chart(const Results& results, const ChartArguments& arguments) const override {
        SPILLWAY_LET(axes, axes_of(results, arguments));
        return write_picture(gui::chart_data(results, axes), arguments);
    }

    [[nodiscard]] Result<> write_occupancy_chart(int capability, const Arguments& arguments) const override {
        return write_picture(gui::occupancy_chart(capability, arguments.demand), arguments.chart);
    }

    [[nodiscard]] std::string web_page(const Results& results, const std::vector<Review>& reviews) const override {
        const gui::Application application(gui::Application::Screen::none);
        return gui::html_report(results, reviews);
    }

    [[nodiscard]] std::string web_page(const Optimization& optimization) const override {
        const gui::Application application(gui::Application::Screen::none);
        return gui::html_report(optimization);
    }
};

}  // namespace
}  // namespace spillway::cli

int main(int argc, char** argv) {
    const spillway::cli::QtRenderer renderer;
    return spillway::cli::run_program(argc, argv, &renderer);
}
