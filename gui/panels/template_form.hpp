#pragma once

#include <QDialog>

#include "gui/session/workbench.hpp"

class QComboBox;
class QFormLayout;
class QLabel;

namespace spillway::gui {

/// A field for each parameter of a kernel template, with the values that the project's instances use.
class TemplateForm : public QDialog {
public:
    TemplateForm(Workbench& bench, std::string name, std::string parameters, QWidget* parent);

private:
    void look_in_project();
    /// Offers their values, and takes the first one's for the fields that have not been touched.
    void add_instances(const std::vector<std::string>& more);
    void compile();

    Workbench& bench_;
    std::string name_;
    std::string parameters_;
    std::vector<std::string> instances_;
    QFormLayout* form_;
    QComboBox* known_;
    std::vector<QComboBox*> boxes_;
    QLabel* note_;
    JobRunner finder_{this};
};

}  // namespace spillway::gui
