#include "gui/panels/stored_captures_dialog.hpp"

#include <QDialogButtonBox>
#include <QMessageBox>
#include <QPushButton>

#include "engine/base/text.hpp"
#include "engine/report/program_report.hpp"
#include "gui/common/qt_text.hpp"
#include "gui/common/theme.hpp"
#include "gui/common/widgets.hpp"
#include "gui/panels/plain_table.hpp"

namespace spillway::gui {
namespace {

std::string amount_of(const std::vector<StoredCapture>& captures) {
    std::uint64_t bytes = 0;
    for (const StoredCapture& each : captures) bytes += each.file_bytes;
    return fmt("{} ({})", count_of(captures.size(), "capture", "captures"), format_bytes(bytes));
}

}  // namespace

StoredCapturesDialog::StoredCapturesDialog(fs::path folder, QWidget* parent)
    : QDialog(parent),
      folder_(std::move(folder)),
      total_(plain_label("stored total")),
      table_(new PlainTable("stored captures")),
      problem_(plain_label("stored problem")) {
    setWindowTitle("Stored captures");
    setObjectName("stored captures dialog");
    setAttribute(Qt::WA_DeleteOnClose);
    resize(860, 420);
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Close);
    delete_one_ = buttons->addButton("&Delete", QDialogButtonBox::ActionRole);
    delete_one_->setObjectName("delete capture");
    delete_all_ = buttons->addButton("Delete &all", QDialogButtonBox::ActionRole);
    auto* layout = new QVBoxLayout(this);
    for (QWidget* part : std::initializer_list<QWidget*>{total_, table_, problem_, buttons}) layout->addWidget(part);
    problem_->hide();

    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    connect(table_, &PlainTable::picked, this, [this] { delete_one_->setEnabled(true); });
    connect(delete_one_, &QPushButton::clicked, this, [this] {
        if (table_->currentIndex().isValid()) delete_after_asking({stored_.at(table_->row_of(table_->currentIndex()))});
    });
    connect(delete_all_, &QPushButton::clicked, this, [this] { delete_after_asking(stored_); });
    refresh();
}

void StoredCapturesDialog::delete_after_asking(const std::vector<StoredCapture>& captures) {
    const bool has_remote = std::ranges::any_of(
        captures, [](const StoredCapture& each) { return each.capture && !each.capture->remote_path.empty(); });
    if (QMessageBox::question(this, "Delete captures",
                              qs(fmt("Delete {}? This cannot be undone.{}", amount_of(captures),
                                     has_remote ? " Data on a remote machine stays there." : ""))) != QMessageBox::Yes)
        return;
    std::vector<std::string> problems;
    for (const StoredCapture& each : captures)
        if (const auto deleted = delete_capture(each, folder_); !deleted) problems.push_back(deleted.error().message);
    show_text(*problem_, shortened(qs(join(problems, " "))), colours().error);
    refresh();
}

void StoredCapturesDialog::refresh() {
    stored_ = stored_captures(folder_);
    show_text(*total_, qs(fmt("{} in {}", amount_of(stored_), folder_.string())), colours().text);
    table_->show_data(stored_captures_table(stored_, folder_));
    table_->select(std::nullopt);
    delete_one_->setEnabled(false);
    delete_all_->setEnabled(!stored_.empty());
}

}  // namespace spillway::gui
