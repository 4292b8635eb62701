#pragma once

#include <QDialog>

#include "gui/window/file_commands.hpp"

namespace spillway::gui {

/// The samples, each with the question that it answers.
class Gallery : public QDialog {
public:
    Gallery(FileCommands& files, QWidget* parent);
};

}  // namespace spillway::gui
