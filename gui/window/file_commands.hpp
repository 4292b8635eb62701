#pragma once

#include <QObject>

#include "engine/report/review.hpp"
#include "gui/charts/chart_data.hpp"
#include "gui/charts/sweep_chart.hpp"
#include "gui/session/capturer.hpp"

namespace spillway::gui {

/// Opening, saving and exporting, with the questions that they ask. Unless a file is named, it is the current one.
class FileCommands : public QObject {
    Q_OBJECT
public:
    FileCommands(OpenFiles& files, QWidget& window);

    /// Offers to save each file that is modified. False if the user would rather stay.
    [[nodiscard]] bool may_quit();
    void close(Workbench& closing);

    void close_header(Workbench& owner, Document& header);
    void start_new();
    /// A new file with the clipboard's text.
    void paste_as_new();
    void ask_and_open();
    void ask_and_open_folder();
    void capture();
    void capture_script(const fs::path& script);
    void show_stored_captures();
    [[nodiscard]] Capturer& capturer() { return capturer_; }
    /// False if one did not open. The reasons are shown together, after any `problems` from before.
    bool open(const std::vector<fs::path>& paths, std::vector<std::string> problems = {});
    bool save();
    bool save_as();
    void save_all();

    void export_chart(const Axes& axes);
    void copy_chart(const Axes& axes);
    void export_table();
    void export_results();
    void export_t4();
    void export_report();
    void export_optimization_report();
    void copy_markdown();

    void import_options();
    void choose_toolkit();

    [[nodiscard]] static QStringList recent_files();

signals:
    void failed(const QString& message);
    void done(const QString& message);
    /// The current file is what the user asked for.
    void file_shown();
    void saved();
    void project_wanted(const std::filesystem::path& path);

private:
    using Writer = std::function<void(const Results&, const std::vector<Review>&)>;

    /// Gathers the findings on the results in the background, and then writes.
    void write_reviewed(const Writer& write);
    [[nodiscard]] Workbench& bench() const { return files_.current(); }
    [[nodiscard]] bool may_discard(Workbench& modified);
    bool report(const Result<>& outcome, const QString& success);
    bool save(Document& document);
    bool save_to(Document& document, const fs::path& path);
    /// Empty if the user cancels. A name without an ending gets that of the chosen filter.
    [[nodiscard]] fs::path ask_where(const QString& title, const fs::path& name, const QStringList& filters);
    /// The same, but never a file that the source or its launch is made from.
    [[nodiscard]] fs::path ask_where_to_export(const QString& title, const fs::path& name, const QStringList& filters);
    /// During a sweep, the results that Cancel would leave.
    [[nodiscard]] Results settled_results() const;
    [[nodiscard]] fs::path export_name(const char* ending) const;
    [[nodiscard]] QString folder() const;

    OpenFiles& files_;
    QWidget& window_;
    Capturer capturer_{files_};
};

}  // namespace spillway::gui
