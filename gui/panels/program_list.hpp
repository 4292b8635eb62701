#pragma once

#include <QWidget>

#include "gui/session/capturer.hpp"

class QAbstractButton;
class QLabel;

namespace spillway::gui {

class LaunchTimeline;
class PlainTable;

/// The captured program's kernels by time. A click on one opens its source with its captures.
class ProgramList : public QWidget {
public:
    explicit ProgramList(Capturer& capturer);

private:
    void open_row(const QModelIndex& index);
    void ask_for_source();
    void refresh();

    Capturer& capturer_;
    PlainTable* kernels_;
    LaunchTimeline* timeline_;
    QLabel* details_;
    QLabel* status_;
    QLabel* problem_;
    QAbstractButton* choose_;
    std::optional<std::size_t> picked_;
};

}  // namespace spillway::gui
