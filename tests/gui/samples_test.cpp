#include <QAbstractButton>
#include <QDialog>
#include <QScrollBar>
#include <QTest>
#include <QTextBlock>
#include <QTextBrowser>

#include "gui/charts/chart_view.hpp"
#include "gui/session/lesson_figures.hpp"
#include "tests/support/window.hpp"

namespace spillway::test {
namespace {

struct Quote {
    std::string text;
    QString address;
    std::string figure;  // the link's title, which says what its number is
};

std::vector<Quote> links_in(const gui::Sample& sample) {
    QTextDocument document;
    document.setMarkdown(gui::qs(sample.lesson));
    std::vector<Quote> links;
    for (QTextBlock block = document.begin(); block.isValid(); block = block.next())
        for (auto piece = block.begin(); !piece.atEnd(); ++piece)
            if (const QTextCharFormat format = piece.fragment().charFormat(); format.isAnchor())
                links.push_back(
                    {piece.fragment().text().toStdString(), format.anchorHref(), format.toolTip().toStdString()});
    return links;
}

double number_in(const std::string& text) {
    return std::stod(replace_all(text.substr(text.find_first_of("0123456789")), ",", ""));
}

class Lessons : public WindowTest, public testing::WithParamInterface<const char*> {
protected:
    gui::Sample sample = gui::sample_at(sample_path(GetParam())).value();
};

TEST_P(Lessons, QuoteTheCompilersCountsAndTheRecordedTimes) {
    const Results recorded = must(gui::recorded_results(sample, "results"));
    int counts = 0;
    for (const auto& [text, address, figure] : links_in(sample)) {
        SCOPED_TRACE(text + " " + address.toStdString());
        const gui::LessonLink link = must(gui::parse_lesson_link(address));
        if (figure.empty()) continue;
        if (link.calculation) {
            EXPECT_EQ(number_in(text),
                      std::round(100 * occupancy_of(link.calculation->capability, link.calculation->demand)->fraction));
        } else if (figure.starts_with("recorded ") || figure == "spill time" || figure == "GPU" ||
                   stall_names.parse(figure)) {
            EXPECT_EQ(text, gui::lesson_figure(recorded, link, figure));
        } else {
            const Inspection seen = must(
                inspect_kernel(pool(), must(with_configuration(job_of_file(sample.source), link.build.value())), {}));
            const Resources& used = seen.kernel->resources;
            const std::map<std::string, double> figures{{"registers", used.registers},
                                                        {"local bytes", used.frame.stack_bytes},
                                                        {"bytes of spill stores", used.frame.spill_store_bytes.value()},
                                                        {"occupancy", 100 * seen.occupancy->fraction}};
            EXPECT_EQ(number_in(text), figures.at(figure));
            ++counts;
        }
    }
    EXPECT_GE(counts, 3);
}

TEST_P(Lessons, ComeWithCurrentResultsAndEveryLinkWorksWithoutALaunch) {
    start({.launch_worker = fake_worker(scratch / "launches")});
    ASSERT_TRUE(window->open(sample.source));
    wait_for_build();
    const Results& results = *bench().store.results();
    std::set<double> levels;
    for (const Point& point : results.points) levels.insert(point.occupancy->fraction);
    EXPECT_GE(levels.size(), 4U);
    EXPECT_THAT(statuses_of(results), testing::Each(Status::ok));
    EXPECT_THAT(provenance(results), AllOf(testing::StartsWith("Recorded on NVIDIA"), HasSubstr("NVRTC 13.0")));
    EXPECT_THAT(label("warning"), testing::AnyOf("", HasSubstr("the best found in 120")));
    auto& lesson = find<QTextBrowser>("lesson");
    EXPECT_TRUE(lesson.isVisible());
    EXPECT_EQ(lesson.horizontalScrollBar()->maximum(), 0);
    EXPECT_THAT(lesson.toPlainText().toStdString(), Not(HasSubstr("lacks some")));
    screenshot(GetParam());

    int number = 0;
    for (const auto& [text, address, figure] : links_in(sample)) {
        const gui::LessonLink link = must(gui::parse_lesson_link(address));
        if (!link.view) continue;
        SCOPED_TRACE(text);
        emit lesson.anchorClicked(QUrl(address));
        wait_for_build();
        EXPECT_EQ(label("notice"), "");
        if (link.build) {
            EXPECT_EQ(bench().live.shown_configuration(), *link.build);
        }
        if (link.view == gui::View::why) {
            wait_until([this] { return label("time difference note").contains(" ms against "); });
        } else if (link.view == gui::View::time) {
            EXPECT_THAT(label("lines note"), testing::StartsWith("Recorded on NVIDIA"));
        } else if (link.pinned) {
            wait_until([this] { return label("changes").contains("Instructions: "); });
            EXPECT_THAT(label("changes"), HasSubstr("recorded time"));
        }
        screenshot(QString("%1-%2").arg(GetParam()).arg(++number));
    }
    EXPECT_GE(number, 3);

    QTest::keyClicks(&editor(), " ");
    wait_for_build();
    EXPECT_THAT(label("warning"), HasSubstr("Out of date: the source has changed"));
    EXPECT_EQ(scratch.read("launches"), "");
}

INSTANTIATE_TEST_SUITE_P(Each, Lessons,
                         testing::Values("sgemm", "inlining", "one-register", "row-in-registers", "dynamic-shared",
                                         "field-update", "nested-pointers", "sgemm-search", "filter-patch"));

using Samples = WindowTest;

TEST_F(Samples, ALessonTakesItsFiguresFromTheTableBesideIt) {
    start();
    ASSERT_TRUE(window->open(sgemm_path()));
    Results results = *bench().store.results();
    results.gpu->name = "NVIDIA B999";
    std::ranges::find(results.points, Configuration{80}, &Point::configuration)->times = summarize({10});
    bench().store.replace(std::make_shared<const Results>(results));
    wait_for_build();
    EXPECT_THAT(column("points", "GFLOP/s"), Contains("13,744"));
    EXPECT_THAT(find<QTextBrowser>("lesson").toPlainText().toStdString(),
                AllOf(HasSubstr("13,744"), HasSubstr("B999")));

    results.points.resize(1);
    bench().store.replace(std::make_shared<const Results>(results));
    EXPECT_THAT(find<QTextBrowser>("lesson").toPlainText().toStdString(),
                AllOf(HasSubstr("are the recorded ones"), HasSubstr("H200")));
}

TEST_F(Samples, ACardOpensACopy) {
    start();
    window->begin();
    EXPECT_EQ(gui::installed_samples().size(), 9U);
    find<QAbstractButton>("inlining").click();
    wait_until([this] { return source().contains("my_lil_kernel"); });
    const std::string installed = must(read_file(experiment_path(sample_path("inlining"))));
    must(bench().edit_field({"values.n", {"256"}}));
    EXPECT_THAT(error_of(bench().document.save_as(sample_path("inlining"))), HasSubstr("installed samples"));
    EXPECT_EQ(must(read_file(experiment_path(sample_path("inlining")))), installed);
}

TEST(RecordedFindings, BackEveryLessonThatSpeaksOfABankConflictOrDivergence) {
    for (const auto& [sample, variant, kind] :
         {std::tuple{"row-in-registers", "read again", FindingKind::bank_conflicts},
          {"sgemm", "", FindingKind::bank_conflicts},
          {"field-update", "careless", FindingKind::divergence}})
        EXPECT_THAT(gui::recorded_findings(sample_path(sample), variant),
                    Contains(testing::Field(&Finding::kind, kind)))
            << sample;
}

}  // namespace
}  // namespace spillway::test
