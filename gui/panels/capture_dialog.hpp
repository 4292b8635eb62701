#pragma once

#include <QDialog>

#include "gui/session/capturer.hpp"

class QCheckBox;
class QLabel;
class QLineEdit;
class QPlainTextEdit;
class QPushButton;

namespace spillway::gui {

/// Asks for a command, and stays until the program has run and launched kernels.
class CaptureDialog : public QDialog {
    Q_OBJECT

public:
    CaptureDialog(OpenFiles& files, Capturer& capturer, QWidget* parent);

    /// Fills in the command that runs it.
    void offer_script(const fs::path& script);

private:
    void run_or_stop();
    void refresh();

    Capturer& capturer_;
    QLineEdit* command_;
    QLineEdit* folder_;
    QLineEdit* stop_after_;
    QCheckBox* own_main_;
    QPlainTextEdit* printed_;
    QLabel* status_;
    QLabel* problem_;
    QPushButton* run_ = nullptr;
};

}  // namespace spillway::gui
