#pragma once

#include <QAbstractButton>

#include "gui/common/widgets.hpp"
#include "gui/session/workbench.hpp"

namespace spillway::gui {

/// A button for something that needs the GPU. It says so where there is none.
[[nodiscard]] inline QAbstractButton* launch_button(Workbench& bench, GpuJobKind kind, const QString& text,
                                                    const QString& about, const std::function<void()>& clicked) {
    QAbstractButton* made = button(text, &bench.jobs, clicked);
    keep_fresh(
        *made,
        [made, kind, about, &bench] {
            made->setEnabled(bench.live.gpu().has_value() && !bench.jobs.has(kind));
            made->setToolTip(bench.live.gpu() ? about : "This needs a GPU. Choose a remote one on the tool bar.");
        })
        .after(&bench.jobs, &GpuJobs::changed)
        .after(&bench.tools, &Tools::gpus_found);
    return made;
}

}  // namespace spillway::gui
