#pragma once

#include "engine/sweep/snapshot.hpp"
#include "gui/model/live_build.hpp"

namespace spillway::gui {

/// Runs sweeps, and holds their results and the one selection among their points.
class Sweeper : public QObject {
    Q_OBJECT
public:
    Sweeper(Tools& tools, LiveBuild& live);

    /// `caps` as --caps takes them; `vary` as --vary does, with semicolons between several.
    void start(const std::string& caps, const std::string& vary);
    /// Launches the chosen build once and reads its buffers back.
    void start_snapshot();
    void cancel();
    [[nodiscard]] bool is_running() const { return is_running_; }

    /// Null if there are none.
    [[nodiscard]] const std::shared_ptr<const Results>& results() const { return results_; }
    void set_results(std::shared_ptr<const Results> results);
    /// Why the last sweep or snapshot did not take place.
    [[nodiscard]] const std::string& problem() const { return problem_; }

    [[nodiscard]] std::optional<std::size_t> selection() const { return selection_; }
    void pick(std::size_t point);

signals:
    void changed();
    void selection_changed();
    void sweep_finished();
    void snapshot_taken(const std::shared_ptr<const Snapshot>& snapshot);

private:
    void begin(Lane::Job job);
    void end(const std::string& problem);
    void follow_choices();

    Tools& tools_;
    LiveBuild& live_;
    std::shared_ptr<const Results> results_;
    std::optional<std::size_t> selection_;
    std::string problem_;
    bool is_running_ = false;
    QTimer refresh_;
    Lane lane_;
};

}  // namespace spillway::gui
