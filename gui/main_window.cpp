#include "gui/main_window.hpp"

#include <QApplication>
#include <QCloseEvent>
#include <QDockWidget>
#include <QMenu>
#include <QMimeData>
#include <QScreen>
#include <QSettings>
#include <QSplitter>
#include <QStatusBar>
#include <QStyleHints>

#include "gui/editor/source_pane.hpp"
#include "gui/gallery.hpp"
#include "gui/listing/listing_pane.hpp"
#include "gui/panels/buffers_dialog.hpp"
#include "gui/panels/build_bar.hpp"
#include "gui/panels/chart_panel.hpp"
#include "gui/panels/counts_bar.hpp"
#include "gui/panels/launch_panel.hpp"
#include "gui/panels/lesson_panel.hpp"
#include "gui/panels/log_panel.hpp"
#include "gui/panels/occupancy_panel.hpp"
#include "gui/panels/profile_panels.hpp"
#include "gui/panels/registers_panel.hpp"
#include "gui/panels/table_panels.hpp"
#include "gui/qt_text.hpp"
#include "gui/widgets.hpp"

namespace spillway::gui {
namespace {

constexpr auto theme_names =
    make_names<Theme>({{Theme::system, "system"}, {Theme::light, "light"}, {Theme::dark, "dark"}});

/// A failed command's message, in the window and not in a dialog.
QWidget* make_notice(const FileCommands& files) {
    QLabel* text = plain_label("notice");
    QWidget* notice = row({text});
    static_cast<QBoxLayout*>(notice->layout())->setStretch(0, 1);
    notice->layout()->addWidget(button("Dismiss", notice, [notice] { notice->hide(); }));
    notice->hide();
    QObject::connect(&files, &FileCommands::failed, notice, [=](const QString& message) {
        show_text(*text, message, colours().error);
        notice->show();
    });
    on_palette_change(*notice, [text] { show_text(*text, text->text(), colours().error); });
    QObject::connect(&files, &FileCommands::done, notice, &QWidget::hide);
    return notice;
}

}  // namespace

MainWindow::MainWindow(Setup setup) : bench_(std::move(setup)) {
    setAcceptDrops(true);
    auto* export_menu = new QMenu("&Export", this);
    arrange(export_menu);
    restore_settings();
    const QList<QAction*> file_actions = add_file_menu(export_menu);
    add_edit_menu();
    add_view_menu();
    add_code_menu();
    QAction* sweep = add_sweep_menu();
    add_help_menu();
    addToolBar(new BuildBar(bench_, file_actions, sweep));

    connect(&bench_.document, &Document::state_changed, this, &MainWindow::show_document_state);
    connect(&files_, &FileCommands::done, this,
            [this](const QString& message) { statusBar()->showMessage(message, 10'000); });
    connect(&source_->editor(), &CodeEditor::zoom_asked, this, [this](int steps) { set_zoom(zoom_ + steps); });
    connect(&bench_.sweeper, &Sweeper::snapshot_taken, this,
            [this](const auto& snapshot) { (new BuffersDialog(snapshot, this))->show(); });
    connect(QGuiApplication::styleHints(), &QStyleHints::colorSchemeChanged, this, [this] { set_theme(theme_); });
    show_document_state();
    source_->editor().setFocus();
}

MainWindow::~MainWindow() {
    // The widgets read the workbench, which as a member would otherwise go before them.
    delete takeCentralWidget();
    docks_.delete_all();
    delete findChild<QToolBar*>();
}

void MainWindow::arrange(QMenu* export_menu) {
    source_ = new SourcePane(bench_);
    listing_ = new ListingPane(bench_, source_->editor());
    splitter_ = new QSplitter;
    splitter_->setChildrenCollapsible(false);
    splitter_->addWidget(source_);
    splitter_->addWidget(listing_);
    auto* centre = new QWidget;
    column(centre, {make_notice(files_), splitter_, new CountsBar(bench_)})->setStretchFactor(splitter_, 1);
    setCentralWidget(centre);

    add_docks(export_menu);
    format_ = new QLabel;
    statusBar()->addPermanentWidget(format_);
    const QSize frame(16, 48);  // which the window manager adds
    resize(QSize(1600, 980).boundedTo(screen()->availableSize() - frame));
    reset_layout();
}

void MainWindow::add_docks(QMenu* export_menu) {
    auto* lesson = new LessonPanel(bench_);
    docks_.add(Dock::launch, "Launch", new LaunchPanel(bench_));
    docks_.add(Dock::lesson, "Lesson", lesson);
    docks_.add(Dock::log, "Log", log_ = new LogPanel(bench_));
    docks_.add(Dock::chart, "Chart", chart_ = new ChartPanel(bench_, export_menu));
    docks_.add(Dock::points, "Points", make_points_panel(bench_));
    docks_.add(Dock::variants, "Variants", make_variants_panel(bench_));
    docks_.add(Dock::findings, "Findings", make_findings_panel(bench_));
    docks_.add(Dock::lines, "Lines", make_lines_panel(bench_));
    docks_.add(Dock::registers, "Registers", new RegistersPanel(bench_));
    docks_.add(Dock::spills, "Spills", make_spills_panel(bench_));
    docks_.add(Dock::occupancy, "Occupancy", occupancy_ = new OccupancyPanel(bench_.live));

    connect(lesson, &QTextBrowser::anchorClicked, this,
            [this](const QUrl& address) { follow_link(address.toString(QUrl::FullyEncoded)); });
    connect(&bench_.document, &Document::opened, this, [this, lesson] {
        occupancy_->calculate({});
        if (bench_.document.sample()) bench_.comparer.unpin();
        listing_->leave_idle_diff();
        if (bench_.document.sample())
            docks_.bring_forward(Dock::lesson);
        else if (lesson->isVisible())
            docks_.bring_forward(Dock::launch);
    });
}

void MainWindow::reset_layout() {
    docks_.reset_layout();
    splitter_->setSizes({width() * 55 / 100, width() * 45 / 100});
}

void MainWindow::follow_link(const QString& address) {
    const auto link = parse_lesson_link(address);
    if (const auto followed = link.and_then([this](const LessonLink& parsed) { return bench_.follow(parsed); });
        !followed)
        return emit files_.failed(qs(followed.error().message));
    if (link->calculation || link->build) occupancy_->calculate(link->calculation);
    if (link->build) listing_->leave_idle_diff();
    if (link->view) show_view(*link->view);
}

void MainWindow::show_view(View view) {
    switch (view) {
        case View::sass: return listing_->show_tab(ListingPane::sass_tab);
        case View::ptx: return listing_->show_tab(ListingPane::ptx_tab);
        case View::sass_diff:
        case View::ptx_diff:
            bench_.comparer.compare(view == View::sass_diff ? Code::sass : Code::ptx);
            return listing_->show_tab(ListingPane::diff_tab);
        case View::peak:
        case View::barrier:
            bench_.focus.pick_register({});
            bench_.focus.go_to(view == View::peak ? RegisterFocus::Goal::peak : RegisterFocus::Goal::next_barrier);
            return docks_.bring_forward(Dock::registers);
        case View::findings: return docks_.bring_forward(Dock::findings);
        case View::spills: return docks_.bring_forward(Dock::spills);
        case View::variants: return docks_.bring_forward(Dock::variants);
        case View::occupancy: return docks_.bring_forward(Dock::occupancy);
        case View::chart: docks_.bring_forward(Dock::points); return docks_.bring_forward(Dock::chart);
    }
}

void MainWindow::restore_settings() {
    const QSettings settings;
    restoreGeometry(settings.value("window/geometry").toByteArray());
    restoreState(settings.value("window/docks").toByteArray());
    docks_.place_new(settings.value("window/docks").toByteArray());
    splitter_->restoreState(settings.value("window/splitter").toByteArray());
    set_zoom(settings.value("view/zoom").toInt());
    set_theme(theme_names.parse(settings.value("view/theme").toString().toStdString()).value_or(Theme::system));
}

void MainWindow::closeEvent(QCloseEvent* event) {
    if (!files_.may_discard()) return event->ignore();
    listing_->show_tab(ListingPane::sass_tab);  // which gives the editor its width back
    QSettings settings;
    settings.setValue("window/geometry", saveGeometry());
    settings.setValue("window/docks", saveState());
    settings.setValue("window/splitter", splitter_->saveState());
    settings.setValue("view/zoom", zoom_);
    settings.setValue("view/theme", qs(theme_names[theme_]));
}

void MainWindow::open_first_sample() {
    const auto samples = installed_samples();
    if (!samples.empty()) files_.open(samples.front().source);
}

void MainWindow::welcome() {
    QSettings settings;
    if (settings.value("gallery/seen").toBool()) return;
    settings.setValue("gallery/seen", true);
    (new Gallery(files_, this))->open();
}

void MainWindow::show_document_state() {
    const Document& document = bench_.document;
    setWindowTitle(qs(document.path().filename().native()).replace("[*]", "[*][*]") + "[*] \u2014 Spillway");
    setWindowModified(document.is_modified());
    format_->setText(qs(describe(document.format())));
}

void MainWindow::set_zoom(int steps) {
    zoom_ = std::clamp(steps, -4, 20);
    QFont font = code_font();
    font.setPointSizeF(font.pointSizeF() + zoom_);
    source_->editor().setFont(font);
    for (QTableView* view : listing_->findChildren<QTableView*>()) view->setFont(font);
}

void MainWindow::set_theme(Theme theme) {
    theme_ = theme;
    apply_theme(theme);
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
    if (event->mimeData()->urls().value(0).isLocalFile()) event->acceptProposedAction();
}

void MainWindow::dropEvent(QDropEvent* event) {
    // After the drag has ended, since there may be a question to ask.
    QMetaObject::invokeMethod(
        this, [this, path = to_path(event->mimeData()->urls().value(0).toLocalFile())] { open(path); },
        Qt::QueuedConnection);
    event->acceptProposedAction();
}

}  // namespace spillway::gui
