#pragma once

#include <QObject>
#include <memory>
#include <optional>
#include <string>

#include "engine/sweep/comparison.hpp"
#include "gui/session/file_jobs.hpp"
#include "gui/session/job_runner.hpp"
#include "gui/session/live_build.hpp"
#include "gui/session/results_store.hpp"

namespace spillway::gui {

enum class Code { sass, ptx };

/// Two listings, aligned.
struct Alignment {
    std::shared_ptr<const Listing> before;
    std::shared_ptr<const Listing> after;
    std::vector<DiffRow> rows;
    std::vector<MixEntry> mix;
    std::map<Location, std::string> source_lines;  // of `after`, and where it has none, of `before`
};

/// Holds the pinned build, and keeps the shown build compared with it.
class Comparer : public QObject {
    Q_OBJECT

public:
    Comparer(Tools& tools, LiveBuild& live, FileJobs& jobs, const ResultsStore& store);

    /// Pins the build that is shown.
    void pin();
    /// Pins another build of the document.
    void pin(const Configuration& configuration);
    /// Pins a point of these results, whose source may be another than the document's.
    void pin(const Results& results, const Point& point);
    /// Compares the first with the second, and not with the shown build. Each pool is that of its build's toolkit.
    void pin_pair(const std::array<Inspection, 2>& builds, const std::array<std::shared_ptr<CompilePool>, 2>& pools);
    [[nodiscard]] bool has_own_second() const { return second_.has_value(); }
    [[nodiscard]] std::string second_label() const;
    /// The time of a build that is shown and is not the sweep's.
    void note_shown_time(const Results& results, const Point& point);
    void unpin();
    /// The pinned build goes with the user from file to file, so that two files can be compared.
    void take_pinned_build_of(const Comparer& other);
    void compare(Code code);
    /// Launches both builds.
    void time_both();

    [[nodiscard]] bool is_pinned() const { return is_pinned_; }
    /// Has no kernel until it has compiled.
    [[nodiscard]] const Inspection& pinned() const { return pinned_; }
    [[nodiscard]] const Configuration& pinned_configuration() const { return configuration_; }
    [[nodiscard]] std::string pinned_label() const;
    [[nodiscard]] Code code() const { return code_; }
    /// Null until both listings are there.
    [[nodiscard]] const std::shared_ptr<const Alignment>& alignment() const { return alignment_; }
    /// Of the resources that differ, and of the time.
    [[nodiscard]] std::vector<Change> changes() const;
    [[nodiscard]] const std::string& problem() const { return problem_; }

signals:
    void changed();
    void point_pinned();

private:
    /// A time, and where it was taken: only two from one place are compared.
    struct Timed {
        Job job;
        Times times;
        std::string place;
        bool is_recorded = false;
    };

    void start(const Configuration& configuration, const Result<Job>& job, const Inspection& known);
    void align();
    [[nodiscard]] const Inspection& second() const { return second_ ? *second_ : live_.shown(); }
    [[nodiscard]] std::optional<Timed> swept_time(const Inspection& inspection,
                                                  const Configuration& configuration) const;

    Tools& tools_;
    LiveBuild& live_;
    FileJobs& jobs_;
    const ResultsStore& store_;
    bool is_pinned_ = false;
    Configuration configuration_;
    Inspection pinned_;
    std::optional<Inspection> second_;
    Code code_ = Code::sass;
    std::optional<Timed> pinned_time_;
    std::optional<Timed> other_time_;  // from `time_both`
    std::pair<std::shared_ptr<const Listing>, std::shared_ptr<const Listing>> aligned_;
    std::shared_ptr<const Alignment> alignment_;
    std::string problem_;
    JobRunner compile_runner_;
    JobRunner align_runner_;
};

}  // namespace spillway::gui
