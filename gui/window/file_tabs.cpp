#include "gui/window/file_tabs.hpp"

#include <QGuiApplication>
#include <QMouseEvent>
#include <QScopedValueRollback>

#include "engine/base/text.hpp"
#include "gui/common/qt_text.hpp"

namespace spillway::gui {

FileTabs::FileTabs(OpenFiles& files, FileCommands& commands) : files_(files) {
    setObjectName("files");
    setAccessibleName("Open files");
    setDrawBase(false);
    setExpanding(false);
    setMovable(true);
    setTabsClosable(true);
    setElideMode(Qt::ElideNone);
    connect(this, &QTabBar::currentChanged, this, [this](int index) {
        if (is_refreshing_) return;
        const Tab tab = tabs_.at(index);
        tab.bench->headers.bring_forward(tab.header);
        files_.show(*tab.bench);
    });
    connect(this, &QTabBar::tabMoved, this, &FileTabs::follow_move);
    connect(this, &QTabBar::tabCloseRequested, this, [this, &commands](int index) {
        const Tab tab = tabs_.at(index);
        tab.header != nullptr ? commands.close_header(*tab.bench, *tab.header) : commands.close(*tab.bench);
    });
    connect(&files, &OpenFiles::about_to_close, this, [this] { is_dragging_ = false; });
    connect(&files, &OpenFiles::changed, this, &FileTabs::refresh);
    refresh();
}

void FileTabs::follow_move(int from, int to) {
    const Tab moved = tabs_.at(from);
    tabs_.erase(tabs_.begin() + from);
    tabs_.insert(tabs_.begin() + to, moved);
    is_dragging_ = QGuiApplication::mouseButtons().testFlag(Qt::LeftButton);
    if (moved.header != nullptr) return refresh();
    files_.move(files_.index_of(*moved.bench),
                static_cast<int>(std::ranges::count(tabs_ | std::views::take(to), nullptr, &Tab::header)));
}

void FileTabs::refresh() {
    if (is_dragging_) return;
    const QScopedValueRollback refreshing(is_refreshing_, true);
    tabs_.clear();
    for (int index = 0; index < files_.count(); ++index) {
        Workbench& bench = files_.at(index);
        tabs_.push_back({&bench});
        for (Document& header : bench.headers.all()) tabs_.push_back({&bench, &header});
    }
    while (count() < std::ssize(tabs_)) addTab({});
    while (count() > std::ssize(tabs_)) removeTab(count() - 1);
    for (int index = 0; index < count(); ++index) label(index);
    setCurrentIndex(static_cast<int>(
        std::ranges::find(tabs_, Tab{&files_.current(), files_.current().headers.front()}) - tabs_.begin()));
}

void FileTabs::label(int index) {
    const auto& [bench, header] = tabs_.at(index);
    const Document& document = header != nullptr ? *header : bench->document;
    QString text =
        shortened(printable(header != nullptr ? header->name() : files_.title_of(*bench)), 40).replace("&", "&&");
    const auto has_same_name = [&](const Tab& other) {
        return other.header != nullptr && other.header->name() == document.name();
    };
    if (header != nullptr && std::ranges::count_if(tabs_, has_same_name) > 1)
        text += " in " + printable(bench->document.name()).replace("&", "&&");
    std::string about = document.origin().empty() ? document.name() : document.origin().string();
    const auto mark = [&](bool applies, const char* sign, const std::string& meaning) {
        if (!applies) return;
        text += qs(sign);
        about += "\n" + meaning;
    };
    mark(header != nullptr, "", fmt("It is compiled as a header of {}.", bench->document.name()));
    mark(document.is_modified(), "*", "It has unsaved changes.");
    mark(document.is_deleted() || !document.conflict().empty(), " !", "Another program has changed it.");
    mark(header == nullptr && bench->jobs.running(), " \u25B6", "It is using the GPU.");
    mark(header == nullptr && bench->jobs.is_busy() && !bench->jobs.running(), " (waiting)",
         "It is waiting in the GPU queue.");
    if (tabText(index) != text) setTabText(index, text);
    setTabToolTip(index, tool_tip(about));
}

void FileTabs::mouseReleaseEvent(QMouseEvent* event) {
    if (const int index = tabAt(event->pos()); event->button() == Qt::MiddleButton && index >= 0)
        return emit tabCloseRequested(index);
    QTabBar::mouseReleaseEvent(event);
    if (std::exchange(is_dragging_, false)) refresh();  // each header goes back beside its source
}

}  // namespace spillway::gui
