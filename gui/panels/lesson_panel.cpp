#include "gui/panels/lesson_panel.hpp"

#include <QScrollBar>
#include <QTextBlock>
#include <QTextTable>

#include "gui/common/qt_text.hpp"
#include "gui/common/theme.hpp"
#include "gui/common/widgets.hpp"
#include "gui/session/lesson_figures.hpp"

namespace spillway::gui {
namespace {

/// Qt's Markdown is set for a page, and this is a narrow column.
void tighten(QTextDocument& document) {
    for (QTextBlock block = document.begin(); block.isValid(); block = block.next()) {
        QTextCursor cursor(block);
        QTextBlockFormat format = block.blockFormat();
        format.setTopMargin(0);
        format.setBottomMargin(cursor.currentTable() != nullptr ? 0 : block.textList() != nullptr ? 4 : 8);
        if (cursor.currentTable() != nullptr && cursor.currentTable()->cellAt(cursor).column() > 0)
            format.setLeftMargin(6);
        cursor.setBlockFormat(format);
        if (format.headingLevel() == 0) continue;
        QTextCharFormat heading;
        heading.setProperty(QTextFormat::FontSizeAdjustment, 1);
        cursor.movePosition(QTextCursor::EndOfBlock, QTextCursor::KeepAnchor);
        cursor.mergeCharFormat(heading);
    }
    for (QTextFrame* frame : document.rootFrame()->childFrames()) {
        auto* table = qobject_cast<QTextTable*>(frame);
        if (table == nullptr) continue;
        QTextTableFormat format = table->format();
        format.setCellPadding(2);
        format.setCellSpacing(0);
        format.setTopMargin(0);
        format.setBottomMargin(4);
        format.setBorderCollapse(true);
        format.setBorderBrush(colours().grid);
        table->setFormat(format);
    }
}

}  // namespace

LessonPanel::LessonPanel(const Workbench& bench) : bench_(bench) {
    setObjectName("lesson");
    setAccessibleName("Lesson");
    setOpenLinks(false);

    document()->setIndentWidth(14);
    document()->setDocumentMargin(6);
    connect(&bench.store, &ResultsStore::changed, this, &LessonPanel::refresh);
    on_palette_change(*this, [this] { show_markdown(); });
}

/// Its figures are those of the table. If the user's own sweep lacks one, they are all the recorded ones.
void LessonPanel::refresh() {
    const auto& sample = bench_.document.sample();
    const auto& results = bench_.store.results();
    if (bench_.store.is_sweeping() || std::exchange(results_, results) == results) return;
    auto text = sample && results ? with_figures_of(*results, qs(sample->lesson)) : std::nullopt;
    if (sample && !text) {
        text = qs(sample->lesson);
        text->insert(text->indexOf("\n\n"),
                     "\n\n*These figures are the recorded ones: the sweep that is shown lacks some of these builds.*");
    }
    if (std::exchange(markdown_, text.value_or("")) != text.value_or("")) show_markdown();
}

void LessonPanel::show_markdown() {
    const int position = verticalScrollBar()->value();
    document()->setLayoutEnabled(false);  // or it would be laid out again for each paragraph
    setMarkdown(markdown_);
    tighten(*document());
    document()->setLayoutEnabled(true);
    verticalScrollBar()->setValue(position);
}

}  // namespace spillway::gui
