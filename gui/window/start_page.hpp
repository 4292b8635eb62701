#pragma once

#include <QGridLayout>
#include <QListWidget>
#include <QScrollArea>

#include "gui/common/widgets.hpp"
#include "gui/window/file_commands.hpp"

namespace spillway::gui {

/// The three ways in, recent files, and the samples with the question that each answers.
class StartPage : public QScrollArea {
public:
    StartPage(OpenFiles& files, FileCommands& commands);

    /// `gpus` is the current file's menu of them.
    void refresh(QMenu* gpus);

private:
    [[nodiscard]] QLayout* make_ways_in();
    void add_samples();
    void show_gpu();

    OpenFiles& files_;
    FileCommands& commands_;
    QGridLayout* samples_;
    QListWidget* recent_;
    QLabel* no_recent_;
    QLabel* gpu_;
    QAbstractButton* choose_gpu_;
};

}  // namespace spillway::gui
