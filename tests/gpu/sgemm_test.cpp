#include <QAbstractItemView>

#include "engine/results/measures.hpp"
#include "engine/results/results_file.hpp"
#include "gui/charts/chart_view.hpp"
#include "tests/gpu/gpu_test.hpp"
#include "tests/support/window.hpp"

namespace spillway::test {
namespace {

using Sgemm = GpuTest;

TEST_F(Sgemm, MatchesACpuReferenceWithAndWithoutSpills) {
    for (const auto& [n, cap, row_step] : {std::tuple{512U, Cap(), 1U}, {512U, Cap(24), 1U}, {4096U, Cap(), 127U}}) {
        Job job = job_of_file(sgemm_path());
        job.experiment.settings["values.n"] = {{std::to_string(n)}};
        job.options.cap = cap;
        const Snapshot snapshot = launch(job);
        const auto a = numbers<float>(snapshot, "A");
        const auto b = numbers<float>(snapshot, "B");
        const auto c = numbers<float>(snapshot, "C");
        double worst = 0;
        for (std::size_t i = 0; i < n; i += row_step) {
            std::vector<double> row(n);
            for (std::size_t k = 0; k < n; ++k)
                for (std::size_t j = 0; j < n; ++j) row[j] += static_cast<double>(a[(i * n) + k]) * b[(k * n) + j];
            for (std::size_t j = 0; j < n; ++j) {
                const double error = std::abs((c[(i * n) + j] / row[j]) - 1);
                ASSERT_LT(error, 2e-5) << "at " << i << ", " << j;
                worst = std::max(worst, error);
            }
        }
        std::printf("n = %u, cap %s: largest relative error %.2g\n", n, to_string(cap).c_str(), worst);
    }
}

TEST_F(Sgemm, IsFastestAtTheLowestOccupancyOnHopper) {
    if (gpu().capability != 90) GTEST_SKIP() << "The curve is known for sm_90 only.";
    const Results results = sweep(job_of_file(sgemm_path()), "32,40,48,64,80,96,112,none");
    std::vector<double> rates;
    for (const Point& point : results.points) {
        ASSERT_EQ(point.status, Status::ok) << point.cause;
        EXPECT_EQ(point.driver_blocks_per_sm, point.occupancy->blocks_per_sm);
        EXPECT_THAT(point.notes, testing::Each(HasSubstr("so timed ")));
        rates.push_back(*value_of(point, Measure::gflops));
    }
    EXPECT_TRUE(std::is_sorted(rates.begin(), rates.begin() + 6)) << testing::PrintToString(rates);
    EXPECT_GT(rates.back(), 20 * rates.front());
    EXPECT_EQ(results.points[*best_point(results)].occupancy->fraction, 0.25);
    EXPECT_THAT(results.remarks, testing::Each(HasSubstr("may be high and noisy")));  // other tests may be running
}

using GpuWindow = WindowTest;

TEST_F(GpuWindow, SweepsTheSampleAndShowsAPickedPoint) {
    SKIP_WITHOUT_GPU();
    start();
    window->resize(1600, 940);
    trigger("Reset the layout");
    window->open(sgemm_path());
    wait_for_build();
    sweep("");
    const Results& results = *bench().store.results();
    EXPECT_THAT(statuses_of(results), testing::Each(Status::ok));
    EXPECT_THAT(label("summary"), AllOf(HasSubstr("Fastest: "), HasSubstr("GFLOP/s")));

    auto& chart = find<gui::ChartView>("chart");
    const gui::Plot& plot = *chart.figure()->plots().at(0);
    EXPECT_THAT(plot.labels(), AllOf(Not(IsEmpty()), testing::Each(testing::Ne(std::nullopt))));
    const auto mark = std::ranges::find(plot.panel().marks, "80", &gui::Mark::label);
    ASSERT_NE(mark, plot.panel().marks.end());
    QTest::mouseClick(chart.viewport(), Qt::LeftButton, {}, plot.position_of(mark->x, mark->y).toPoint());
    wait_for_build();
    EXPECT_THAT(label("Registers"), HasSubstr("Registers 80"));
    editor().go_to(25);
    screenshot("window");
    trigger("Dark");
    screenshot("window-dark");
    trigger("Light");
    if (const auto folder = environment_variable("SPILLWAY_SCREENSHOTS"))
        must(write_file(fs::path(*folder) / "window.json", to_json(results)));
}

}  // namespace
}  // namespace spillway::test
