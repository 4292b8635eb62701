#pragma once

#include <QDialog>

#include "gui/session/workbench.hpp"

namespace spillway::gui {

/// A field for each parameter of a kernel template, with the values that the file's instances use.
class TemplateForm : public QDialog {
public:
    TemplateForm(Workbench& bench, const std::string& name, const std::string& parameters, QWidget* parent);
};

}  // namespace spillway::gui
