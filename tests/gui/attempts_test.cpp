#include <QAbstractButton>
#include <QTableView>

#include "tests/support/window.hpp"

namespace spillway::test {
namespace {

/// The test double takes as many microseconds as the experiment's mode says, which the source's MICROSECONDS sets.
std::string taking(int microseconds) {
    return fmt("{}#define MICROSECONDS {}\n", mode_kernel, microseconds);
}

class Attempts : public WindowTest {
protected:
    void SetUp() override {
        WindowTest::SetUp();
        start({.launch_worker = fake_worker(scratch / "launches")});
        open_text(taking(4000), "args.mode = 'MICROSECONDS'\n");
    }

    void wait_for_attempts(std::size_t count) const {
        wait_until([&] { return bench().attempts.all().size() == count && !bench().jobs.is_busy(); });
    }

    void edit(int microseconds) const {
        gui::replace_text(*editor().document(), taking(microseconds));
        wait_for_build();
    }
};

TEST_F(Attempts, AreKeptComparedAndGoneBackToAfterARestart) {
    sweep("none");
    wait_for_attempts(1);
    edit(2000);
    trigger("Measure this build");
    wait_for_attempts(2);
    edit(3000);
    trigger("Measure this build");
    wait_for_attempts(3);
    trigger("Measure this build");  // the same again, which is no new attempt
    wait_for_attempts(3);
    trigger("Save");

    start({.launch_worker = fake_worker(scratch / "later")});
    ASSERT_TRUE(window->open(scratch / "test.cu"));
    wait_for_attempts(3);
    EXPECT_THAT(column("attempts", "ms"), ElementsAre("3", "2", "4"));
    EXPECT_THAT(column("attempts", "Change"), ElementsAre("+50.0%", "-50.0%", ""));
    EXPECT_THAT(column("attempts", "Changed"), ElementsAre("line 2", "line 2", ""));
    EXPECT_THAT(label("attempts note"), testing::StartsWith("Attempt 2 is the fastest: 50.0% faster than attempt 3"));

    click_row("attempts", 1);
    wait_for_build();
    screenshot("attempts");
    auto& table = find<QTableView>("attempts");
    QTest::mouseClick(table.viewport(), Qt::LeftButton, Qt::ControlModifier, {5, table.rowViewportPosition(2) + 5});
    wait_until([this] { return label("changes").contains("time 4 ms \u2192 2 ms"); });
    EXPECT_EQ(source(), taking(3000));

    trigger("Go back to the picked attempt");
    EXPECT_EQ(source(), taking(2000));
    editor().undo();
    EXPECT_EQ(source(), taking(3000));
    EXPECT_EQ(scratch.read("later"), "");
}

TEST_F(Attempts, AreMeasuredAfterEachEditOnlyOnRequestAndNeverAfterAnotherProgramsChange) {
    edit(3000);
    EXPECT_EQ(scratch.read("launches"), "");
    trigger("Measure after every edit");
    wait_for_attempts(1);
    edit(2000);
    wait_for_attempts(2);

    trigger("Save");
    const std::string launches = scratch.read("launches");
    scratch.write("test.cu", taking(1000));
    wait_until([this] { return source() == taking(1000); });
    wait_for_build();
    EXPECT_FALSE(bench().attempts.measures_edits());
    EXPECT_EQ(scratch.read("launches"), launches);
}

TEST_F(Attempts, OfFormat1StillOpenAndADamagedOneIsLeftAlone) {
    const fs::path folder = scratch / "kept";
    scratch.write("kept/1.json", must(read_file(test_file("fixtures/attempt-1.json"))));
    scratch.write("kept/2.json", "{");
    auto attempts = read_attempts(folder);
    ASSERT_EQ(attempts.size(), 1U);
    EXPECT_EQ(attempts[0].results->points.size(), 2U);
    attempts[0].number = 0;
    must(write_attempt(folder, attempts[0]));
    EXPECT_EQ(attempts[0].number, 3);
    EXPECT_EQ(scratch.read("kept/2.json"), "{");
}

}  // namespace
}  // namespace spillway::test
