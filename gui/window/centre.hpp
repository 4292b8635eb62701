#pragma once

#include <QWidget>

#include "gui/window/file_commands.hpp"

class QLabel;
class QSplitter;
class QStackedWidget;

namespace spillway::gui {

/// The middle of the window: a failed command's message, the files' tabs, and the places for their editors, listings
/// and resource usage.
class Centre : public QWidget {
public:
    Centre(OpenFiles& files, FileCommands& commands);

    [[nodiscard]] QStackedWidget& sources() const { return *sources_; }
    [[nodiscard]] QStackedWidget& listings() const { return *listings_; }
    [[nodiscard]] QStackedWidget& counts() const { return *counts_; }

    void dismiss_notice();
    void reset_widths();
    /// Two listings side by side borrow from the editor what it can spare. `character` is the width of one.
    void lend_width(int character);
    void return_width();
    /// Moves the edge between the editor and the listing.
    void widen_editor(int pixels);
    [[nodiscard]] QByteArray save_widths();
    void restore_widths(const QByteArray& state);

private:
    QStackedWidget* sources_;
    QStackedWidget* listings_;
    QStackedWidget* counts_;
    QSplitter* splitter_;
    QLabel* message_;
    QWidget* notice_;
    QList<int> usual_widths_;
};

}  // namespace spillway::gui
