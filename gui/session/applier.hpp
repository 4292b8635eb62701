#pragma once

#include <QObject>
#include <memory>
#include <optional>

#include "engine/sweep/recommendation.hpp"
#include "gui/session/document.hpp"
#include "gui/session/sweeper.hpp"

namespace spillway::gui {

/// Turns a sweep's verdict into a change that can be kept.
class Applier : public QObject {
    Q_OBJECT

public:
    Applier(Document& document, OpenHeaders& headers, LiveBuild& live, FileJobs& jobs, const ResultsStore& store,
            const Sweeper& sweeper);

    /// None if there is nothing to keep, or the source or its launch is no longer the one that was swept.
    [[nodiscard]] const Recommendation* recommendation() const;
    /// "Apply __maxnreg__(112)"; empty if there is nothing to write.
    [[nodiscard]] std::string action() const;
    /// Writes the measured edit into the source or its header, as one step that can be undone, and the block into the
    /// experiment.
    [[nodiscard]] Result<> apply();

signals:
    void changed();
    /// After a sweep, once its edit has been measured.
    void settled();

private:
    void follow_results();
    void measure();

    Document& document_;
    OpenHeaders& headers_;
    LiveBuild& live_;
    FileJobs& jobs_;
    const ResultsStore& store_;
    std::shared_ptr<const Results> results_;
    std::optional<Recommendation> recommendation_;
};

}  // namespace spillway::gui
