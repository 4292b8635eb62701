#pragma once

#include <QDialog>

#include "engine/job/snapshot.hpp"

namespace spillway::gui {

/// Shows the buffers before and after one launch, and saves them as .npy files.
class BuffersDialog : public QDialog {
public:
    BuffersDialog(std::shared_ptr<const Snapshot> snapshot, QWidget* parent);
};

}  // namespace spillway::gui
