#include "gui/window/queue_status.hpp"

#include "engine/base/text.hpp"
#include "gui/common/qt_text.hpp"
#include "gui/common/theme.hpp"
#include "gui/common/widgets.hpp"

namespace spillway::gui {
namespace {

std::string queue_text(const QueuedJob& running, const std::vector<QueuedJob>& waiting) {
    std::string text = "Running: " + describe(running);
    if (!waiting.empty()) text += "  \u00B7  Waiting: " + describe(waiting.front());
    if (waiting.size() > 1) text += fmt(" and {} more", waiting.size() - 1);
    return text;
}

}  // namespace

QueueStatus::QueueStatus(GpuQueue& queue)
    : queue_(queue), text_(new QLabel), menu_(new QMenu("Cancel one GP&U job", this)) {
    text_->setObjectName("gpu queue");
    text_->setTextFormat(Qt::PlainText);
    menu_->setObjectName("gpu jobs");
    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins(0, 0, space::medium, 0);
    layout->addWidget(text_);
    QAbstractButton* cancel = menu_button("Cancel a job", menu_);
    cancel->setMaximumHeight(fontMetrics().height() + space::tight);  // so that the status bar keeps its height
    layout->addWidget(cancel);
    connect(&queue, &GpuQueue::changed, this, &QueueStatus::refresh);
    refresh();
}

void QueueStatus::refresh() {
    const auto running = queue_.running();
    const auto waiting = queue_.waiting();
    setVisible(running.has_value());
    menu_->menuAction()->setEnabled(running.has_value());
    for (QAction* action : menu_->actions()) {
        menu_->removeAction(action);
        action->deleteLater();  // it may be the one that has just been triggered
    }
    if (!running) return;
    text_->setText(fontMetrics().elidedText(qs(queue_text(*running, waiting)), Qt::ElideMiddle, window()->width() / 2));
    const auto add_entry = [this](const std::string& state, const QueuedJob& job) {
        menu_->addAction(printable(state + describe(job)).replace("&", "&&"), this,
                         [this, id = job.id] { queue_.cancel(id); });
    };
    add_entry("Running: ", *running);
    for (const QueuedJob& job : waiting) add_entry("Waiting: ", job);
}

}  // namespace spillway::gui
