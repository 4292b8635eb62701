#include "gui/panels/export_dialog.hpp"

#include <QCheckBox>
#include <QComboBox>
#include <QDialogButtonBox>
#include <QDoubleSpinBox>
#include <QFormLayout>
#include <QLabel>
#include <QPushButton>

#include "gui/common/qt_text.hpp"
#include "gui/common/widgets.hpp"

namespace spillway::gui {
namespace {

constexpr QSize preview_size(720, 480);

QDoubleSpinBox* size_box(const QString& name, const QString& unit, double least, double most) {
    auto* box = new QDoubleSpinBox;
    box->setObjectName(name);
    box->setAccessibleName(name);
    box->setSuffix(" " + unit);
    box->setRange(least, most);
    box->setSingleStep(0.25);
    box->setKeyboardTracking(false);
    return box;
}

}  // namespace

ExportDialog::ExportDialog(ChartData chart, QWidget* parent)
    : QDialog(parent),
      data_(std::move(chart)),
      width_(size_box("picture width", "in", 2, 20)),
      height_(size_box("picture height", "in", 2, 20)),
      font_size_(size_box("font size", "pt", 5, 32)),
      title_(new QCheckBox("&Title and verdict")),
      preview_(new QLabel) {
    setWindowTitle("Export the chart");
    setObjectName("export chart");
    preview_->setObjectName("preview");
    preview_->setFixedSize(preview_size);
    preview_->setAlignment(Qt::AlignCenter);
    preview_->setWordWrap(true);
    QComboBox* uses = combo_box("picture use", "Sets the size and the font size");
    std::vector<std::pair<QString, PictureLayout>> layouts{{"A web page or a post", usual_layout(data_)},
                                                           {"One column of a paper", {{3.5, 2.75}, 7, false}},
                                                           {"Both columns of a paper", {{7, 3}, 8, false}},
                                                           {"A slide", {{13.33, 7.5}, 16}}};
    std::erase_if(layouts, [this](const auto& entry) { return !check_layout(data_, entry.second); });
    uses->setPlaceholderText("A size of your own");
    for (const QString& name : std::views::keys(layouts)) uses->addItem(name);
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
    save_ = buttons->addButton("&Save\u2026", QDialogButtonBox::AcceptRole);
    auto* form = new QFormLayout;
    form->addRow("F&or", uses);
    form->addRow("&Width", width_);
    form->addRow("&Height", height_);
    form->addRow("&Font size", font_size_);
    form->addRow(title_);
    auto* grid = new QGridLayout(this);
    grid->addLayout(form, 0, 0);
    grid->addWidget(preview_, 0, 1);
    grid->addWidget(buttons, 1, 0, 1, 2);

    uses->setCurrentIndex(0);
    set_layout(layouts.front().second);
    connect(uses, &QComboBox::activated, this, [this, layouts](int index) { set_layout(layouts.at(index).second); });
    for (const QDoubleSpinBox* box : {width_, height_, font_size_})
        connect(box, &QDoubleSpinBox::valueChanged, this, [this, uses] {
            uses->setCurrentIndex(-1);
            show_preview();
        });
    connect(title_, &QCheckBox::clicked, this, &ExportDialog::show_preview);
    connect(buttons, &QDialogButtonBox::accepted, this, &QDialog::accept);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
}

PictureLayout ExportDialog::picture_layout() const {
    return {{width_->value(), height_->value()}, font_size_->value(), title_->isChecked()};
}

void ExportDialog::set_layout(const PictureLayout& layout) {
    for (const auto& [box, value] : {std::pair{width_, layout.inches.width()},
                                     {height_, layout.inches.height()},
                                     {font_size_, layout.font_points}}) {
        const QSignalBlocker quiet(box);
        box->setValue(value);
    }
    title_->setChecked(layout.has_title);
    show_preview();
}

void ExportDialog::show_preview() {
    const Result<> fits = check_layout(data_, picture_layout());
    save_->setEnabled(fits.has_value());
    if (!fits) return preview_->setText(qs(fits.error().message));
    QImage picture = chart_image(data_, picture_layout())
                         .scaled(preview_size * devicePixelRatio(), Qt::KeepAspectRatio, Qt::SmoothTransformation);
    picture.setDevicePixelRatio(devicePixelRatio());
    preview_->setPixmap(QPixmap::fromImage(picture));
}

}  // namespace spillway::gui
