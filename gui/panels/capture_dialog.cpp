#include "gui/panels/capture_dialog.hpp"

#include <QCheckBox>
#include <QDialogButtonBox>
#include <QDir>
#include <QFormLayout>
#include <QLabel>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QSettings>

#include "engine/base/text.hpp"
#include "engine/syntax/python_source.hpp"
#include "engine/system/shell.hpp"
#include "gui/common/qt_text.hpp"
#include "gui/common/theme.hpp"
#include "gui/common/widgets.hpp"

namespace spillway::gui {
namespace {

constexpr const char* command_key = "capture/command";
constexpr const char* folder_key = "capture/folder";

}  // namespace

CaptureDialog::CaptureDialog(OpenFiles& files, Capturer& capturer, QWidget* parent)
    : QDialog(parent),
      capturer_(capturer),
      command_(line_edit("capture command", {})),
      folder_(line_edit("capture folder", "where the program runs")),
      stop_after_(line_edit("stop after", "for a program that runs long, such as 20s")),
      own_main_(new QCheckBox(
          (is_python(files.current().document.path()) ? "Run the &script " : "&Build and run the main function of ") +
          printable(files.current().document.name()).replace("&", "&&"))),
      printed_(new QPlainTextEdit),
      status_(plain_label("capture status")),
      problem_(plain_label("capture problem")) {
    const auto& remote = files.tools().remote();
    setWindowTitle(remote ? "Capture a program on " + qs(remote->name) : "Capture a program");
    setObjectName("capture");
    setAttribute(Qt::WA_DeleteOnClose);
    setMinimumWidth(640);
    command_->setText(QSettings().value(command_key).toString());
    folder_->setText(QSettings().value(folder_key, remote ? "" : QDir::currentPath()).toString());
    const Document& document = files.current().document;
    own_main_->setObjectName("own main");
    own_main_->setEnabled(document.can_run());
    own_main_->setChecked(own_main_->isEnabled() && (command_->text().isEmpty() || document.sample()));
    if (own_main_->isChecked()) command_->clear();
    printed_->setAccessibleName("The program's output");
    printed_->setReadOnly(true);
    printed_->setFont(code_font());
    printed_->setMaximumHeight(6 * fontMetrics().height());

    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Close);
    run_ = buttons->addButton(QString(), QDialogButtonBox::ActionRole);
    run_->setObjectName("run program");
    auto* form = new QFormLayout;
    form->addRow("Co&mmand", command_);
    form->addRow("&Folder", folder_);
    form->addRow("Stop &after", stop_after_);
    form->addRow("", own_main_);
    auto* layout = new QVBoxLayout(this);
    layout->addLayout(form);
    for (QWidget* part : std::initializer_list<QWidget*>{status_, printed_, problem_, buttons}) layout->addWidget(part);
    run_->setDefault(true);

    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    connect(run_, &QPushButton::clicked, this, &CaptureDialog::run_or_stop);
    connect(own_main_, &QCheckBox::toggled, this, &CaptureDialog::refresh);
    connect(this, &QDialog::rejected, this, [this] {
        if (capturer_.is_busy()) capturer_.cancel();
    });
    connect(&capturer_, &Capturer::changed, this, &CaptureDialog::refresh);
    connect(&capturer_, &Capturer::recorded, this, &QDialog::accept);
    refresh();
    command_->setFocus();
}

void CaptureDialog::offer_script(const fs::path& script) {
    own_main_->setChecked(false);
    command_->setText(qs("python3 " + shell_quoted(script.string())));
    folder_->setText(qs(script.parent_path().string()));
}

void CaptureDialog::run_or_stop() {
    if (capturer_.is_busy()) return capturer_.cancel();
    if (!own_main_->isChecked()) QSettings().setValue(command_key, command_->text());
    QSettings().setValue(folder_key, folder_->text());
    capturer_.record({command_->text().toStdString(), folder_->text().trimmed().toStdString(), own_main_->isChecked(),
                      stop_after_->text().trimmed().toStdString()});
}

void CaptureDialog::refresh() {
    const std::string status = capturer_.is_busy() ? capturer_.status()
                                                   : "The program runs once, and needs no rebuild. The launches of its "
                                                     "longest kernels are recorded, with their data.";
    const CaptureReport& report = capturer_.survey().report;
    show_text(*status_, shortened(qs(status)), colours().text);
    show_text(*problem_, shortened(qs(capturer_.problem())), colours().error);
    command_->setPlaceholderText(own_main_->isChecked() ? "the program's arguments, if it takes any"
                                                        : "./train --steps 100");
    printed_->setPlainText(qs(trim(report.printed)));
    printed_->moveCursor(QTextCursor::End);
    printed_->setVisible(!report.printed.empty() && report.kernels.empty());
    run_->setText(capturer_.is_busy() ? "S&top" : "&Run");
}

}  // namespace spillway::gui
