#pragma once

#include <QObject>
#include <deque>

#include "engine/sweep/kernel_profile.hpp"
#include "gui/session/comparer.hpp"

namespace spillway::gui {

/// Which figure the editor's gutter shows.
enum class LineFigure { time, instructions, executions, lanes, conflicts, sectors };

/// Keeps the findings on the shown build up to date, and runs what needs more launches than a sweep.
class Profiler : public QObject {
    Q_OBJECT

public:
    Profiler(LiveBuild& live, FileJobs& jobs, ResultsStore& store, Comparer& comparer);

    /// Samples and counts the shown build, and samples the pinned one if that has not been.
    void profile();
    /// These three add to the results as they are when the job's turn comes.
    void profile_points();
    void measure_ceilings();
    void read_hardware_counters();

    /// From its own launches, or else from its point of the sweep. Null if there is neither.
    [[nodiscard]] const std::shared_ptr<const KernelProfile>& shown_profile() const { return shown_; }
    [[nodiscard]] const std::shared_ptr<const KernelProfile>& pinned_profile() const { return pinned_; }
    /// Of the shown build; null if they are not known.
    [[nodiscard]] const Counts* counts() const;
    [[nodiscard]] std::shared_ptr<const TimeProfile> time() const;
    /// The GPU that a sample's recorded profile was taken on, if that is what is shown.
    [[nodiscard]] std::string recorded_on() const;

    [[nodiscard]] const std::vector<Finding>& findings() const { return findings_; }
    /// Whether the findings are those of the shown build, with all that is known of it.
    [[nodiscard]] bool is_current() const { return is_current_; }
    [[nodiscard]] LineFigure figure() const { return figure_; }
    void show_figure(LineFigure figure);

signals:
    void changed();

private:
    using Addition = std::function<Result<>(CompilePool&, Results&, const Gpu&, const GpuTurn&)>;

    struct Profiled {
        Inspection build;
        std::shared_ptr<const KernelProfile> profile;
    };

    void add_to_results(GpuJobKind kind, const Addition& addition);
    [[nodiscard]] std::shared_ptr<const KernelProfile> own_profile_of(const Inspection& build) const;
    /// `known` is kept if it is the same.
    [[nodiscard]] std::shared_ptr<const KernelProfile> profile_of(
        const Inspection& build, const Configuration& configuration,
        const std::shared_ptr<const KernelProfile>& known) const;
    void look_again();

    LiveBuild& live_;
    FileJobs& jobs_;
    ResultsStore& store_;
    Comparer& comparer_;
    std::deque<Profiled> profiled_;  // the newest first
    std::shared_ptr<const KernelProfile> shown_;
    std::shared_ptr<const KernelProfile> pinned_;
    LineFigure figure_ = LineFigure::time;
    std::vector<Finding> findings_;
    std::vector<std::shared_ptr<const void>> grounds_;  // what the findings were made from
    bool is_current_ = false;
    JobRunner runner_;
};

}  // namespace spillway::gui
