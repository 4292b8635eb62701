#pragma once

#include <QWidget>

#include "gui/session/latest_job.hpp"
#include "gui/session/workbench.hpp"

class QAbstractButton;
class QLabel;

namespace spillway::gui {

/// The verdict, the change that it offers, and whatever casts doubt on the results.
class VerdictBar : public QWidget {
public:
    explicit VerdictBar(Workbench& bench);

    void apply();
    void copy_flags();

private:
    void show_summary(const std::shared_ptr<const Results>& results);
    void refresh();

    Workbench& bench_;
    QLabel* summary_;
    QLabel* warning_;
    QLabel* measured_;
    QAbstractButton* apply_;
    QAbstractButton* copy_;
    QWidget* recommendation_;
    QWidget* restore_;
    LatestJob summarizing_{this};
};

}  // namespace spillway::gui
