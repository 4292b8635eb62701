#include "gui/panels/launch_timeline.hpp"

#include <QPainter>

#include "engine/base/text.hpp"
#include "engine/source/kernel_name.hpp"
#include "gui/common/qt_text.hpp"
#include "gui/common/theme.hpp"

namespace spillway::gui {

LaunchTimeline::LaunchTimeline() {
    setObjectName("timeline");
    setAccessibleName("Timeline of the launches");
    setToolTip(
        "When each kernel ran, without the time that recording took. A pale bar stands for several launches with idle "
        "time between them.");
}

int LaunchTimeline::lane_height() const {
    return fontMetrics().height() + space::tight;
}

void LaunchTimeline::show_kernels(const std::vector<KernelUse>& kernels) {
    constexpr std::size_t most_named = 5;
    lanes_.clear();
    start_ns_ = std::numeric_limits<std::uint64_t>::max();
    end_ns_ = 0;
    for (const KernelUse& kernel : kernels) {
        if (lanes_.size() <= most_named)
            lanes_.push_back({lanes_.size() < most_named
                                  ? qs(unqualified_name(without_parameters(readable_signature(kernel.symbol))))
                                  : "others"});
        for (const TimeSpan& span : kernel.spans) {
            lanes_.back().spans.push_back(span);
            start_ns_ = std::min(start_ns_, span.start_ns);
            end_ns_ = std::max(end_ns_, span.end_ns);
        }
    }
    setVisible(end_ns_ > start_ns_);
    setFixedHeight(static_cast<int>(lanes_.size() + 1) * lane_height());
    update();
}

void LaunchTimeline::paintEvent(QPaintEvent*) {
    QPainter painter(this);
    const Colours look = colours();
    const double left = width() / 3.0;
    const double scale = (width() - left - space::small) / static_cast<double>(end_ns_ - start_ns_);
    double top = 0;
    for (const auto& [name, spans] : lanes_) {
        painter.setPen(look.text);
        painter.drawText(QRectF(0, top, left, lane_height()), Qt::AlignVCenter,
                         fontMetrics().elidedText(name, Qt::ElideRight, static_cast<int>(left) - space::small));
        painter.fillRect(QRectF(left, top + (lane_height() / 2.0), width() - left - space::small, 1), look.grid);
        for (const auto& [start_ns, end_ns, busy_ns] : spans) {
            const auto length_ns = static_cast<double>(std::max<std::uint64_t>(end_ns - start_ns, 1));
            painter.fillRect(
                QRectF(left + (static_cast<double>(start_ns - start_ns_) * scale), top + space::small,
                       std::max(length_ns * scale, 1.0), lane_height() - (2 * space::small)),
                with_alpha(look.accent,
                           90 + static_cast<int>(165 * std::min(1.0, static_cast<double>(busy_ns) / length_ns))));
        }
        top += lane_height();
    }
    painter.setPen(look.faint_text);
    const QRectF axis(left, top, width() - left - space::small, lane_height());
    painter.drawText(axis, Qt::AlignLeft, "0");
    painter.drawText(axis, Qt::AlignRight, qs(format_number(static_cast<double>(end_ns_ - start_ns_) / 1e6) + " ms"));
}

}  // namespace spillway::gui
