#pragma once

#include <QObject>
#include <memory>
#include <optional>
#include <vector>

#include "engine/sweep/profiling.hpp"
#include "gui/session/job_runner.hpp"
#include "gui/session/live_build.hpp"
#include "gui/session/sweeper.hpp"

namespace spillway::gui {

/// Which count the editor's gutter shows.
enum class LineFigure { instructions, executions, lanes, conflicts, sectors };

/// Keeps the findings on the shown build up to date, and runs what needs more launches than a sweep.
class Profiler : public QObject {
    Q_OBJECT

public:
    Profiler(Tools& tools, LiveBuild& live, Sweeper& sweeper);

    /// The counting launch of the shown build.
    void count();
    /// These two add to the sweep's results.
    void measure_ceilings();
    void read_hardware_counters();

    /// Null unless they are of the shown build.
    [[nodiscard]] const Counts* counts() const;
    [[nodiscard]] const std::vector<Finding>& findings() const { return findings_; }
    /// Whether the findings are those of the shown build, with all that is known of it.
    [[nodiscard]] bool is_current() const { return is_current_; }

    [[nodiscard]] LineFigure figure() const { return figure_; }
    void show_figure(LineFigure figure);

signals:
    void changed();

private:
    using Addition = std::function<Result<>(CompilePool&, Launcher&, Results&, const Gpu&, const std::stop_token&)>;

    void add_to_results(const std::string& doing, const Addition& addition);
    void look_again();

    Tools& tools_;
    LiveBuild& live_;
    Sweeper& sweeper_;
    Inspection counted_;
    std::shared_ptr<const Counts> counts_;
    LineFigure figure_ = LineFigure::instructions;
    std::vector<Finding> findings_;
    std::vector<std::shared_ptr<const void>> grounds_;  // what the findings were made from
    bool is_current_ = false;
    JobRunner runner_;
};

}  // namespace spillway::gui
