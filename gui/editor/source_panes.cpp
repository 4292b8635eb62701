#include "gui/editor/source_panes.hpp"

#include <QApplication>
#include <QBoxLayout>
#include <QScopedValueRollback>
#include <QStackedWidget>

#include "gui/common/qt_text.hpp"
#include "gui/common/widgets.hpp"

namespace spillway::gui {

SourcePanes::SourcePanes(Workbench& bench) : bench_(bench), pages_(new QStackedWidget) {
    pages_->setObjectName("file pages");
    column(this, {pages_});
    add(bench.document);
    connect(&bench.headers, &OpenHeaders::front_changed, this, &SourcePanes::show_front);
    connect(&bench.headers, &OpenHeaders::opened, this, [this](Document* header) { add(*header); });
    connect(&bench.headers, &OpenHeaders::about_to_close, this,
            [this](const Document* header) { delete &pane_at(index_of(*header)); });
}

SourcePane& SourcePanes::current() const {
    return pane_at(pages_->currentIndex());
}

SourcePane& SourcePanes::pane_at(int index) const {
    return *static_cast<SourcePane*>(pages_->widget(index));
}

int SourcePanes::index_of(const Document& document) const {
    int index = 0;
    while (&pane_at(index).document() != &document) ++index;
    return index;
}

void SourcePanes::add(Document& document) {
    auto* pane = new SourcePane(bench_, document);
    if (pages_->count() > 0) pane->editor().setFont(pane_at(0).editor().font());
    pages_->addWidget(pane);
    connect(&pane->editor(), &CodeEditor::zoom_asked, this, &SourcePanes::zoom_asked);
    connect(&pane->editor(), &CodeEditor::cursorPositionChanged, this, &SourcePanes::cursor_moved);
    connect(&document, &Document::line_wanted, this,
            [this, &document] { bench_.headers.bring_forward(&document == &bench_.document ? nullptr : &document); });
}

void SourcePanes::show_front() {
    const bool had_focus = pages_->isAncestorOf(QApplication::focusWidget());
    pages_->setCurrentIndex(bench_.headers.front() != nullptr ? index_of(*bench_.headers.front()) : 0);
    if (had_focus) current().editor().setFocus();
    emit file_changed();
    if (!is_following_link_) emit cursor_moved();
}

Location SourcePanes::cursor_location() const {
    const int line = current().editor().current_line();
    return current().file().empty() ? Location{line} : Location{0, current().file(), line};
}

void SourcePanes::show_linked(const std::vector<Location>& locations) {
    const auto lines_in = [&](const SourcePane& pane) {
        std::vector<int> lines;
        for (const Location& location : locations)
            if (location.header == pane.file()) lines.push_back(location.line());
        return lines;
    };
    if (!locations.empty() && lines_in(current()).empty()) {
        const std::string& header = locations.front().header;
        const QScopedValueRollback following(is_following_link_, true);
        bench_.headers.bring_forward(header.empty() ? nullptr
                                                    : bench_.headers.open(header).value_or(bench_.headers.front()));
    }
    for (int index = 0; index < pages_->count(); ++index)
        pane_at(index).editor().set_linked_lines(lines_in(pane_at(index)));
    if (const auto lines = lines_in(current()); !lines.empty()) current().editor().reveal(lines.front());
}

void SourcePanes::set_code_font(const QFont& font) {
    for (int index = 0; index < pages_->count(); ++index) pane_at(index).editor().setFont(font);
}

}  // namespace spillway::gui
