#pragma once

#include <QWidget>

#include "gui/session/document.hpp"

class QLabel;

namespace spillway::gui {

/// Says what another program has done to the document's files, where that takes more than a reload.
class DiskBar : public QWidget {
public:
    explicit DiskBar(Document& document);

private:
    void refresh();

    Document& document_;
    QLabel* message_;
    QWidget* choices_;
};

}  // namespace spillway::gui
