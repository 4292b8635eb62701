#pragma once

#include <QObject>

#include "engine/experiment/editing.hpp"
#include "engine/results/results.hpp"
#include "engine/source/outline.hpp"
#include "engine/syntax/source_edit.hpp"
#include "gui/session/file_watch.hpp"
#include "gui/session/samples.hpp"
#include "gui/session/stored_text.hpp"

namespace spillway::gui {

/// What a modified document holds that its files do not.
struct Unsaved {
    Draft source;
    Draft experiment;
};

/// A source being edited and its experiment file. It follows what other programs do to the two files.
class Document : public QObject {
    Q_OBJECT
public:
    Document();

    [[nodiscard]] QTextDocument& source_text() { return source_.text(); }
    [[nodiscard]] QTextDocument& experiment_text() { return experiment_.text(); }
    /// What is compiled. For a Python script, that is the CUDA in its strings.
    [[nodiscard]] Source source() const;
    /// What is in the editor, and is saved.
    [[nodiscard]] const std::string& text() const { return source_.utf8(); }
    /// These two change what is compiled, in one step that can be undone.
    [[nodiscard]] Result<> set_source(const std::string& compiled);
    [[nodiscard]] Result<> edit_source(const std::vector<SourceEdit>& edits);
    [[nodiscard]] Result<Experiment> experiment() const;
    [[nodiscard]] const fs::path& path() const { return path_; }
    /// The compilation database that was found for the file when it was opened; empty if none was.
    [[nodiscard]] const fs::path& found_database() const { return found_database_; }
    /// The file that opens this document: its source, a sample's or a results file. Empty if there is none.
    [[nodiscard]] const fs::path& origin() const { return origin_; }
    [[nodiscard]] std::string name() const { return (origin_.empty() ? path_ : origin_).filename(); }
    [[nodiscard]] const TextFormat& format() const { return source_.format(); }
    /// False for a new file, a sample and the source in a results file: those need a place before they are saved.
    [[nodiscard]] bool has_file() const { return has_file_; }
    /// The sample that it started as.
    [[nodiscard]] const std::optional<Sample>& sample() const { return sample_; }
    /// Whether it is a whole program: a Python script, or a source with a main function.
    [[nodiscard]] bool can_run() const;
    [[nodiscard]] bool is_modified() const;
    /// Whether it is a new file in which nothing was ever typed.
    [[nodiscard]] bool is_blank() const;

    /// The editor's line, which a restart goes back to.
    [[nodiscard]] int line() const { return line_; }
    void note_line(int line) { line_ = line; }

    void start_new(const std::string& name = "untitled.cu");
    /// A sample is opened as a copy, which has no file.
    [[nodiscard]] Result<> open(const fs::path& path);
    void open(const Results& results, const fs::path& results_file);
    /// Starts from texts that cannot be read from `path` now.
    void open(const Source& source, const std::string& experiment, bool has_file);
    /// Saves the experiment file too, beside it.
    [[nodiscard]] Result<> save_as(const fs::path& path);
    void switch_to_utf8() { source_.switch_to_utf8(); }

    /// Applies all the edits or none, and writes the experiment file if the source has a file.
    [[nodiscard]] Result<> edit_experiment(const std::vector<Edit>& edits);

    /// Reloads what another program has written, except over edits. The watch on the files calls it too.
    void check_disk();
    /// The names of the files that were changed both here and by another program; empty if none was.
    [[nodiscard]] std::string conflict() const;
    /// These two end a conflict. After either, Undo gives the other text.
    void take_theirs();
    void keep_mine();
    [[nodiscard]] bool is_deleted() const { return is_deleted_; }
    /// Why one of the files, though it is there, can no longer be read.
    [[nodiscard]] const std::string& read_problem() const { return read_problem_; }

    [[nodiscard]] std::optional<Unsaved> unsaved() const;
    void restore(const Unsaved& unsaved);

signals:
    void opened();
    void source_edited();
    void experiment_edited();
    /// Its path, its format, whether it is modified, or how it stands to its files.
    void state_changed();
    /// Before and after another program's text is put in.
    void about_to_reload();
    void reloaded();
    /// Asks the editor to put its cursor there.
    void line_wanted(int line);
    /// Asks it to show that line near its top as well.
    void definition_wanted(int line);

private:
    void reset(const fs::path& path, const fs::path& origin, bool has_file, const TextFile& source,
               const TextFile& experiment, std::optional<Sample> sample = {});
    void watch_files();
    void follow(StoredText& text, const Result<TextFile>& file);

    StoredText source_;
    StoredText experiment_;
    fs::path path_;
    fs::path found_database_;
    fs::path origin_;
    bool has_file_ = false;
    bool is_deleted_ = false;
    std::string read_problem_;
    std::optional<Sample> sample_;
    int line_ = 1;
    FileWatch watch_;
};

}  // namespace spillway::gui
