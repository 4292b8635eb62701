#pragma once

#include <QWidget>

#include "gui/session/workbench.hpp"

class QAbstractButton;
class QLabel;

namespace spillway::gui {

/// Buttons that mend a failed compile: for a pasted post, damaged text, undefined names and a missing header.
class RemedyBar : public QWidget {
public:
    RemedyBar(Workbench& bench, Document& document);

    void offer_for(const std::vector<Diagnostic>& diagnostics, bool has_failed);

private:
    void add_stubs();
    void ask_for_folder();

    Workbench& bench_;
    Document& document_;
    QAbstractButton* keep_code_;
    QAbstractButton* repair_;
    QAbstractButton* add_stubs_;
    QAbstractButton* find_header_;
    QLabel* problem_;
    std::vector<std::string> undefined_;
    std::string missing_header_;
    std::string stubbed_text_;  // as the last stubs left it, until that has compiled
};

}  // namespace spillway::gui
