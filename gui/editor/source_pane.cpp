#include "gui/editor/source_pane.hpp"

#include <QListWidget>
#include <QTextBlock>
#include <algorithm>

#include "engine/base/text.hpp"
#include "engine/source/forum_post.hpp"
#include "engine/source/repairs.hpp"
#include "gui/common/icons.hpp"
#include "gui/common/qt_text.hpp"
#include "gui/common/widgets.hpp"
#include "gui/editor/disk_bar.hpp"
#include "gui/editor/remedy_bar.hpp"

namespace spillway::gui {
SourcePane::SourcePane(Workbench& bench, Document& document)
    : bench_(bench),
      document_(document),
      file_(&document == &bench.document ? "" : document.path().string()),
      editor_(new CodeEditor(document.source_text(), Language::cuda)),
      find_bar_(new FindBar(*editor_)),
      problems_(new QListWidget),
      remedies_(new RemedyBar(bench, document)) {
    editor_->setObjectName("source");
    editor_->setAccessibleName("CUDA source");
    editor_->setPlaceholderText("Type a CUDA kernel, paste a forum post, or drop a file here.");
    problems_->setObjectName("problems");
    problems_->setAccessibleName("Compiler messages");
    problems_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    problems_->setWordWrap(true);
    problems_->setIconSize({fontMetrics().height(), fontMetrics().height()});
    column(this, {new DiskBar(document), editor_, find_bar_, problems_, remedies_})->setStretchFactor(editor_, 1);
    for (const auto chosen : {&QListWidget::itemClicked, &QListWidget::itemActivated})
        connect(problems_, chosen, this, [this](QListWidgetItem* item) { go_to_problem(problems_->row(item)); });
    connect(&document, &Document::opened, this, [this] { editor_->put_cursor(1); });
    connect(&document, &Document::line_wanted, this, [this](int line) {
        if (line > 0) editor_->put_cursor(line);
    });
    connect(&document, &Document::definition_wanted, editor_, &CodeEditor::start_at);
    connect(&document, &Document::about_to_reload, editor_, &CodeEditor::remember_place);
    connect(&document, &Document::reloaded, editor_, &CodeEditor::return_to_place);
    connect(editor_, &CodeEditor::cursorPositionChanged, this,
            [this] { document_.note_line(editor_->current_line()); });
    connect(editor_, &CodeEditor::line_followed, this, [this] { std::ignore = go_to_include(); });
    connect(&bench.live, &LiveBuild::changed, this, &SourcePane::refresh);
    connect(&bench.profiler, &Profiler::changed, this, &SourcePane::show_marks);
    list_problems();
    refresh();
}

Result<> SourcePane::go_to_include() {
    return bench_.go_to_include(document_, editor_->textCursor().block().text().toStdString());
}

void SourcePane::repair() {
    replace_text(*editor_->document(), repaired(only_code(document_.text())));
}

void SourcePane::show_marks() {
    const Inspection& shown = bench_.live.shown();
    if (const decltype(marked_) wanted{shown.ptx, shown.sass, shown.pressure};
        std::exchange(marked_, wanted) != wanted) {
        if (shown.ptx == nullptr || !shown.sass) marks_ = {};
        marker_.start([this, shown, file = file_](const std::stop_token&, const JobRunner::Post& post) {
            post([this, made = marks_of(shown, file)] {
                marks_ = made;
                show_marks();
            });
        });
    }
    if (!bench_.live.matches_editor()) return editor_->set_marks({});
    LineMarks marks = marks_;
    if (const auto& profile = bench_.profiler.shown_profile())
        marks.counts = marks_of(*profile, bench_.profiler.figure(), file_);
    editor_->set_marks(std::move(marks));
}

void SourcePane::refresh() {
    if (const auto& build = bench_.live.latest().build; build && file_.empty())
        editor_->set_language(build->compiler == Compiler::ptxas ? Language::ptx : Language::cuda);
    const LiveBuild& live = bench_.live;
    show_marks();
    if (listed_ == live.diagnostics() && listed_for_ == live.latest().build) return;
    listed_ = live.diagnostics();
    listed_for_ = live.latest().build;
    list_problems();
}

bool SourcePane::is_here(const Diagnostic& diagnostic) const {
    return diagnostic.file == document_.path() || (!file_.empty() && is_same_file(diagnostic.file, file_));
}

Diagnostic SourcePane::placed(Diagnostic diagnostic) const {
    const Inspection& latest = bench_.live.latest();
    if (is_here(diagnostic) || (file_.empty() && diagnostic.file == latest.job.source.path)) return diagnostic;
    const auto header = std::ranges::find_if(latest.headers, [&](const Header& each) {
        return file_.empty() && each.path.filename() == fs::path(diagnostic.file).filename() &&
               is_same_file(each.path, diagnostic.file);
    });
    diagnostic.line = header == latest.headers.end() ? std::nullopt : std::optional(header->line);
    diagnostic.column.reset();
    return diagnostic;
}

void SourcePane::list_problems() {
    constexpr std::array icons{Icon::note, Icon::warning, Icon::error};
    std::vector<Diagnostic> in_editor;
    problems_->clear();
    int height = 2 * problems_->frameWidth();
    for (const Diagnostic& diagnostic : listed_) {
        in_editor.push_back(placed(diagnostic));
        const std::string place =
            !diagnostic.line
                ? ""
                : fmt("{}{}: ", is_here(diagnostic) ? "Line " : fs::path(diagnostic.file).filename().string() + ":",
                      *diagnostic.line);
        const QString text = shortened(qs(place + diagnostic.message));
        auto* item = new QListWidgetItem(icon(icons[static_cast<std::size_t>(diagnostic.severity)]), text, problems_);
        item->setToolTip(tool_tip(to_string(diagnostic)));
        height += 4 + fontMetrics().boundingRect(0, 0, width() - 50, 1, Qt::TextWordWrap, text).height();
    }
    editor_->set_diagnostics(in_editor);
    problems_->setFixedHeight(std::min(height + 2, 7 * fontMetrics().height()));
    problems_->setVisible(!listed_.empty());
    remedies_->offer_for(listed_, listed_for_ && !listed_for_->succeeded);
}

void SourcePane::go_to_problem(int row) {
    const Diagnostic diagnostic = listed_.at(row);
    if (!diagnostic.line) return;
    if (is_here(diagnostic)) return editor_->go_to(*diagnostic.line, diagnostic.column.value_or(1));
    bench_.go_to(diagnostic.file == bench_.document.path() ? Location{*diagnostic.line}
                                                           : Location{0, diagnostic.file, *diagnostic.line});
}

void SourcePane::go_to_next_problem() {
    if (listed_.empty()) return;
    problems_->setCurrentRow((problems_->currentRow() + 1) % problems_->count());
    go_to_problem(problems_->currentRow());
}

}  // namespace spillway::gui
