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
    error,
    expand,
    export_file,
    home,
    measure,
    note,
    open,
    paste,
    pin,
    profile,
    project,
    run,
    search,
    sidebar,
    stop,
    tune,
    view,
    warning
};

/// It is drawn in the colour of the text, or of an error or a warning, at whatever size and in whatever theme it is
/// shown.
[[nodiscard]] QIcon icon(Icon which);

}  // namespace spillway::gui
