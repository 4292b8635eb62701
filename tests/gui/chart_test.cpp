#include <QRandomGenerator>
#include <QRegularExpression>
#include <QToolTip>

#include "engine/results/results_file.hpp"
#include "gui/charts/chart_export.hpp"
#include "gui/charts/chart_view.hpp"
#include "gui/charts/sweep_chart.hpp"
#include "gui/report/html_report.hpp"
#include "tests/support/window.hpp"

namespace spillway::test {
namespace {

/// Points 0 to 4 are at full occupancy, with times that all but coincide. The others are at 25%, as recorded.
Results crowded_results() {
    Results results = must(read_results(test_file("fixtures/results-1.json")));
    for (std::size_t i = 0; i < results.points.size(); ++i) {
        Point& point = results.points[i];
        point.occupancy->fraction = i < 5 ? 1 : 0.25;
        point.same_as.reset();
        if (i < 5) point.times = summarize({8 + (0.001 * static_cast<double>(i))});
    }
    return results;
}

/// Where the round marks of the first chart are from left to right, leaving out the legend's, which come first.
std::set<double> columns_of_marks(const std::string& svg) {
    const QRegularExpression circle(R"re(<circle cx="([\d.]+)" cy="([\d.]+)" r="4.5")re");
    std::set<double> columns;
    std::optional<double> legend_row;
    for (const auto& match : circle.globalMatch(gui::qs(before(svg, "</svg>")))) {
        if (!legend_row) legend_row = match.captured(2).toDouble();
        if (match.captured(2).toDouble() != legend_row) columns.insert(match.captured(1).toDouble());
    }
    return columns;
}

class ChartMarks : public WindowTest {
protected:
    void open_results(const Results& results) {
        start({.launch_worker = fake_worker()});
        ASSERT_TRUE(window->open(scratch.write("crowded.json", to_json(results))));
        wait_for_build();
    }
    [[nodiscard]] gui::ChartView& chart() const { return find<gui::ChartView>("chart"); }
    [[nodiscard]] const gui::Plot& plot() const { return *chart().figure()->plots().at(0); }
    [[nodiscard]] const gui::MarkGroup& group_of(std::size_t point) const {
        for (const gui::MarkGroup& group : plot().groups())
            if (group.mark_of(point) != nullptr) return group;
        throw std::runtime_error("The point is not in view.");
    }
    void click(QPointF position) const {
        QTest::mouseClick(chart().viewport(), Qt::LeftButton, {}, position.toPoint());
        wait_for_build();
    }
};

TEST_F(ChartMarks, AreDrawnAtTheirValuesAndNeverPastFullOccupancy) {
    const Results results = crowded_results();
    open_results(results);
    for (const gui::MarkGroup& group : plot().groups()) {
        const Point& point = results.points.at(group.first().point.value());
        EXPECT_NEAR(plot().value_at(group.position).x(), 100 * point.occupancy->fraction, 1e-9);
        EXPECT_NEAR(plot().value_at(group.position).y(), value_of(point, Measure::gflops).value(), 1e-6);
    }
    const QImage picture = chart().viewport()->grab().toImage();
    const QRect area = plot().area().toRect();
    std::set<int> columns;
    for (int x = area.left(); x <= area.right(); ++x)
        for (int y = area.top(); y <= area.bottom(); ++y)
            if (picture.pixelColor(x, y).rgb() == gui::colours().series(0).rgb()) columns.insert(x);
    ASSERT_THAT(columns, Not(IsEmpty()));
    constexpr double marker_reach = 6;
    EXPECT_NEAR(*columns.begin(), plot().position_of(25, 0).x(), marker_reach);
    EXPECT_NEAR(*columns.rbegin(), plot().position_of(100, 0).x(), marker_reach);
    screenshot("crowded");
}

TEST_F(ChartMarks, ThatCoincideAreCountedListedAndPickedInTurn) {
    open_results(crowded_results());
    const QPointF place = group_of(0).position;
    EXPECT_EQ(group_of(0).marks.size(), 5U);
    EXPECT_EQ(group_of(0).label(), "24, 32, \u2026");
    QTest::mouseMove(chart().viewport(), place.toPoint());
    wait_until([] { return QToolTip::text().contains("5 points here"); });
    for (const char* line : {"cap 24: 8 ms", "cap 32: 8.001 ms", "cap 40: ", "cap 48: ", "cap 64: 8.004 ms"})
        EXPECT_THAT(QToolTip::text().toStdString(), HasSubstr(line));

    for (const std::size_t point : {0, 1, 2, 3, 4, 0}) {
        click(group_of(0).position);
        EXPECT_EQ(bench().store.selection(), point);
    }
    chart().step(-1);
    EXPECT_EQ(bench().store.selection(), 1U);
    EXPECT_THAT(chart().about_selection().toStdString(),
                testing::ContainsRegex("cap 32: 8.001 ms, 32 registers, spills \\(selected\\)"));

    for (int step = 0; step < 17; ++step) chart().zoom(1);
    EXPECT_EQ(group_of(1).marks.size(), 1U);
}

TEST_F(ChartMarks, AreAtTheirValuesInExportsAndTheReport) {
    const Results results = crowded_results();
    must(gui::export_chart(gui::chart_data(results), gui::usual_layout(gui::chart_data(results)),
                           scratch / "chart.svg"));
    for (const std::string& drawing : {scratch.read("chart.svg"), gui::html_report(results, {})}) {
        EXPECT_THAT(columns_of_marks(drawing), testing::SizeIs(2));
        EXPECT_THAT(drawing, AllOf(HasSubstr(">5<"), HasSubstr("points on one mark")));
    }
}

TEST_F(ChartMarks, OfAWrongOutputStayInViewAmongOthers) {
    Results results = crowded_results();
    results.points.at(3).status = Status::mismatch;
    open_results(results);
    ASSERT_EQ(group_of(3).marks.size(), 5U);
    EXPECT_THAT(group_of(3).describe({}), HasSubstr("48 registers, spills, wrong output"));
    const QImage picture = chart().viewport()->grab().toImage();
    const gui::Mark& wrong = *group_of(3).mark_of(3);
    const QPointF centre = plot().position_of(wrong.x, wrong.y);
    EXPECT_EQ(picture.pixelColor(static_cast<int>(centre.x()), static_cast<int>(centre.y())).rgb(),
              gui::colours().error.rgb());
}

TEST_F(ChartMarks, OfTenThousandPointsAreAllInAGroupAndCanBePicked) {
    Results results = must(read_results(sample_path("sgemm-search").parent_path() / "results.json"));
    start({.launch_worker = fake_worker()});
    ASSERT_TRUE(window->open(sample_path("sgemm-search")));
    std::vector<Point> recorded = std::exchange(results.points, {});
    std::erase_if(recorded, [](const Point& point) { return !point.times; });
    for (std::size_t i = 0; i < 10'000; ++i) {
        Point& point = results.points.emplace_back(recorded[i % recorded.size()]);
        point.same_as.reset();
        point.configuration.defines.push_back({"COPY", std::to_string(i)});
        point.times = summarize({point.times->median_ms * (1 + (static_cast<double>(i) / 10'000))});
    }
    bench().store.replace(std::make_shared<const Results>(std::move(results)));
    wait_for_build();
    std::set<std::size_t> points;
    for (const gui::MarkGroup& group : plot().groups())
        for (const gui::Mark* mark : group.marks) points.insert(mark->point.value());
    EXPECT_EQ(points.size(), 10'000U);
    const gui::MarkGroup largest =
        std::ranges::max(plot().groups(), {}, [](const gui::MarkGroup& group) { return group.marks.size(); });
    EXPECT_THAT(largest.describe({}), HasSubstr(fmt("and {} more", largest.marks.size() - 16)));
    const auto first = largest.first().point;
    click(largest.position);
    EXPECT_EQ(bench().store.selection(), first);
    screenshot("ten-thousand");
}

TEST_F(ChartMarks, OfTheRooflineAreLabelledWithRegisters) {
    const Results results = must(read_results(sgemm_path().parent_path() / "results.json"));
    EXPECT_THAT(gui::chart_data(results, {.kind = gui::ChartKind::roofline}).legend,
                Contains(testing::Field(&gui::LegendEntry::text, "labels are registers")));
}

TEST(MarkGroups, HoldEachMarkOnceNearTheirFirstAndNeverCoincide) {
    QRandomGenerator random(1);
    std::vector<gui::Mark> marks(3000);
    std::vector<gui::PlacedMark> placed;
    for (gui::Mark& mark : marks) {
        mark.x = random.bounded(100.0) - 20;
        mark.y = random.bounded(100.0) - 20;
        placed.push_back({&mark, {mark.x, mark.y}});
    }
    marks[1234].is_best = true;
    const QSizeF reach(3, 7);
    const auto is_in_reach = [&](QPointF apart) {
        return std::abs(apart.x()) < reach.width() && std::abs(apart.y()) < reach.height();
    };
    const auto groups = gui::group_marks(placed, reach);
    EXPECT_EQ(&groups.front().first(), &marks[1234]);
    std::multiset<const gui::Mark*> members;
    for (std::size_t i = 0; i < groups.size(); ++i) {
        EXPECT_EQ(groups[i].position, QPointF(groups[i].first().x, groups[i].first().y));
        for (const gui::Mark* mark : groups[i].marks) {
            members.insert(mark);
            EXPECT_TRUE(is_in_reach(groups[i].position - QPointF(mark->x, mark->y)));
        }
        for (std::size_t j = 0; j < i; ++j) ASSERT_FALSE(is_in_reach(groups[i].position - groups[j].position));
    }
    for (const gui::Mark& mark : marks) EXPECT_EQ(members.count(&mark), 1U);
    EXPECT_THAT(gui::group_marks(placed, {}), testing::SizeIs(marks.size()));
}

}  // namespace
}  // namespace spillway::test
