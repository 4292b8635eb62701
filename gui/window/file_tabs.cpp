#include "gui/window/file_tabs.hpp"

#include <QMouseEvent>
#include <QScopedValueRollback>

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
        if (!is_refreshing_) files_.show(files_.at(index));
    });
    connect(this, &QTabBar::tabMoved, &files, &OpenFiles::move);
    connect(this, &QTabBar::tabCloseRequested, this,
            [&files, &commands](int index) { commands.close(files.at(index)); });
    connect(&files, &OpenFiles::changed, this, &FileTabs::refresh);
    refresh();
}

void FileTabs::refresh() {
    const QScopedValueRollback refreshing(is_refreshing_, true);
    while (count() < files_.count()) addTab({});
    while (count() > files_.count()) removeTab(count() - 1);
    for (int index = 0; index < count(); ++index) {
        const Workbench& bench = files_.at(index);
        const Document& document = bench.document;
        QString text = shortened(printable(files_.title_of(bench)), 40).replace("&", "&&");
        std::string about = document.origin().empty() ? document.name() : document.origin().string();
        const auto mark = [&](bool applies, const char* sign, const char* meaning) {
            if (!applies) return;
            text += qs(sign);
            about += meaning;
        };
        mark(bench.is_modified(), "*", "\nIt has unsaved changes.");
        mark(document.is_deleted() || !document.conflict().empty(), " !", "\nAnother program has changed it.");
        mark(bench.jobs.running().has_value(), " \u25B6", "\nIt is using the GPU.");
        mark(bench.jobs.is_busy() && !bench.jobs.running(), " (waiting)", "\nIt is waiting in the GPU queue.");
        if (tabText(index) != text) setTabText(index, text);
        setTabToolTip(index, tool_tip(about));
    }
    setCurrentIndex(files_.index_of(files_.current()));
}

void FileTabs::mouseReleaseEvent(QMouseEvent* event) {
    if (const int index = tabAt(event->pos()); event->button() == Qt::MiddleButton && index >= 0)
        return emit tabCloseRequested(index);
    QTabBar::mouseReleaseEvent(event);
}

}  // namespace spillway::gui
