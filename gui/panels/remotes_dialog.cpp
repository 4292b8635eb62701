#include "gui/panels/remotes_dialog.hpp"

#include <QDialogButtonBox>
#include <QFormLayout>
#include <QLabel>
#include <QLineEdit>
#include <QListWidget>
#include <QPushButton>

#include "engine/base/text.hpp"
#include "gui/common/qt_text.hpp"
#include "gui/common/theme.hpp"
#include "gui/common/widgets.hpp"

namespace spillway::gui {

RemotesDialog::RemotesDialog(Tools& tools, std::function<void(const Remote&)> use, QWidget* parent)
    : QDialog(parent),
      tools_(tools),
      list_(new QListWidget),
      name_(line_edit("remote name", "gpu-box")),
      command_(line_edit("remote command", "ssh user@host")),
      message_(plain_label("remote message")) {
    setWindowTitle("Remote GPUs");
    setObjectName("remotes");
    setAttribute(Qt::WA_DeleteOnClose);
    resize(600, 400);
    list_->setObjectName("saved remotes");
    list_->setAccessibleName("Saved remotes");
    QLabel* about = plain_label();
    about->setText(
        "A remote is a command that runs a program on a machine with a GPU. Builds stay here, and that "
        "machine needs only a driver.");
    QLabel* examples = plain_label();
    show_text(*examples, "ssh gpu-box\nsrun --gres=gpu:1\nssh login-node srun -p gpu --gres=gpu:1\ndocker exec -i NAME",
              colours().faint_text);

    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Close);
    const auto add_button = [&](const QString& text, const std::function<void()>& clicked) {
        QPushButton* made = buttons->addButton(text, QDialogButtonBox::ActionRole);
        made->setObjectName(QString(text).remove('&') + " remote");
        connect(made, &QPushButton::clicked, this, clicked);
        return made;
    };
    add_button("&Remove", [this] { report(tools_.remove_remote(name_->text().trimmed().toStdString())); });
    add_button("&Save", [this] { report(save().transform([](const Remote&) {})); });
    QPushButton* connects = add_button("Save and &use", [this, use = std::move(use)] {
        if (report(save().transform(use))) accept();
    });

    auto* form = new QFormLayout(this);
    form->addRow(about);
    form->addRow(list_);
    form->addRow("&Name", name_);
    form->addRow("&Command", command_);
    form->addRow("Examples", examples);
    form->addRow(message_);
    form->addRow(buttons);
    connects->setDefault(true);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    connect(list_, &QListWidget::currentRowChanged, this, &RemotesDialog::show_row);
    tools_.reload_remotes();
    report(tools_.saved_remotes().transform([](const auto&) {}));
    name_->setFocus();
}

void RemotesDialog::list() {
    list_->clear();
    for (const auto& [name, command] : tools_.saved_remotes().value_or(std::vector<Remote>()))
        list_->addItem(qs(fmt("{}:  {}", name, command)));
    if (list_->count() > 0) return;
    list_->addItem("No remotes yet");
    list_->item(0)->setFlags(Qt::NoItemFlags);
}

void RemotesDialog::show_row(int row) {
    const auto& saved = tools_.saved_remotes();
    if (!saved || row < 0 || row >= std::ssize(*saved)) return;
    name_->setText(qs((*saved)[row].name));
    command_->setText(qs((*saved)[row].command));
}

Result<Remote> RemotesDialog::save() {
    SPILLWAY_LET(remote, make_remote(name_->text().trimmed().toStdString(), command_->text().toStdString()));
    SPILLWAY_TRY(tools_.save_remote(remote));
    return remote;
}

bool RemotesDialog::report(const Result<>& outcome) {
    show_text(*message_, outcome ? "" : qs(outcome.error().message), colours().error);
    const QSignalBlocker quiet(list_);
    list();
    return outcome.has_value();
}

}  // namespace spillway::gui
