#include "gui/panels/buffers_dialog.hpp"

#include <QFileDialog>
#include <QHeaderView>
#include <QTableView>

#include "engine/base/text.hpp"
#include "gui/common/qt_text.hpp"
#include "gui/common/theme.hpp"
#include "gui/common/widgets.hpp"

namespace spillway::gui {
namespace {

/// A window onto one buffer: a table of a billion rows would take gigabytes of Qt's own bookkeeping.
class BufferModel : public QAbstractTableModel {
public:
    BufferModel(std::shared_ptr<const Snapshot> snapshot, QObject* parent)
        : QAbstractTableModel(parent), snapshot_(std::move(snapshot)) {}

    void show(int buffer, std::uint64_t first) {
        beginResetModel();
        contents_ = buffer < 0 ? nullptr : &snapshot_->buffers.at(buffer);
        first_ = contents_ == nullptr ? 0 : std::min(first, contents_->buffer.count - 1);
        endResetModel();
    }
    [[nodiscard]] const BufferContents* contents() const { return contents_; }

    [[nodiscard]] int rowCount(const QModelIndex&) const override {
        return contents_ == nullptr
                   ? 0
                   : static_cast<int>(std::min<std::uint64_t>(contents_->buffer.count - first_, 100'000));
    }
    [[nodiscard]] int columnCount(const QModelIndex&) const override { return 2; }
    [[nodiscard]] QVariant data(const QModelIndex& index, int role) const override {
        const std::string& bytes = index.column() == 0 ? contents_->before : contents_->after;
        return role != Qt::DisplayRole || bytes.empty()
                   ? QVariant()
                   : qs(element_text(contents_->buffer, bytes, first_ + index.row()));
    }
    [[nodiscard]] QVariant headerData(int section, Qt::Orientation orientation, int role) const override {
        if (role != Qt::DisplayRole) return {};
        if (orientation == Qt::Vertical) return QString::number(first_ + section);
        return section == 0 ? "As filled" : "After the launch";
    }

private:
    std::shared_ptr<const Snapshot> snapshot_;
    const BufferContents* contents_ = nullptr;
    std::uint64_t first_ = 0;
};

}  // namespace

BuffersDialog::BuffersDialog(std::shared_ptr<const Snapshot> snapshot, QWidget* parent) : QDialog(parent) {
    setWindowTitle("Buffers");
    setObjectName("buffers");
    setAttribute(Qt::WA_DeleteOnClose);
    resize(600, 460);
    QComboBox* picker = combo_box("buffer", "The buffer to show");
    for (const BufferContents& contents : snapshot->buffers)
        picker->addItem(
            qs(fmt("{}: {}", contents.buffer.name, count_of(contents.buffer.count, "element", "elements"))));
    QLabel* message = plain_label("message");
    show_text(*message, qs(snapshot->outcome.cause), colours().error);
    QLineEdit* first = line_edit("first element", "from element 0");
    auto* model = new BufferModel(std::move(snapshot), this);
    auto* table = new QTableView;
    table->setAccessibleName("Elements");
    table->setTabKeyNavigation(false);
    table->setModel(model);
    table->horizontalHeader()->setSectionResizeMode(QHeaderView::Stretch);

    auto* save = button("Save as .npy\u2026", this, [this, model, message] {
        const BufferContents* contents = model->contents();
        if (contents == nullptr) return;
        const QString path = QFileDialog::getSaveFileName(this, "Save the buffer", qs(contents->buffer.name + ".npy"),
                                                          "NumPy arrays (*.npy)");
        if (path.isEmpty()) return;
        const auto written = write_file(to_path(path), buffer_as_npy(contents->buffer, contents->after));
        show_text(*message, written ? "Saved " + path : qs(written.error().message),
                  written ? colours().text : colours().error);
    });
    column(this, {row({picker, first, save}), message, table});
    const auto refresh = [=] { model->show(picker->currentIndex(), first->text().remove(',').toULongLong()); };
    connect(picker, &QComboBox::currentIndexChanged, this, refresh);
    connect(first, &QLineEdit::textChanged, this, refresh);
    refresh();
}

}  // namespace spillway::gui
