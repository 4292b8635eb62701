#pragma once

#include "gui/panels/field_row.hpp"
#include "gui/session/workbench.hpp"

class QAbstractButton;
class QFormLayout;
class QStackedWidget;
class QTabBar;

namespace spillway::gui {

/// The experiment file, as a form or as text.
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
    void arrange(const std::vector<Field>& fields);
    void commit(const Field& field, const std::string& text);
    void add_value();
    void report(const Result<>& outcome);

    Workbench& bench_;
    QTabBar* tabs_;
    QStackedWidget* pages_;
    QFormLayout* form_;
    QLineEdit* new_value_;
    QAbstractButton* keep_;
    QLabel* problem_;
    std::string edit_problem_;
    std::vector<Field> shown_;
    std::map<std::string, FieldRow*> rows_;
};

}  // namespace spillway::gui
