#pragma once

#include <QObject>

#include "gui/session/comparer.hpp"

namespace spillway::gui {

/// Keeps a build of the shown kernel for each common architecture and installed toolkit, while somebody is looking.
class MatrixBuilds : public QObject {
    Q_OBJECT

public:
    struct Place {
        std::size_t arch = 0;
        std::size_t toolkit = 0;
        auto operator<=>(const Place&) const = default;
    };

    MatrixBuilds(Tools& tools, LiveBuild& live, Comparer& comparer);

    void set_wanted(bool is_wanted);

    [[nodiscard]] const std::vector<Arch>& archs() const { return archs_; }
    [[nodiscard]] const std::vector<std::shared_ptr<CompilePool>>& toolkits() const { return pools_; }
    /// Null while it compiles.
    [[nodiscard]] const Result<Inspection>* build_at(const Place& place) const;

    /// Has the comparer show these two, also after an edit, until the user unpins or pins another build.
    void compare(const Place& first, const Place& second);

signals:
    void changed();

private:
    void refresh();
    void find_axes();
    void hand_over_pair();

    Tools& tools_;
    LiveBuild& live_;
    Comparer& comparer_;
    bool is_wanted_ = false;
    std::shared_ptr<const Build> followed_;  // the live build that the cells were started for
    const Kernel* kernel_ = nullptr;
    std::vector<Arch> archs_;
    std::vector<std::shared_ptr<CompilePool>> pools_;
    std::map<Place, Result<Inspection>> builds_;
    std::optional<std::pair<Place, Place>> pair_;
    JobRunner runner_;
};

}  // namespace spillway::gui
