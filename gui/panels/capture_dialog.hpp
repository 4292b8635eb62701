#pragma once

#include <QDialog>

#include "gui/session/capturer.hpp"

class QCheckBox;
class QLabel;
class QLineEdit;
class QPlainTextEdit;
class QPushButton;

namespace spillway::gui {

class PlainTable;

/// Asks for a command, and shows its kernels by time. A click on one captures it.
class CaptureDialog : public QDialog {
    Q_OBJECT

public:
    CaptureDialog(OpenFiles& files, QWidget* parent);

    [[nodiscard]] Capturer& capturer() { return capturer_; }

private:
    void run_or_stop();
    void capture_row(const QModelIndex& index);
    void ask_for_source();
    void refresh();

    Capturer capturer_;
    QLineEdit* command_;
    QLineEdit* folder_;
    QCheckBox* own_main_;
    PlainTable* kernels_;
    QPlainTextEdit* printed_;
    QLabel* status_;
    QLabel* problem_;
    QPushButton* run_ = nullptr;
    QPushButton* choose_ = nullptr;
};

}  // namespace spillway::gui
