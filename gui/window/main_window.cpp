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
#include "gui/common/focus.hpp"
#include "gui/common/qt_text.hpp"
#include "gui/common/theme.hpp"
#include "gui/common/widgets.hpp"
#include "gui/editor/source_pane.hpp"
#include "gui/editor/source_panes.hpp"
#include "gui/panels/capture_dialog.hpp"
#include "gui/panels/project_list.hpp"
#include "gui/session/session_keeper.hpp"
#include "gui/window/file_tabs.hpp"
#include "gui/window/project_page.hpp"
#include "gui/window/sidebar.hpp"
#include "gui/window/start_page.hpp"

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

struct MainWindow::OpenProject {
    OpenProject(OpenFiles& files, const fs::path& path) : browser(files, path) {}

    ProjectBrowser browser;
    ProjectList list{browser};
    ProjectPage page{browser};
};

MainWindow::MainWindow(Setup setup)
    : files_(std::move(setup)),
      message_(plain_label("notice")),
      notice_(row({message_, button("Dismiss", this, [this] { notice_->hide(); })})),
      workspaces_(new Workspaces(new FileTabs(files_, commands_))),
      start_page_(new StartPage(files_, commands_)),
      pages_(new QStackedWidget),
      sidebar_(new Sidebar(files_, commands_.capturer(), workspaces_->pages(PanelId::lesson))),
      beside_(new QSplitter),
      export_menu_(new QMenu("&Export", this)),
      queue_status_(new QueueStatus(files_.tools().gpu_queue())),
      format_(new QLabel) {
    setAcceptDrops(true);
    static_cast<QBoxLayout*>(notice_->layout())->setStretch(0, 1);
    notice_->hide();
    pages_->addWidget(workspaces_);
    pages_->addWidget(start_page_);
    setCentralWidget(new QWidget);
    beside_->addWidget(sidebar_);
    beside_->addWidget(pages_);
    beside_->setStretchFactor(1, 1);
    beside_->setChildrenCollapsible(false);
    sidebar_->hide();
    auto* rule = new QFrame;
    rule->setFrameShape(QFrame::HLine);
    rule->setFixedHeight(1);
    column(centralWidget(), {notice_, &workspaces_->gauges(), rule, beside_})->setStretchFactor(beside_, 1);
    on_palette_change(*notice_, [this] { show_text(*message_, message_->text(), colours().error); });
    statusBar()->addPermanentWidget(queue_status_);
    statusBar()->addPermanentWidget(format_);
    connect(&files_, &OpenFiles::added, this, &MainWindow::add_panes);
    connect(&files_, &OpenFiles::about_to_close, this, [this](const Workbench* bench) { panes_.erase(bench); });
    connect(&files_, &OpenFiles::current_changed, this, &MainWindow::show_panes);
    connect(&files_, &OpenFiles::changed, this, &MainWindow::show_document_state);
    connect(&commands_, &FileCommands::done, this, [this](const QString& message) {
        notice_->hide();
        statusBar()->showMessage(message, 10'000);
    });
    connect(&commands_, &FileCommands::failed, this, &MainWindow::show_notice);
    connect(&commands_, &FileCommands::file_shown, this, &MainWindow::show_opened_file);
    connect(&commands_.capturer(), &Capturer::opened, &commands_, &FileCommands::done);
    connect(&commands_.capturer(), &Capturer::opened, this, [this] { workspaces_->show_workspace(Workspace::tune); });
    connect(workspaces_, &Workspaces::workspace_shown, this, &MainWindow::show_workspaces);
    connect(workspaces_, &Workspaces::lesson_wanted, this, [this] {
        wants_sidebar_.reset();
        sidebar_->show_lesson();
        fit_sidebar();
    });
    connect(&commands_, &FileCommands::project_wanted, this, &MainWindow::open_project);
    connect(&commands_.capturer(), &Capturer::recorded, this, [this] {
        wants_sidebar_.reset();
        fit_sidebar();
    });
    connect(sidebar_, &Sidebar::contents_changed, this, &MainWindow::fit_sidebar);
    connect(sidebar_, &Sidebar::file_picked, this, &MainWindow::show_workspaces);
    connect(sidebar_, &Sidebar::project_page_wanted, this, [this] { open_project(project_->browser.path()); });
    connect(sidebar_, &Sidebar::project_closed, this, &MainWindow::close_project);
    connect(sidebar_, &Sidebar::attempt_picked, this, [this](std::size_t attempt) {
        bench().attempts.show(attempt);
        show_workspaces();
    });
    connect(QGuiApplication::styleHints(), &QStyleHints::colorSchemeChanged, this, [this] { set_theme(theme_); });

    add_file_menu();
    add_edit_menu();
    add_view_menu();
    add_go_menu();
    add_code_menu();
    add_run_menu();
    add_help_menu();
    add_panes(&bench());

    const QSize frame(16, 48);  // which the window manager adds
    resize(QSize(1600, 980).boundedTo(screen()->availableSize() - frame));
    restore_settings();
    emit files_.current_changed();
    emit files_.changed();
}

MainWindow::~MainWindow() {
    // The widgets read the files, which as a member would otherwise go before them.
    keeper_.reset();
    project_.reset();
    files_.blockSignals(true);
    qDeleteAll(findChildren<CaptureDialog*>());
    delete queue_status_;
    panes_.clear();
    delete takeCentralWidget();
}

void MainWindow::add_panes(Workbench* bench) {
    auto& made = panes_[bench] =
        std::make_unique<FilePanes>(*bench, Surroundings{*this, *workspaces_, export_menu_, tool_bar_actions_});
    connect(made.get(), &FilePanes::failed, &commands_, &FileCommands::failed);
    connect(made.get(), &FilePanes::optimization_report_wanted, &commands_, &FileCommands::export_optimization_report);
    connect(&made->sources(), &SourcePanes::zoom_asked, this, [this](int steps) { set_zoom(zoom_ + steps); });
    connect(&bench->document, &Document::opened, this, [this] {
        if (!this->bench().document.is_blank())
            QMetaObject::invokeMethod(this, &MainWindow::show_workspaces, Qt::QueuedConnection);
    });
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
    if (pages_->currentWidget() != workspaces_) workspaces_->show_workspace(Workspace::code);
    if (!is_among_tabs) panes().source().editor().setFocus();
}

void MainWindow::begin(const std::vector<fs::path>& paths) {
    keeper_ = std::make_unique<SessionKeeper>(files_, sessions_folder());
    connect(keeper_.get(), &SessionKeeper::failed, &commands_, &FileCommands::failed);
    const SessionKeeper::Return back = keeper_->start();
    if (!paths.empty()) commands_.open(paths, back.problems);
    if (files_.count() == 1 && bench().document.is_blank() && !project_) show_start_page();
    if (paths.empty() && !back.problems.empty()) emit commands_.failed(qs(join(back.problems, "\n")));
    if (back.unsaved > 0)
        statusBar()->showMessage(qs(fmt("Restored the unsaved text of {}.", count_of(back.unsaved, "file", "files"))));
}

void MainWindow::show_start_page() {
    start_page_->refresh(panes().gpu_menu());
    show_page(start_page_);
    focus_into(*start_page_->findChild<QAbstractButton*>("start: Paste"));
}

void MainWindow::show_page(QWidget* page) {
    const bool changes_width = project_ && (page == &project_->page) != (pages_->currentWidget() == &project_->page);
    pages_->setCurrentWidget(page);
    for (QWidget* part : std::initializer_list<QWidget*>{&panes().tool_bar(), &workspaces_->gauges(), format_})
        part->setVisible(page == workspaces_);
    if (changes_width) sidebar_->hide();  // it takes its width as it is shown
    sidebar_->set_for_editor(page == workspaces_);
}

void MainWindow::show_workspaces() {
    if (pages_->currentWidget() == workspaces_) return;
    show_page(workspaces_);
    panes().source().editor().setFocus();
}

/// Beside the project's page it is wide, for all the columns of the kernels.
void MainWindow::fit_sidebar() {
    const bool is_wide = project_ && pages_->currentWidget() == &project_->page;
    const bool was_hidden = sidebar_->isHidden();
    sidebar_->setVisible(is_wide || wants_sidebar_.value_or(sidebar_->is_needed()));
    const int own = is_wide ? width() * 11 / 20 : std::max(width() / 5, 20 * fontMetrics().height());
    if (was_hidden) beside_->setSizes({own, width() - own});
}

void MainWindow::open_project(const fs::path& path) {
    if (!project_ || !is_same_file(project_->browser.path(), path)) {
        if (project_) show_page(workspaces_);
        project_ = std::make_unique<OpenProject>(files_, path);
        pages_->addWidget(&project_->page);
        sidebar_->show_project(printable(path.filename().native()), project_->list);
        connect(&commands_, &FileCommands::saved, &project_->browser, &ProjectBrowser::load);
        connect(&project_->page, &ProjectPage::editor_wanted, this, &MainWindow::open_selected_kernel);
        connect(&project_->page, &ProjectPage::capture_wanted, this, [this, path] { commands_.capture_script(path); });
        connect(&project_->list, &ProjectList::kernel_activated, this, &MainWindow::open_selected_kernel);
        connect(&project_->list, &ProjectList::kernel_clicked, this, [this] {
            if (pages_->currentWidget() != &project_->page) open_selected_kernel();
        });
    }
    project_->browser.load();
    show_page(&project_->page);
}

const ProjectBrowser* MainWindow::project() const {
    return project_ ? &project_->browser : nullptr;
}

void MainWindow::close_project() {
    if (pages_->currentWidget() == &project_->page) bench().document.is_blank() ? show_start_page() : show_workspaces();
    project_.reset();
    sidebar_->close_project();
}

void MainWindow::open_selected_kernel() {
    const auto* file = project_->browser.selected().file;
    if (file == nullptr || file->is_binary) return show_page(&project_->page);
    if (const auto opened = project_->browser.open_in_editor(); !opened) return show_notice(qs(opened.error().message));
    workspaces_->show_workspace(pages_->currentWidget() == workspaces_ ? workspaces_->current() : Workspace::code);
}

/// What has results opens on its chart, and a new kernel from the start page on its listing.
void MainWindow::show_opened_file() {
    if (bench().store.results() && !bench().own_results()) return workspaces_->show_workspace(Workspace::tune);
    workspaces_->show_workspace(pages_->currentWidget() == workspaces_ ? workspaces_->current() : Workspace::code);
}

void MainWindow::show_notice(const QString& message) {
    show_text(*message_, message, colours().error);
    notice_->show();
}

void MainWindow::restore_settings() {
    const QSettings settings;
    restoreGeometry(settings.value("window/geometry").toByteArray());
    workspaces_->arrange(read_layout(settings));
    set_zoom(settings.value("view/zoom").toInt());
    set_theme(theme_names.parse(settings.value("view/theme").toString().toStdString()).value_or(Theme::system));
}

void MainWindow::closeEvent(QCloseEvent* event) {
    if (!commands_.may_quit()) return event->ignore();
    if (keeper_) keeper_->finish();
    QSettings settings;
    settings.setValue("window/geometry", saveGeometry());
    write_layout(settings, workspaces_->arrangement());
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
    notice_->hide();
    show_workspaces();
    panes().source().editor().setFocus();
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
