#include "gui/panels/lesson_panel.hpp"

#include <QTextBlock>
#include <QTextTable>

#include "gui/common/qt_text.hpp"
#include "gui/common/theme.hpp"
#include "gui/common/widgets.hpp"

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
    setPlaceholderText("Each sample has a lesson. Choose one under Samples.");
    document()->setIndentWidth(14);
    document()->setDocumentMargin(6);
    connect(&bench.document, &Document::opened, this, &LessonPanel::refresh);
    on_palette_change(*this, [this] { refresh(); });
}

void LessonPanel::refresh() {
    const auto& sample = bench_.document.sample();
    setMarkdown(sample ? qs(sample->lesson) : QString());
    tighten(*document());
}

}  // namespace spillway::gui
