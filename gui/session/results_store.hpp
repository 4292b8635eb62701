#pragma once

#include <QObject>
#include <QTimer>
#include <memory>
#include <optional>

#include "engine/results/results_change.hpp"
#include "gui/session/live_build.hpp"

namespace spillway::gui {

/// Holds the results that are shown for one file, and the one selection among their points.
class ResultsStore : public QObject {
    Q_OBJECT

public:
    explicit ResultsStore(LiveBuild& live);

    /// Null if there are none. They never change while a copy of the pointer is held.
    [[nodiscard]] const std::shared_ptr<const Results>& results() const { return results_; }
    /// With those of another document or file, which the user did not sweep here.
    void replace(std::shared_ptr<const Results> results);
    /// With the same results, which have more in them.
    void amend(std::shared_ptr<const Results> results);

    /// A sweep calls these three in order.
    void begin_sweep();
    void take_change(const ResultsChange& change);
    void end_sweep();
    [[nodiscard]] bool is_sweeping() const { return is_sweeping_; }

    /// The sweep before the last edit, while sweeps repeat; else null.
    [[nodiscard]] const std::shared_ptr<const Results>& ghost() const { return ghost_; }
    /// Makes the results the ghost, if they are from a complete sweep of the user's own.
    void keep_as_ghost();
    void clear_ghost();

    /// Keeps the results for `restore_times`, if they have times.
    void keep_times();
    /// Whether a sweep with no GPU has taken the place of results with times.
    [[nodiscard]] bool can_restore_times() const;
    void restore_times();

    [[nodiscard]] std::optional<std::size_t> selection() const { return selection_; }
    void pick(std::size_t point);

signals:
    void changed();
    void replaced();
    void selection_changed();

private:
    void show_changes();
    void apply_changes();
    void follow_choices();

    LiveBuild& live_;
    std::shared_ptr<const Results> results_;
    std::shared_ptr<Results> growing_;  // the same, while a sweep adds to them
    std::vector<ResultsChange> pending_;
    int refreshes_put_off_ = 0;
    bool is_sweeping_ = false;
    std::optional<std::size_t> selection_;
    std::shared_ptr<const Results> ghost_;
    std::shared_ptr<const Results> last_timed_;
    QTimer refresh_;
};

}  // namespace spillway::gui
