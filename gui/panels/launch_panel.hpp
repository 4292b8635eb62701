#pragma once

#include "gui/panels/field_form.hpp"
#include "gui/session/workbench.hpp"

class QAbstractButton;
class QStackedWidget;
class QTabBar;

namespace spillway::gui {

/// The launch as a form, or the whole experiment file as text.
class LaunchPanel : public QWidget {
public:
    explicit LaunchPanel(Workbench& bench);

    enum Page { form_page, text_page };
    /// Shows the page and puts the focus in it.
    void go_to(Page page);
    void go_to_new_value();
    void keep_guesses() { report(bench_.keep_guesses()); }

private:
    void refresh();
    void add_value();
    void report(const Result<>& outcome);

    Workbench& bench_;
    QTabBar* tabs_;
    QStackedWidget* pages_;
    FieldForm* form_;
    QLineEdit* new_value_;
    QAbstractButton* keep_;
    QLabel* problem_;
    std::string edit_problem_;
};

}  // namespace spillway::gui
