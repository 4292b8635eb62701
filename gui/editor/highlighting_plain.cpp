#include "gui/editor/highlighting.hpp"

namespace spillway::gui {

bool has_highlighting() {
    return false;
}

void highlight(QTextDocument&, Language) {}

QList<QTextLayout::FormatRange> highlight_line(const QString&, Language) {
    return {};
}

}  // namespace spillway::gui
