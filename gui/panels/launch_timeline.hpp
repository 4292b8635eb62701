#pragma once

#include <QWidget>

#include "engine/capture/kernel_use.hpp"

namespace spillway::gui {

/// When a program's longest kernels ran: a named row for each, from the first launch to the last.
class LaunchTimeline : public QWidget {
public:
    LaunchTimeline();

    /// With the longest first.
    void show_kernels(const std::vector<KernelUse>& kernels);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    struct Lane {
        QString name;
        std::vector<TimeSpan> spans;
    };

    [[nodiscard]] int lane_height() const;

    std::vector<Lane> lanes_;
    std::uint64_t start_ns_ = 0;
    std::uint64_t end_ns_ = 0;
};

}  // namespace spillway::gui
