#pragma once

#include <QObject>

#include "engine/results/attempts.hpp"
#include "gui/session/comparer.hpp"
#include "gui/session/document.hpp"
#include "gui/session/sweeper.hpp"

namespace spillway::gui {

/// Keeps each measured state of the document, on disk too once the document has a name.
class AttemptHistory : public QObject {
    Q_OBJECT

public:
    AttemptHistory(Document& document, OpenHeaders& headers, LiveBuild& live, FileJobs& jobs,
                   const ResultsStore& results_store, const Sweeper& sweeper, Comparer& comparer);

    /// The oldest first.
    [[nodiscard]] const std::vector<StoredAttempt>& all() const { return attempts_; }
    /// Why the last could not be stored.
    [[nodiscard]] const std::string& problem() const { return problem_; }

    /// Times the chosen build of the document, and leaves the sweep's results alone.
    void measure();
    /// It is off again once a file is opened or another program changes one, whose text is never launched unasked.
    [[nodiscard]] bool measures_edits() const { return measures_edits_; }
    void set_measures_edits(bool measures);

    /// Shows an attempt's build in place of the document's.
    void show(std::size_t index);
    void pin(std::size_t index);
    /// Puts an attempt's texts back, each as one step that can be undone.
    [[nodiscard]] Result<> go_back_to(std::size_t index);

signals:
    void changed();

private:
    [[nodiscard]] fs::path folder() const;
    void follow_document();
    [[nodiscard]] fs::file_time_type folder_state() const;
    void read_stored();
    void record(const Results& results);
    void store(StoredAttempt& attempt);
    void measure_if_edited();

    Document& document_;
    OpenHeaders& headers_;
    LiveBuild& live_;
    FileJobs& jobs_;
    Comparer& comparer_;
    std::vector<StoredAttempt> attempts_;
    fs::path folder_;                // empty while they are only in memory
    fs::file_time_type read_state_;  // of the folder, when it was last read
    QTimer poll_;
    std::string problem_;
    bool measures_edits_ = false;
    std::optional<Job> measured_;
    JobRunner reader_;
};

}  // namespace spillway::gui
