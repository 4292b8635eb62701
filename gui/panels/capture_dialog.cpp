#include "gui/panels/capture_dialog.hpp"

#include <QCheckBox>
#include <QDialogButtonBox>
#include <QFileDialog>
#include <QFormLayout>
#include <QLabel>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QSettings>
#include <QShortcut>

#include "engine/base/text.hpp"
#include "engine/report/capture_text.hpp"
#include "gui/common/qt_text.hpp"
#include "gui/common/theme.hpp"
#include "gui/common/widgets.hpp"
#include "gui/panels/plain_table.hpp"

namespace spillway::gui {
namespace {

constexpr const char* command_key = "capture/command";
constexpr const char* folder_key = "capture/folder";

}  // namespace

CaptureDialog::CaptureDialog(OpenFiles& files, QWidget* parent)
    : QDialog(parent),
      capturer_(files),
      command_(line_edit("capture command", {})),
      folder_(line_edit("capture folder", "where the program runs")),
      own_main_(new QCheckBox("&Build and run the main function of " +
                              printable(files.current().document.name()).replace("&", "&&"))),
      kernels_(new PlainTable("program's kernels")),
      printed_(new QPlainTextEdit),
      status_(plain_label("capture status")),
      problem_(plain_label("capture problem")) {
    const auto& remote = files.tools().remote();
    setWindowTitle(remote ? "Capture a launch on " + qs(remote->name) : "Capture a launch");
    setObjectName("capture");
    setAttribute(Qt::WA_DeleteOnClose);
    resize(860, 520);
    command_->setText(QSettings().value(command_key).toString());
    folder_->setText(QSettings().value(folder_key, remote ? "" : QDir::currentPath()).toString());
    const Document& document = files.current().document;
    own_main_->setObjectName("own main");
    own_main_->setEnabled(defines_main(document.source().text));
    own_main_->setChecked(own_main_->isEnabled() && (command_->text().isEmpty() || document.sample()));
    if (own_main_->isChecked()) command_->clear();
    printed_->setAccessibleName("The program's output");
    printed_->setReadOnly(true);
    printed_->setFont(code_font());
    printed_->setMaximumHeight(6 * fontMetrics().height());

    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Close);
    choose_ = buttons->addButton("Choose its &source\u2026", QDialogButtonBox::ActionRole);
    choose_->setObjectName("choose source");
    run_ = buttons->addButton(QString(), QDialogButtonBox::ActionRole);
    run_->setObjectName("run program");
    auto* form = new QFormLayout;
    form->addRow("Co&mmand", command_);
    form->addRow("&Folder", folder_);
    form->addRow("", own_main_);
    auto* layout = new QVBoxLayout(this);
    layout->addLayout(form);
    for (QWidget* part : std::initializer_list<QWidget*>{status_, kernels_, printed_, problem_, buttons})
        layout->addWidget(part);
    layout->setStretchFactor(kernels_, 1);
    run_->setDefault(true);

    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    connect(run_, &QPushButton::clicked, this, &CaptureDialog::run_or_stop);
    connect(choose_, &QPushButton::clicked, this, &CaptureDialog::ask_for_source);
    connect(own_main_, &QCheckBox::toggled, this, &CaptureDialog::refresh);
    connect(kernels_, &PlainTable::clicked, this, &CaptureDialog::capture_row);
    new QShortcut(
        Qt::Key_Return, kernels_, this, [this] { capture_row(kernels_->currentIndex()); }, Qt::WidgetShortcut);
    connect(this, &QDialog::rejected, &capturer_, &Capturer::cancel);
    connect(&capturer_, &Capturer::changed, this, &CaptureDialog::refresh);
    connect(&capturer_, &Capturer::opened, this, &QDialog::accept);
    refresh();
    command_->setFocus();
}

void CaptureDialog::run_or_stop() {
    if (capturer_.is_busy()) return capturer_.cancel();
    if (!own_main_->isChecked()) QSettings().setValue(command_key, command_->text());
    QSettings().setValue(folder_key, folder_->text());
    capturer_.list({command_->text().toStdString(), folder_->text().trimmed().toStdString(), own_main_->isChecked()});
}

void CaptureDialog::capture_row(const QModelIndex& index) {
    if (index.isValid()) capturer_.capture(kernels_->row_of(index));
}

void CaptureDialog::ask_for_source() {
    const QString file = QFileDialog::getOpenFileName(this, "Choose the kernel's source", folder_->text(),
                                                      "CUDA sources (*.cu *.cuh);;All files (*)");
    if (!file.isEmpty()) capturer_.use_source(to_path(file));
}

void CaptureDialog::refresh() {
    const std::string unplaced = capturer_.kernel_without_source();
    const std::string status =
        capturer_.is_busy() ? capturer_.status()
        : !unplaced.empty()
            ? fmt("{} is captured, but no line information (-lineinfo) or compile_commands.json leads to its source.",
                  unplaced)
        : capturer_.kernels().empty() ? "Run the program once to see its kernels. It needs no rebuild."
                                      : "Click a kernel to capture one of its launches and open its source. The "
                                        "capture holds the program's data.";
    show_text(*status_, shortened(qs(status)), colours().text);
    show_text(*problem_, shortened(qs(capturer_.problem())), colours().error);
    command_->setPlaceholderText(own_main_->isChecked() ? "the program's arguments, if it takes any"
                                                        : "./train --steps 100");
    kernels_->show_data(kernels_table(capturer_.kernels()));
    printed_->setPlainText(qs(trim(capturer_.printed())));
    printed_->moveCursor(QTextCursor::End);
    printed_->setVisible(!capturer_.printed().empty());
    run_->setText(capturer_.is_busy() ? "S&top" : "&Run");
    choose_->setVisible(!unplaced.empty());
}

}  // namespace spillway::gui
