#pragma once

#include <QObject>
#include <string>
#include <vector>

#include "engine/report/sweep_tables.hpp"
#include "gui/session/job_runner.hpp"
#include "gui/session/live_build.hpp"

namespace spillway::gui {

/// Keeps a build of each of the document's variants, while somebody is looking.
class VariantBuilds : public QObject {
    Q_OBJECT

public:
    VariantBuilds(Tools& tools, LiveBuild& live);

    void set_wanted(bool is_wanted);
    /// With the tool bar's cap.
    [[nodiscard]] const std::vector<VariantBuild>& entries() const { return entries_; }
    [[nodiscard]] Cap cap() const { return cap_; }

signals:
    void changed();

private:
    void refresh();

    Tools& tools_;
    LiveBuild& live_;
    bool is_wanted_ = false;
    std::optional<Job> compiled_;
    Cap cap_;
    std::vector<VariantBuild> entries_;
    JobRunner runner_;
};

}  // namespace spillway::gui
