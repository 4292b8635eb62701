#include <QTabBar>
#include <QTextBlock>

#include "tests/support/window.hpp"

namespace spillway::test {
namespace {

class Headers : public WindowTest {
protected:
    void SetUp() override {
        WindowTest::SetUp();
        start();
        fs::copy(case_file("in-a-header"), scratch / "");
        scratch.write("runner.cu", scratch.read("runner.cu") + "__global__ void first(int* p) { *p = 1; }\n");
        ASSERT_TRUE(window->open(scratch / "runner.cu"));
        wait_for_build();
        pick("kernel", "outer");
    }

    [[nodiscard]] gui::CodeEditor& front() const {
        for (auto* each : window->findChildren<gui::CodeEditor*>("source"))
            if (each->isVisible()) return *each;
        throw std::runtime_error("No editor is in front.");
    }

    void halve_the_sums() const {
        QTextCursor cursor = front().document()->find("k < N * N");
        cursor.clearSelection();
        front().setTextCursor(cursor);
        QTest::keyClicks(&front(), " / 2");
        wait_for_build();
    }

    [[nodiscard]] int registers() const { return bench().live.shown().kernel->resources.registers; }
};

TEST_F(Headers, PickingAKernelOpensItsHeaderAtItsDefinition) {
    const auto& tabs = find<QTabBar>("files");
    EXPECT_EQ(tabs.tabText(tabs.currentIndex()), "outer.cuh");
    EXPECT_THAT(front().textCursor().block().text().toStdString(), HasSubstr("__global__ void outer("));
    screenshot("header");
    trigger("Dark");
    screenshot("header-dark");
    pick("kernel", "first");
    EXPECT_THAT(front().textCursor().block().text().toStdString(), HasSubstr("__global__ void first("));
}

TEST_F(Headers, AnEditRecompilesTheFileThatIncludesItBeforeItIsSaved) {
    const std::string saved = scratch.read("outer.cuh");
    ASSERT_EQ(registers(), 96);
    halve_the_sums();
    EXPECT_LT(registers(), 70);
    EXPECT_EQ(scratch.read("outer.cuh"), saved);
    EXPECT_TRUE(bench().is_modified());
    trigger("Save");
    EXPECT_THAT(scratch.read("outer.cuh"), HasSubstr("k < N * N / 2"));
    EXPECT_FALSE(bench().is_modified());
}

TEST_F(Headers, AnErrorInAnEditedHeaderNamesItsLine) {
    QTest::keyClicks(&front(), "oops ");
    wait_until([this] { return !bench().live.latest().build->succeeded; });
    EXPECT_THAT(first_error(*bench().live.latest().build), HasSubstr("outer.cuh:3: error"));
}

}  // namespace
}  // namespace spillway::test
