#include "gui/window/main_window.hpp"

#include <QApplication>
#include <QCloseEvent>
#include <QMenu>
#include <QMimeData>
#include <QScreen>
#include <QSettings>
#include <QStackedWidget>
#include <QStatusBar>
#include <QStyleHints>

#include "engine/base/text.hpp"
#include "gui/common/qt_text.hpp"
#include "gui/common/widgets.hpp"
#include "gui/editor/source_pane.hpp"
#include "gui/editor/source_tabs.hpp"
#include "gui/session/session_keeper.hpp"
#include "gui/window/browser_window.hpp"
#include "gui/window/gallery.hpp"

namespace spillway::gui {
namespace {

constexpr auto theme_names =
    make_names<Theme>({{Theme::system, "system"}, {Theme::light, "light"}, {Theme::dark, "dark"}});

std::vector<fs::path> files_in(const QMimeData& dropped) {
    std::vector<fs::path> paths;
    for (const QUrl& address : dropped.urls())
        if (address.isLocalFile()) paths.push_back(to_path(address.toLocalFile()));
    return paths;
}

}  // namespace

MainWindow::MainWindow(Setup setup)
    : files_(std::move(setup)),
      centre_(new Centre(files_, commands_)),
      export_menu_(new QMenu("&Export", this)),
      format_(new QLabel) {
    setAcceptDrops(true);
    setCentralWidget(centre_);
    statusBar()->addPermanentWidget(format_);
    connect(&files_, &OpenFiles::added, this, &MainWindow::add_panes);
    connect(&files_, &OpenFiles::about_to_close, this, [this](const Workbench* bench) { panes_.erase(bench); });
    connect(&files_, &OpenFiles::current_changed, this, &MainWindow::show_panes);
    connect(&files_, &OpenFiles::changed, this, &MainWindow::show_document_state);
    connect(&files_, &OpenFiles::refused, &commands_, &FileCommands::failed);
    connect(&commands_, &FileCommands::done, this,
            [this](const QString& message) { statusBar()->showMessage(message, 10'000); });
    connect(QGuiApplication::styleHints(), &QStyleHints::colorSchemeChanged, this, [this] { set_theme(theme_); });

    file_actions_ = add_file_menu();
    add_edit_menu();
    add_view_menu();
    add_go_menu();
    add_code_menu();
    sweep_ = add_sweep_menu();
    add_help_menu();
    add_panes(&bench());

    const QSize frame(16, 48);  // which the window manager adds
    resize(QSize(1600, 980).boundedTo(screen()->availableSize() - frame));
    reset_layout();
    restore_settings();
    emit files_.current_changed();
    emit files_.changed();
}

MainWindow::~MainWindow() {
    // The widgets read the files, which as a member would otherwise go before them.
    keeper_.reset();
    qDeleteAll(findChildren<BrowserWindow*>());
    files_.blockSignals(true);
    panes_.clear();
    delete takeCentralWidget();
    docks_.delete_all();
}

void MainWindow::add_panes(Workbench* bench) {
    auto& made = panes_[bench] =
        std::make_unique<FilePanes>(*bench, Surroundings{*this, *centre_, docks_, export_menu_, file_actions_, sweep_});
    connect(made.get(), &FilePanes::failed, &commands_, &FileCommands::failed);
    connect(&made->sources(), &SourceTabs::zoom_asked, this, [this](int steps) { set_zoom(zoom_ + steps); });
    connect(&bench->document, &Document::reloaded, this, [this, &document = bench->document] {
        if (!document.is_modified())
            statusBar()->showMessage(qs(fmt("Reloaded what another program changed of {}.", document.name())), 10'000);
    });
    set_zoom(zoom_);
}

void MainWindow::show_panes() {
    const QWidget* focused = QApplication::focusWidget();
    const bool is_among_tabs =
        focused != nullptr && focused->objectName() == "files" && QGuiApplication::mouseButtons() == Qt::NoButton;
    panes().show();
    if (!is_among_tabs) panes().source().editor().setFocus();
}

void MainWindow::begin(const std::vector<fs::path>& paths) {
    keeper_ = std::make_unique<SessionKeeper>(files_, sessions_folder());
    connect(keeper_.get(), &SessionKeeper::failed, &commands_, &FileCommands::failed);
    const SessionKeeper::Return back = keeper_->start();
    const bool is_all_open = paths.empty() || commands_.open(paths, back.problems);
    if (files_.count() == 1 && bench().document.is_blank()) {
        if (is_all_open) open_first_sample();
        if (paths.empty()) welcome();
    }
    if (paths.empty() && !back.problems.empty()) emit commands_.failed(qs(join(back.problems, "\n")));
    if (back.unsaved > 0)
        statusBar()->showMessage(qs(fmt("Restored the unsaved text of {}.", count_of(back.unsaved, "file", "files"))));
}

void MainWindow::reset_layout() {
    docks_.reset_layout();
    centre_->reset_widths();
}

void MainWindow::restore_settings() {
    const QSettings settings;
    restoreGeometry(settings.value("window/geometry").toByteArray());
    restoreState(settings.value("window/docks").toByteArray());
    docks_.place_new(settings.value("window/docks").toByteArray());
    centre_->restore_widths(settings.value("window/splitter").toByteArray());
    set_zoom(settings.value("view/zoom").toInt());
    set_theme(theme_names.parse(settings.value("view/theme").toString().toStdString()).value_or(Theme::system));
}

void MainWindow::closeEvent(QCloseEvent* event) {
    if (!commands_.may_quit()) return event->ignore();
    if (keeper_) keeper_->finish();
    QSettings settings;
    settings.setValue("window/geometry", saveGeometry());
    settings.setValue("window/docks", saveState());
    settings.setValue("window/splitter", centre_->save_widths());
    settings.setValue("view/zoom", zoom_);
    settings.setValue("view/theme", qs(theme_names[theme_]));
}

void MainWindow::changeEvent(QEvent* event) {
    QMainWindow::changeEvent(event);
    // A network file system tells no watch of what other machines write.
    if (event->type() == QEvent::ActivationChange && isActiveWindow()) bench().document.check_disk();
}

void MainWindow::keyPressEvent(QKeyEvent* event) {
    if (event->key() != Qt::Key_Escape) return QMainWindow::keyPressEvent(event);
    centre_->dismiss_notice();
    panes().source().editor().setFocus();
}

void MainWindow::open_first_sample() {
    const auto samples = installed_samples();
    if (!samples.empty()) open(samples.front().source);
}

void MainWindow::welcome() {
    QSettings settings;
    if (settings.value("gallery/seen").toBool()) return;
    settings.setValue("gallery/seen", true);
    (new Gallery(commands_, this))->open();
}

void MainWindow::show_document_state() {
    const Document& document = bench().document;
    setWindowTitle(qs(document.name()).replace("[*]", "[*][*]") + "[*] \u2014 Spillway");
    setWindowModified(bench().is_modified());
    format_->setText(qs(describe(document.format())));
}

void MainWindow::set_zoom(int steps) {
    zoom_ = std::clamp(steps, -4, 20);
    QFont font = code_font();
    font.setPointSizeF(font.pointSizeF() + zoom_);
    for (const auto& [bench, each] : panes_) each->set_code_font(font);
}

void MainWindow::set_theme(Theme theme) {
    theme_ = theme;
    apply_theme(theme);
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
    if (!files_in(*event->mimeData()).empty()) event->acceptProposedAction();
}

void MainWindow::dropEvent(QDropEvent* event) {
    // After the drag has ended, since the widget under it may go.
    QMetaObject::invokeMethod(
        this, [this, paths = files_in(*event->mimeData())] { commands_.open(paths); }, Qt::QueuedConnection);
    event->acceptProposedAction();
}

}  // namespace spillway::gui
