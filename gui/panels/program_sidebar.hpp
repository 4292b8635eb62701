#pragma once

#include <QWidget>

#include "gui/session/capturer.hpp"

class QAbstractButton;
class QLabel;

namespace spillway::gui {

class LaunchTimeline;
class PlainTable;

/// The captured program's kernels by time. A click on one opens its source with its captures.
class ProgramSidebar : public QWidget {
public:
    explicit ProgramSidebar(Capturer& capturer);

private:
    void open_row(const QModelIndex& index);
    void ask_for_source();
    void refresh();

    Capturer& capturer_;
    QLabel* title_;
    PlainTable* kernels_;
    LaunchTimeline* timeline_;
    QLabel* details_;
    QLabel* status_;
    QLabel* problem_;
    QAbstractButton* choose_;
    std::optional<std::size_t> picked_;
};

}  // namespace spillway::gui
