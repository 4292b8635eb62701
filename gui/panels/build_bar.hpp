#pragma once

#include <QToolBar>

#include "gui/session/workbench.hpp"

class QComboBox;
class QLabel;
class QLineEdit;
class QSlider;
class QSpinBox;

namespace spillway::gui {

/// Chooses the kernel, the variant, the architecture, the cap and the GPU.
class BuildBar : public QToolBar {
public:
    /// `file_actions` go before the choices and `sweep` after them.
    BuildBar(Workbench& bench, const QList<QAction*>& file_actions, QAction* sweep);

private:
    void add_kernel_picker();
    void add_cap_picker();
    void show_choices();
    void show_kernels();
    void show_size();
    void pick_kernel(int index);
    void instantiate();
    void choose(const std::function<void(Choices&)>& change);

    Workbench& bench_;
    QComboBox* kernels_;
    QLineEdit* arguments_;
    QAction* arguments_slot_ = nullptr;
    QComboBox* variants_;
    QAction* variants_slot_ = nullptr;
    QComboBox* architectures_;
    QSlider* cap_slider_;
    QSpinBox* cap_;
    QLabel* size_;
    std::shared_ptr<const Build> listed_;
    const Kernel* listed_kernel_ = nullptr;
    std::string template_name_;  // whose arguments the box is for
};

}  // namespace spillway::gui
