#pragma once

#include <QObject>
#include <QTextDocument>

#include "engine/experiment/editing.hpp"
#include "engine/source/outline.hpp"
#include "engine/source/text_file.hpp"
#include "engine/sweep/results.hpp"
#include "gui/model/samples.hpp"

namespace spillway::gui {

/// The source being edited and its experiment file.
class Document : public QObject {
    Q_OBJECT
public:
    Document();

    [[nodiscard]] QTextDocument& source_text() { return source_; }
    [[nodiscard]] QTextDocument& experiment_text() { return experiment_; }
    [[nodiscard]] Source source() const;
    [[nodiscard]] Result<Experiment> experiment() const;
    [[nodiscard]] const fs::path& path() const { return path_; }
    [[nodiscard]] const TextFormat& format() const { return format_; }
    /// False for a new file, a sample and the source in a results file: those need a place before they are saved.
    [[nodiscard]] bool has_file() const { return has_file_; }
    /// The sample that it started as.
    [[nodiscard]] const std::optional<Sample>& sample() const { return sample_; }
    [[nodiscard]] bool is_modified() const { return source_.isModified() || experiment_.isModified(); }

    /// Whether another program has written the source's file since it was read or saved here.
    [[nodiscard]] bool changed_on_disk() const;

    void start_new();
    /// A sample is opened as a copy, which has no file.
    [[nodiscard]] Result<> open(const fs::path& path);
    void open(const Results& results);
    /// Saves the experiment file too, beside it.
    [[nodiscard]] Result<> save_as(const fs::path& path);
    void switch_to_utf8() { format_ = {.line_end = format_.line_end}; }

    /// Applies all the edits or none, and writes the experiment file if the source has a file.
    [[nodiscard]] Result<> edit_experiment(const std::vector<Edit>& edits);
    /// Takes what another program wrote to the experiment file, unless there are unsaved edits of it here.
    void reload_experiment();

signals:
    void opened();
    void source_edited();
    void experiment_edited();
    /// Its path, its format, or whether it is modified.
    void state_changed();
    /// Asks the editor to put its cursor there.
    void line_wanted(int line);

private:
    void reset(const fs::path& path, bool has_file, const TextFile& source, const TextFile& experiment,
               std::optional<Sample> sample = {});
    [[nodiscard]] Result<> save_experiment();

    QTextDocument source_;
    QTextDocument experiment_;
    fs::path path_;
    bool has_file_ = false;
    std::optional<Sample> sample_;
    std::string text_on_disk_;
    TextFormat format_;
    TextFormat experiment_format_;
};

/// The text as it is. `toPlainText` would turn no-break spaces into plain ones.
[[nodiscard]] std::string text_of(const QTextDocument& document);
/// Changes the text in one step that can be undone, touching only the part that differs.
void replace_text(QTextDocument& document, const std::string& text);

}  // namespace spillway::gui
