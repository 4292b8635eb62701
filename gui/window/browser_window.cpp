#include "gui/window/browser_window.hpp"

#include <QCheckBox>
#include <QPushButton>
#include <QShortcut>
#include <QSplitter>

#include "engine/base/text.hpp"
#include "gui/charts/chart_view.hpp"
#include "gui/charts/kernels_chart.hpp"
#include "gui/common/qt_text.hpp"
#include "gui/common/theme.hpp"
#include "gui/common/widgets.hpp"
#include "gui/listing/listing_view.hpp"
#include "gui/panels/kernel_tree.hpp"

namespace spillway::gui {

BrowserWindow::BrowserWindow(OpenFiles& files, const fs::path& path, QWidget* parent)
    : QDialog(parent, Qt::Window),
      browser_(files, path),
      words_(line_edit("kernel filter", "Filter by words in a kernel's name or its file's")),
      arch_(combo_box("kernels' architecture", "Which architecture's kernels to list")),
      grouped_(new QCheckBox("&Group instances")),
      all_spots_(button("&All marks", this, [this] { arrange(); })),
      summary_(plain_label("project summary")),
      problem_(plain_label("project problem")),
      notes_(plain_label("project notes")),
      chart_(new ChartView("kernels chart")),
      name_(line_edit("selected kernel", "No kernel is selected")),
      open_(button("Open in the &editor", this, [this] { open_in_editor(); })),
      sass_(new ListingView(Language::sass)) {
    setWindowTitle(printable(path.filename().native()).replace("[*]", "[*][*]") + " \u2014 Kernels");
    setObjectName("browser");
    setAttribute(Qt::WA_DeleteOnClose);
    resize(parent->size().boundedTo({1400, 900}));
    words_->setClearButtonEnabled(true);
    arch_->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    grouped_->setObjectName("group instances");
    grouped_->setChecked(true);
    all_spots_->setObjectName("all marks");
    all_spots_->hide();
    name_->setReadOnly(true);
    open_->setObjectName("open in editor");
    sass_->setObjectName("kernel's sass");
    sass_->setFont(code_font());

    auto* tree = new KernelTree(browser_);
    auto* listing = new QWidget;
    column(listing, {row({name_, open_}), sass_})->setStretchFactor(sass_, 1);
    auto* lower = new QSplitter;
    lower->addWidget(chart_);
    lower->addWidget(listing);
    lower->setSizes({width() * 2 / 5, width() * 3 / 5});
    auto* whole = new QSplitter(Qt::Vertical);
    whole->addWidget(tree);
    whole->addWidget(lower);
    whole->setSizes({height() / 2, height() / 2});
    QAbstractButton* reload = button("&Reload", this, [this] { browser_.load(); });
    QVBoxLayout* layout =
        column(this, {row({words_, arch_, grouped_, all_spots_, reload}), summary_, problem_, whole, notes_});
    layout->setStretchFactor(whole, 1);
    layout->setContentsMargins(8, 8, 8, 8);
    layout->setSpacing(6);
    for (QPushButton* each : findChildren<QPushButton*>()) each->setAutoDefault(false);

    connect(words_, &QLineEdit::textChanged, this, [this] { arrange(); });
    connect(arch_, &QComboBox::activated, this, [this] { arrange(); });
    connect(grouped_, &QCheckBox::toggled, this, [this] { arrange(); });
    connect(chart_, &ChartView::picked, this, [this](std::size_t spot) { arrange(spot); });
    connect(tree, &QTreeView::activated, this, [this, tree](const QModelIndex& index) {
        if (open_->isEnabled() && !tree->model()->hasChildren(index.siblingAtColumn(0))) open_in_editor();
    });
    new QShortcut(QKeySequence::Find, this, words_, [this] { words_->setFocus(); });
    connect(&browser_, &ProjectBrowser::state_changed, this, &BrowserWindow::show_state);
    connect(&browser_, &ProjectBrowser::rows_changed, this, &BrowserWindow::show_rows);
    connect(&browser_, &ProjectBrowser::selection_changed, this, &BrowserWindow::show_selection);
    on_palette_change(*this, [this] { show_state(); });
    chart_->show_chart({}, {});
    show_selection();
    browser_.load();
}

void BrowserWindow::arrange(std::optional<std::size_t> spot) {
    Arrangement wanted = browser_.arrangement();
    wanted.filter = {words_->text().toStdString()};
    if (const auto arch = parse_arch(arch_->currentText().toStdString())) wanted.filter.arch = *arch;
    if (spot) {
        const KernelSpot& picked = browser_.rows()->spots.at(*spot);
        wanted.filter.registers_and_occupancy = {picked.registers, picked.occupancy};
    }
    wanted.is_grouped = grouped_->isChecked();
    chart_->select(spot);
    all_spots_->setVisible(spot.has_value());
    browser_.arrange(wanted);
}

void BrowserWindow::show_state() {
    const auto& rows = browser_.rows();
    show_text(*summary_,
              qs(!browser_.progress().empty() ? browser_.progress()
                 : rows                       ? rows->summary
                                              : ""),
              colours().text);
    show_text(*problem_, shortened(qs(browser_.problem())), colours().error);
    show_text(*notes_, rows ? qs(rows->notes) : "", colours().faint_text);
}

void BrowserWindow::show_rows() {
    const QString chosen = arch_->currentText();
    arch_->clear();
    arch_->addItem("All architectures");
    for (const Arch& arch : browser_.rows()->project->archs()) arch_->addItem(qs(arch.name()));
    arch_->setCurrentText(chosen);
    chart_->show_chart(kernels_chart(browser_.rows()->spots), "No kernel with a known occupancy is listed.");
    show_state();
}

void BrowserWindow::show_selection() {
    const auto& [file, kernel] = browser_.selected();
    const auto& sass = browser_.sass();
    name_->setText(kernel != nullptr ? qs(kernel->footprint.signature) : "");
    name_->setCursorPosition(0);
    open_->setEnabled(file != nullptr && !file->is_binary);
    open_->setToolTip(file != nullptr && file->is_binary ? "A binary has no source to edit." : "");
    sass_->set_placeholder(kernel == nullptr ? "Click a kernel for its SASS."
                           : sass            ? "Disassembling\u2026"
                                             : qs(sass.error().message));
    sass_->set_listing(sass.value_or(nullptr));
    sass_->scrollToTop();
}

void BrowserWindow::open_in_editor() {
    if (const auto opened = browser_.open_in_editor(); !opened)
        return show_text(*problem_, shortened(qs(opened.error().message)), colours().error);
    parentWidget()->raise();
    parentWidget()->activateWindow();
}

}  // namespace spillway::gui
