#pragma once

#include <QObject>
#include <string>
#include <vector>

#include "gui/model/lane.hpp"
#include "gui/model/live_build.hpp"

namespace spillway::gui {

/// Keeps a build of each of the document's variants, while somebody is looking.
class VariantBuilds : public QObject {
    Q_OBJECT

public:
    struct Entry {
        std::string name;
        std::optional<Result<Inspection>> build;  // none until it has compiled
    };

    VariantBuilds(Tools& tools, LiveBuild& live);

    void set_wanted(bool is_wanted);
    /// With the tool bar's cap.
    [[nodiscard]] const std::vector<Entry>& entries() const { return entries_; }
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
    std::vector<Entry> entries_;
    Lane lane_;
};

}  // namespace spillway::gui
