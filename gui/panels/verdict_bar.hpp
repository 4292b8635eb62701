#pragma once

#include <QWidget>

#include "gui/session/latest_job.hpp"
#include "gui/session/workbench.hpp"

class QAbstractButton;
class QLabel;

namespace spillway::gui {

/// The verdict as one number and one action, with its details folded away, and whatever casts doubt on it.
class VerdictBar : public QWidget {
public:
    explicit VerdictBar(Workbench& bench);

    void apply();
    void copy_flags();

private:
    struct Words {
        std::string headline;
        std::string details;
        std::string doubts;  // are among the details, and are never folded away
    };

    void summarize(const std::shared_ptr<const Results>& results);
    void show_words();
    void refresh();

    Workbench& bench_;
    Words words_;
    QLabel* headline_;
    QLabel* summary_;
    QLabel* warning_;
    QLabel* measured_;
    QAbstractButton* apply_;
    QAbstractButton* copy_;
    QAbstractButton* unfold_;
    QWidget* top_;
    QWidget* restore_;
    LatestJob summarizing_{this};
};

}  // namespace spillway::gui
