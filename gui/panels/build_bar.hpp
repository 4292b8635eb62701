#pragma once

#include <QToolBar>

#include "gui/session/workbench.hpp"

class QComboBox;

class QSlider;
class QSpinBox;

namespace spillway::gui {

/// What every file's tool bar shares.
struct ToolBarActions {
    QList<QAction*> files;
    QList<QAction*> workspaces;
    QAction* sweep = nullptr;
    QAction* optimize = nullptr;
};

/// Chooses the kernel, the variant, the architecture, the cap and the GPU.
class BuildBar : public QToolBar {
public:
    BuildBar(Workbench& bench, const ToolBarActions& actions);

    /// Opens the form for the chosen template's arguments.
    void ask_for_arguments();

private:
    void add_kernel_picker();
    void add_cap_picker();
    void show_choices();
    void show_kernels();

    void pick_kernel(int index);
    void offer_template(const std::string& name, const std::string& parameters);

    void choose(const std::function<void(Choices&)>& change);

    Workbench& bench_;
    QComboBox* kernels_;

    QAction* arguments_slot_ = nullptr;
    QComboBox* variants_;
    QAction* variants_slot_ = nullptr;
    QComboBox* architectures_;
    QSlider* cap_slider_;
    QSpinBox* cap_;

    std::shared_ptr<const Build> listed_;
    const Kernel* listed_kernel_ = nullptr;
    std::string template_name_;  // whose arguments the form is for
    std::string template_parameters_;
};

}  // namespace spillway::gui
