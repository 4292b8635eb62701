#include "gui/listing/code_painting.hpp"

#include <QPainter>
#include <QStyleOptionViewItem>

#include "engine/base/text.hpp"
#include "engine/listing/local_memory.hpp"
#include "engine/listing/opcodes.hpp"
#include "gui/common/qt_text.hpp"
#include "gui/common/theme.hpp"

namespace spillway::gui {
namespace {

constexpr int text_margin = 2;

int indent_of(const ListingLine& line) {
    return line.kind == LineKind::label ? 0 : 1;
}

}  // namespace

void paint_code(QPainter& painter, const QStyleOptionViewItem& option, const ListingLine& line, Language language) {
    const bool is_local = line.local != LocalAccess::none;
    QFont font = option.font;
    font.setBold(is_local);
    QString text = QString(indent_of(line), ' ') + qs(line.text);
    if (is_local)
        text = text.leftJustified(26) +
               qs(fmt("  {} {}", line.cause == LocalCause::none ? "local" : cause_names[line.cause],
                      line.local == LocalAccess::load ? "load" : "store"));
    QTextLayout layout(text, font);
    if (!is_local) layout.setFormats(highlight_line(text, language));
    layout.beginLayout();
    layout.createLine();
    layout.endLayout();
    painter.setPen(is_local ? colours().warning : colours().text);
    layout.draw(&painter, QPointF(option.rect.left() + text_margin,
                                  option.rect.top() + ((option.rect.height() - layout.lineAt(0).height()) / 2)));
}

std::size_t character_at(const ListingLine& line, const QFont& font, int x) {
    const int column =
        static_cast<int>((x - text_margin) / QFontMetricsF(font).horizontalAdvance('0')) - indent_of(line);
    return column < 0 ? line.text.size() : column;
}

std::string describe(const ListingLine& line) {
    std::vector<std::string> places;
    for (const Location& location : line.locations()) places.push_back(spillway::describe(location));
    std::vector<std::string> lines{
        line.address ? explain_opcode(line.text) : "",
        line.cause == LocalCause::none ? "" : fmt("Local memory, for {}.", describe(line.cause)),
        places.empty() ? "" : "From " + join(places, ", inlined at ") + "."};
    std::erase(lines, "");
    return join(lines, "\n");
}

}  // namespace spillway::gui
