#include "gui/editor/source_tabs.hpp"

#include <QApplication>
#include <QBoxLayout>
#include <QStackedWidget>
#include <QTabBar>

#include "gui/common/qt_text.hpp"
#include "gui/common/widgets.hpp"

namespace spillway::gui {

SourceTabs::SourceTabs(Workbench& bench) : bench_(bench), tabs_(new QTabBar), pages_(new QStackedWidget) {
    tabs_->setObjectName("headers");
    tabs_->setAccessibleName("The source and its headers");
    tabs_->setAutoHide(true);
    tabs_->setDocumentMode(true);
    tabs_->setDrawBase(false);
    tabs_->setExpanding(false);
    tabs_->setTabsClosable(true);
    pages_->setObjectName("file pages");
    column(this, {tabs_, pages_})->setStretchFactor(pages_, 1);
    add(bench.document);

    connect(tabs_, &QTabBar::currentChanged, this, [this](int index) {
        bring_forward(index);
        emit cursor_moved();
    });
    connect(tabs_, &QTabBar::tabCloseRequested, this,
            [this](int index) { bench_.headers.close(pane_at(index).document()); });
    connect(&bench.headers, &OpenHeaders::opened, this, [this](Document* header) { add(*header); });
    connect(&bench.headers, &OpenHeaders::about_to_close, this, [this](const Document* header) {
        const int index = index_of(*header);
        delete &pane_at(index);
        tabs_->removeTab(index);
    });
}

SourcePane& SourceTabs::current() const {
    return pane_at(pages_->currentIndex());
}

SourcePane& SourceTabs::pane_at(int index) const {
    return *static_cast<SourcePane*>(pages_->widget(index));
}

int SourceTabs::index_of(const Document& document) const {
    int index = 0;
    while (&pane_at(index).document() != &document) ++index;
    return index;
}

void SourceTabs::add(Document& document) {
    auto* pane = new SourcePane(bench_, document);
    if (pages_->count() > 0) pane->editor().setFont(pane_at(0).editor().font());
    pages_->addWidget(pane);
    tabs_->addTab({});
    connect(&pane->editor(), &CodeEditor::zoom_asked, this, &SourceTabs::zoom_asked);
    connect(&pane->editor(), &CodeEditor::cursorPositionChanged, this, &SourceTabs::cursor_moved);
    connect(&document, &Document::state_changed, this, &SourceTabs::show_names);
    connect(&document, &Document::line_wanted, this, [this, &document] { tabs_->setCurrentIndex(index_of(document)); });
    show_names();
}

void SourceTabs::bring_forward(int index) {
    const bool had_focus = pages_->isAncestorOf(QApplication::focusWidget());
    pages_->setCurrentIndex(index);
    if (had_focus) current().editor().setFocus();
    emit file_changed();
}

void SourceTabs::show_names() {
    for (int index = 0; index < tabs_->count(); ++index) {
        const Document& document = pane_at(index).document();
        tabs_->setTabText(index, shortened(printable(document.path().filename().string()), 40).replace("&", "&&") +
                                     (document.is_modified() ? "*" : ""));
        tabs_->setTabToolTip(index, tool_tip(document.path().string()));
        // A header is closed only once it is saved, and the source by the tab above.
        for (const auto side : {QTabBar::LeftSide, QTabBar::RightSide})
            if (QWidget* close = tabs_->tabButton(index, side); close != nullptr && index == 0)
                tabs_->setTabButton(index, side, nullptr);
            else if (close != nullptr)
                close->setEnabled(!document.is_modified());
    }
}

Location SourceTabs::cursor_location() const {
    const int line = current().editor().current_line();
    return current().file().empty() ? Location{line} : Location{0, current().file(), line};
}

void SourceTabs::show_linked(const std::vector<Location>& locations) {
    const auto lines_in = [&](const SourcePane& pane) {
        std::vector<int> lines;
        for (const Location& location : locations)
            if (location.header == pane.file()) lines.push_back(location.line());
        return lines;
    };
    if (!locations.empty() && lines_in(current()).empty()) {
        const std::string& header = locations.front().header;
        if (const auto document = header.empty() ? &bench_.document : bench_.headers.open(header)) {
            const QSignalBlocker quiet(tabs_);  // the cursor has not moved
            tabs_->setCurrentIndex(index_of(**document));
            bring_forward(tabs_->currentIndex());
        }
    }
    for (int index = 0; index < pages_->count(); ++index)
        pane_at(index).editor().set_linked_lines(lines_in(pane_at(index)));
    if (const auto lines = lines_in(current()); !lines.empty()) current().editor().reveal(lines.front());
}

void SourceTabs::set_code_font(const QFont& font) {
    for (int index = 0; index < pages_->count(); ++index) pane_at(index).editor().setFont(font);
}

}  // namespace spillway::gui
