#include "gui/panels/optimize_dialog.hpp"

#include <QCheckBox>
#include <QComboBox>
#include <QDialog>
#include <QDialogButtonBox>
#include <QFormLayout>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>

#include "engine/base/text.hpp"
#include "engine/source/kernel_name.hpp"
#include "engine/system/shell.hpp"
#include "gui/common/qt_text.hpp"
#include "gui/common/theme.hpp"
#include "gui/common/widgets.hpp"

namespace spillway::gui {

namespace {

class OptimizeDialog : public QDialog {
public:
    OptimizeDialog(Workbench& bench, QWidget* parent) : QDialog(parent), bench_(bench) {
        setObjectName("optimize dialog");
        setWindowTitle("Optimize");
        setAttribute(Qt::WA_DeleteOnClose);
        setMinimumWidth(36 * fontMetrics().height());
        what_->addItems(
            {"The launch that is set up or captured", "This file, run as a program", "A program with its own build"});
        what_->setCurrentIndex(bench.document.can_run() ? own_main : own_launch);
        folder_->setText(qs(bench.document.path().parent_path().native()));
        auto* buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
        buttons->addButton("&Optimize", QDialogButtonBox::AcceptRole)->setObjectName("start optimizing");
        form_->addRow("&Measure on", what_);
        form_->addRow("&Arguments", arguments_);
        form_->addRow("&Folder", folder_);
        form_->addRow("&Build command", build_);
        form_->addRow("&Program", program_);
        form_->addRow("", in_place_);
        budget_->setText("20s");
        form_->addRow("&Time", budget_);
        form_->addRow("", inexact_);
        form_->addRow(note_);
        form_->addRow(buttons);
        connect(what_, &QComboBox::currentIndexChanged, this, [this] { show_fields(); });
        connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
        connect(buttons, &QDialogButtonBox::accepted, this, [this] { start(); });
        show_fields();
    }

private:
    enum Choice { own_launch, own_main, other_program };

    void show_fields() {
        const int choice = what_->currentIndex();
        form_->setRowVisible(arguments_, choice == own_main);
        for (QWidget* field : std::initializer_list<QWidget*>{folder_, build_, program_, in_place_})
            form_->setRowVisible(field, choice == other_program);
        show_text(*note_,
                  choice == own_launch ? "No program is run, so the gain is measured in replays only."
                                       : qs(runs_more_than_once),
                  colours().text);
    }

    [[nodiscard]] Result<OptimizeTarget> target() const {
        if (what_->currentIndex() == own_launch) return OwnLaunch{};
        if (what_->currentIndex() == own_main) return OwnMain{shell_words(arguments_->text().toStdString())};
        const Kernel* kernel = bench_.live.shown().kernel;
        ProgramRequest request{shell_words(program_->text().toStdString()),
                               to_path(folder_->text()),
                               build_->text().toStdString(),
                               in_place_->isChecked() ? BuildPlace::in_place : BuildPlace::copy,
                               kernel != nullptr ? unqualified_name(kernel->name) : "",
                               1};
        if (request.command.empty() || request.build_command.empty() || !is_folder(request.folder))
            return bad_input("Name the project's folder, the command that builds it, and the program to run.");
        if (bench_.tools.remote())
            return bad_input("A program with its own build is optimized on this machine's GPU only.");
        if (bench_.is_modified()) return bad_input("The build reads your files from the disk. Save them first.");
        const std::string why =
            in_place_->isChecked() ? "" : why_not_copied(request.folder, request.build_command, request.command[0]);
        if (!why.empty()) return bad_input(why + " Tick the box to build in the folder itself.");
        return request;
    }

    void start() {
        const auto chosen = target();
        if (!chosen) return show_text(*note_, qs(chosen.error().message), colours().error);
        const auto seconds = parse_seconds(budget_->text().trimmed().toStdString());
        if (!seconds) return show_text(*note_, "Write a time such as 20s or 5min.", colours().error);
        bench_.optimizer.start(*chosen, Seconds(*seconds), inexact_->isChecked());
        accept();
    }

    Workbench& bench_;
    QFormLayout* form_ = new QFormLayout(this);
    QComboBox* what_ = combo_box("optimize target", "Where the launches come from");
    QLineEdit* arguments_ = line_edit("optimize arguments", "none");
    QLineEdit* folder_ = line_edit("optimize folder", "");
    QLineEdit* build_ = line_edit("optimize build", "make -j");
    QLineEdit* program_ = line_edit("optimize program", "./app 4096");
    QLineEdit* budget_ = line_edit("optimize budget", "20s");
    QCheckBox* in_place_ = new QCheckBox("Build in this folder, not in a copy. The files are &restored afterwards.");
    QCheckBox* inexact_ = new QCheckBox("Allow &inexact edits: fast intrinsics and single-precision constants");
    QLabel* note_ = plain_label("optimize note");
};

}  // namespace

QDialog* make_optimize_dialog(Workbench& bench, QWidget* parent) {
    return new OptimizeDialog(bench, parent);
}

}  // namespace spillway::gui
