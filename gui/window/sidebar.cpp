#include "gui/window/sidebar.hpp"

#include <QBoxLayout>
#include <QListWidget>
#include <QToolButton>

#include "engine/report/attempts_table.hpp"
#include "gui/common/qt_text.hpp"
#include "gui/common/theme.hpp"
#include "gui/common/widgets.hpp"
#include "gui/panels/plain_table.hpp"
#include "gui/panels/program_list.hpp"

namespace spillway::gui {
namespace {

constexpr int most_rows_in_view = 6;

}  // namespace

SidebarSection::SidebarSection(const QString& title, QWidget* body)
    : heading_(new QToolButton), top_(row({heading_, nullptr})), body_(body) {
    QFont bold = font();
    bold.setBold(true);
    heading_->setFont(bold);
    heading_->setAutoRaise(true);
    heading_->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    top_->layout()->setContentsMargins(0, 0, space::small, 0);
    column(this, {top_, body_})->setStretchFactor(body_, 1);
    connect(heading_, &QToolButton::clicked, this, [this] { set_folded(!body_->isHidden()); });
    set_title(title);
    set_folded(false);
}

void SidebarSection::set_title(const QString& title) {
    heading_->setText(shortened(title, 18).replace("&", "&&"));
}

void SidebarSection::set_folded(bool is_folded) {
    body_->setVisible(!is_folded);
    heading_->setIcon(icon(is_folded ? Icon::expand : Icon::collapse));
    setMaximumHeight(is_folded ? top_->sizeHint().height() : QWIDGETSIZE_MAX);
}

void SidebarSection::add_button(const QString& text, const std::function<void()>& clicked) {
    auto* made = static_cast<QToolButton*>(button(text, this, clicked));
    made->setAutoRaise(true);
    top_->layout()->addWidget(made);
}

Sidebar::Sidebar(OpenFiles& files, Capturer& capturer, QWidget& lessons)
    : files_(files),
      capturer_(capturer),
      project_body_(new QWidget),
      file_list_(new QListWidget),
      attempt_table_(new PlainTable("attempts in the sidebar")),
      lesson_(new SidebarSection("Lesson", &lessons)),
      project_(new SidebarSection("Project", project_body_)),
      program_(new SidebarSection("Program", new ProgramList(capturer))),
      file_section_(new SidebarSection("Files", file_list_)),
      attempts_(new SidebarSection("Attempts", attempt_table_)) {
    setObjectName("sidebar");
    file_list_->setObjectName("files in the sidebar");
    file_list_->setAccessibleName("Open files, and the headers of the current one");
    file_list_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    file_list_->setTextElideMode(Qt::ElideMiddle);
    column(project_body_, {});
    project_->add_button("Overview", [this] { emit project_page_wanted(); });
    project_->add_button("Close", [this] { emit project_closed(); });
    QVBoxLayout* layout = column(this, {lesson_, project_, program_, file_section_, attempts_});
    for (SidebarSection* tall : {lesson_, project_, program_}) layout->setStretchFactor(tall, 100);
    layout->addStretch(1);

    for (const auto chosen : {&QListWidget::clicked, &QListWidget::activated})
        connect(file_list_, chosen, this, [this](const QModelIndex& index) { open_listed(index.row()); });
    connect(attempt_table_, &PlainTable::picked, this, [this](std::size_t row) {
        if (const std::size_t count = files_.current().attempts.all().size(); row < count)
            emit attempt_picked(count - 1 - row);
    });
    Refresher& refresher = keep_fresh(*this, [this] {
                               list_files();
                               list_attempts();
                           }).after(&files, &OpenFiles::changed);
    const auto follow = [this, &refresher](Workbench* bench) {
        refresher.after(&bench->live, &LiveBuild::changed).after(&bench->attempts, &AttemptHistory::changed);
        connect(&bench->document, &Document::opened, this, &Sidebar::show_sections);
    };
    follow(&files.current());
    connect(&files, &OpenFiles::added, this, follow);
    connect(&files, &OpenFiles::current_changed, this, &Sidebar::show_sections);
    connect(&capturer, &Capturer::recorded, this, &Sidebar::show_sections);
    show_sections();
}

void Sidebar::show_project(const QString& name, QWidget& list) {
    project_->set_title(name);
    project_->set_folded(false);
    project_body_->layout()->addWidget(&list);
    has_project_ = true;
    show_sections();
}

void Sidebar::close_project() {
    has_project_ = false;
    show_sections();
}

void Sidebar::show_lesson() {
    lesson_->set_folded(false);
}

void Sidebar::set_for_editor(bool is_for_editor) {
    is_for_editor_ = is_for_editor;
    show_sections();
}

bool Sidebar::is_needed() const {
    return !lesson_->isHidden() || !project_->isHidden() || !program_->isHidden();
}

void Sidebar::show_sections() {
    lesson_->setVisible(is_for_editor_ && files_.current().document.sample());
    project_->setVisible(has_project_);
    program_->setVisible(!capturer_.survey().report.kernels.empty());
    if (!program_->isHidden()) program_->set_title(printable(capturer_.program_name()));
    emit contents_changed();
}

void Sidebar::list_files() {
    const Workbench& current = files_.current();
    std::vector<ListedFile> wanted;
    for (int index = 0; index < files_.count(); ++index) {
        wanted.push_back({index});
        if (&files_.at(index) != &current) continue;
        for (const Header& header : current.live.latest().headers) wanted.push_back({index, header.path});
    }
    if (std::exchange(listed_, wanted) != wanted) {
        file_list_->clear();
        file_list_->addItems(QStringList(std::ssize(wanted), QString()));
    }
    const Document* front = current.headers.front();
    for (int row = 0; const auto& [file, header] : listed_) {
        QListWidgetItem* item = file_list_->item(row++);
        item->setText(header.empty() ? " " + printable(files_.title_of(files_.at(file)))
                                     : "     " + printable(header.filename().native()));
        item->setToolTip(tool_tip((header.empty() ? files_.at(file).document.origin() : header).native()));
        if (&files_.at(file) == &current &&
            (front != nullptr ? header.filename() == front->path().filename() && is_same_file(header, front->path())
                              : header.empty()))
            file_list_->setCurrentItem(item);
    }
    file_list_->setFixedHeight((std::min(file_list_->count(), most_rows_in_view) * file_list_->sizeHintForRow(0)) +
                               space::small);
}

void Sidebar::list_attempts() {
    constexpr std::size_t brief_columns = 3;
    const auto& all = files_.current().attempts.all();
    attempts_->setVisible(!all.empty());
    const auto state = std::pair(all.size(), all.empty() ? nullptr : all.back().results.get());
    if (std::exchange(listed_attempts_, state) == state) return;
    Table table = attempts_table(all);
    table.columns.resize(brief_columns);
    for (TableRow& row : table.rows) row.cells.resize(brief_columns);
    attempt_table_->show_data(std::move(table));
    attempt_table_->setFixedHeight((std::min(static_cast<int>(all.size()), most_rows_in_view) + 1) *
                                       (fontMetrics().height() + space::small) +
                                   space::medium);
}

void Sidebar::open_listed(int row) {
    const ListedFile listed = listed_.at(row);
    if (listed.file >= files_.count()) return;
    Workbench& bench = files_.at(listed.file);
    bench.headers.bring_forward(listed.header.empty() ? nullptr : bench.headers.open(listed.header).value_or(nullptr));
    files_.show(bench);
    emit file_picked();
}

}  // namespace spillway::gui
