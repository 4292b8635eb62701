#include <QApplication>

#include "gui/common/theme.hpp"
#include "gui/editor/highlighting.hpp"
#include "tests/support/window.hpp"

namespace spillway::test {
namespace {

using Appearance = WindowTest;

TEST_F(Appearance, ContrastIsAsWcagDefinesIt) {
    EXPECT_NEAR(gui::contrast_of(Qt::black, Qt::white), 21, 1e-6);
    EXPECT_NEAR(gui::contrast_of(Qt::white, QColor(0x777777)), 4.48, 0.01);
}

TEST_F(Appearance, AllTextMeetsWcagAaInBothThemes) {
    start();
    ASSERT_TRUE(window->open(sgemm_path()));
    for (const char* theme : {"Light", "Dark"}) {
        trigger(theme);
        const gui::Colours scheme = gui::colours();
        const QPalette palette = QApplication::palette();
        const auto expect_readable = [theme](const QColor& text, std::initializer_list<QColor> backgrounds) {
            EXPECT_EQ(text.alpha(), 255);
            for (const QColor& background : backgrounds)
                EXPECT_GE(gui::contrast_of(text, background), 4.5)
                    << theme << ": " << text.name().toStdString() << " on " << background.name().toStdString();
        };
        for (const QColor& text : {scheme.text, scheme.faint_text, scheme.accent, scheme.error, scheme.warning,
                                   scheme.good, palette.placeholderText().color()})
            expect_readable(text,
                            {scheme.background, scheme.selected_line, scheme.related_line, palette.window().color(),
                             palette.alternateBase().color(), palette.button().color()});
        expect_readable(palette.highlightedText().color(), {palette.highlight().color()});
        expect_readable(scheme.background, {scheme.accent});  // on a primary button
        int coloured = 0;
        for (const auto& [language, line] :
             {std::pair{gui::Language::cuda,
                        "__global__ void k(int* p) { if (threadIdx.x) printf(\"%d\\n\", 'a' + 1.5f); } // c"},
              {gui::Language::cuda, "#include <a.h>"},
              {gui::Language::ptx, "@%p1 ld.global.f32 %f1, [%rd1+4]; // c"},
              {gui::Language::sass, "@P0 FFMA R1, UR2, c[0x0][0x210], 1.5 ;"},
              {gui::Language::toml, "grid = [1, \"n\", true] # c"}})
            for (const auto& range : gui::highlight_line(line, language)) {
                expect_readable(range.format.foreground().color(), {scheme.background, scheme.selected_line,
                                                                    scheme.related_line, palette.window().color()});
                ++coloured;
            }
        if (gui::has_highlighting()) {
            EXPECT_GT(coloured, 15);
        }
    }
}

}  // namespace
}  // namespace spillway::test
