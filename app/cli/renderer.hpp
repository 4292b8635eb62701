#pragma once

#include "app/cli/arguments.hpp"
#include "engine/optimize/optimization.hpp"
#include "engine/report/review.hpp"

namespace spillway::cli {

/// All that takes Qt. Only the program spillway-window has one, and spillway hands it each command that needs it.
class Renderer {
public:
    virtual ~Renderer() = default;

    [[nodiscard]] virtual Result<int> run_window(const Arguments& arguments) const = 0;
    [[nodiscard]] virtual Result<> check_picture_name(const fs::path& path) const = 0;
    [[nodiscard]] virtual Result<> write_chart(const Results& results, const ChartArguments& arguments) const = 0;
    [[nodiscard]] virtual Result<> write_occupancy_chart(int capability, const Arguments& arguments) const = 0;
    [[nodiscard]] virtual std::string web_page(const Results& results, const std::vector<Review>& reviews) const = 0;
    [[nodiscard]] virtual std::string web_page(const Optimization& optimization) const = 0;
};

}  // namespace spillway::cli
