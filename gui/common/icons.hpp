#pragma once

#include <QIcon>

namespace spillway::gui {

enum class Icon {
    apply,
    arguments,
    back,
    capture,
    code,
    collapse,
    copy,
    expand,
    export_file,
    home,
    measure,
    open,
    paste,
    pin,
    profile,
    project,
    run,
    search,
    stop,
    tune,
    view
};

/// It is drawn in the colour of the text, at whatever size and in whatever theme it is shown.
[[nodiscard]] QIcon icon(Icon which);

}  // namespace spillway::gui
