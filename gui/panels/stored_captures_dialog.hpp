#pragma once

#include <QDialog>

#include "engine/capture/stored_captures.hpp"

class QLabel;
class QPushButton;

namespace spillway::gui {

class PlainTable;

/// Lists the captures that Spillway has stored for the user, and deletes them.
class StoredCapturesDialog : public QDialog {
public:
    StoredCapturesDialog(fs::path folder, QWidget* parent);

private:
    void delete_after_asking(const std::vector<StoredCapture>& captures);
    void refresh();

    fs::path folder_;
    std::vector<StoredCapture> stored_;
    QLabel* total_;
    PlainTable* table_;
    QLabel* problem_;
    QPushButton* delete_one_ = nullptr;
    QPushButton* delete_all_ = nullptr;
};

}  // namespace spillway::gui
