#pragma once

#include <QObject>
#include <optional>

#include "gui/session/live_build.hpp"

namespace spillway::gui {

/// The SASS instruction and the register that are being looked at.
class RegisterFocus : public QObject {
    Q_OBJECT

public:
    enum class Goal { peak, next_barrier };

    explicit RegisterFocus(const LiveBuild& live);

    /// The picked row, or else the peak's. None until the live registers are known.
    [[nodiscard]] std::optional<std::size_t> row() const;
    /// Why there will be no row for this build; empty if there is one, or one may still come.
    [[nodiscard]] std::string why_no_row() const;
    [[nodiscard]] std::optional<int> picked_register() const { return register_; }

    void pick_row(std::size_t row);
    void pick_register(std::optional<int> number);
    /// Picks a row, and has the listing show it.
    void go_to(std::size_t row);
    /// If a build is on its way, once that is there.
    void go_to(Goal goal);

signals:
    void changed();
    void row_wanted(std::size_t row);
    /// Asks the editor to mark these lines, and the listings to mark their instructions.
    void lines_wanted(const std::vector<spillway::Location>& lines);

private:
    void follow_build();

    const LiveBuild& live_;
    std::shared_ptr<const Listing> sass_;
    std::shared_ptr<const Pressure> pressure_;
    std::string problem_;
    std::optional<std::size_t> row_;
    std::optional<int> register_;
    std::optional<Goal> pending_;
};

}  // namespace spillway::gui
