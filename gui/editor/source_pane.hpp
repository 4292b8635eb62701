#pragma once

#include "gui/editor/code_editor.hpp"
#include "gui/editor/find_bar.hpp"
#include "gui/session/workbench.hpp"

class QListWidget;

namespace spillway::gui {

class RemedyBar;

/// The editor of the source or of one of its headers, with the find bar and the compiler's messages under it.
class SourcePane : public QWidget {
public:
    SourcePane(Workbench& bench, Document& document);

    [[nodiscard]] Document& document() const { return document_; }
    /// The header's path; empty for the source.
    [[nodiscard]] const std::string& file() const { return file_; }
    [[nodiscard]] CodeEditor& editor() const { return *editor_; }
    [[nodiscard]] FindBar& find_bar() const { return *find_bar_; }
    void go_to_next_problem();
    /// That of the cursor's line.
    [[nodiscard]] Result<> go_to_include();
    /// Deletes prose, and mends curly quotes and the like, in one step.
    void repair();

private:
    void refresh();
    void show_marks();
    void list_problems();
    void go_to_problem(int row);
    [[nodiscard]] bool is_here(const Diagnostic& diagnostic) const;
    /// The diagnostic as it applies to the editor: in the source, one in a header is put at the `#include`.
    [[nodiscard]] Diagnostic placed(Diagnostic diagnostic) const;

    Workbench& bench_;
    Document& document_;
    std::string file_;
    CodeEditor* editor_;
    FindBar* find_bar_;
    QListWidget* problems_;
    RemedyBar* remedies_;
    LineMarks marks_;
    std::vector<std::shared_ptr<const void>> marked_;  // what they were asked for
    JobRunner marker_{this};                           // a long listing takes too long for the GUI thread
    std::vector<Diagnostic> listed_;
    std::shared_ptr<const Build> listed_for_;
};

}  // namespace spillway::gui
