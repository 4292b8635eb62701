#include "gui/window/application.hpp"

#include <QApplication>
#include <QIcon>

#include <malloc.h>

#include "gui/common/flat_style.hpp"
#include "gui/common/theme.hpp"
#include "gui/window/main_window.hpp"

// Q_INIT_RESOURCE must be used outside any namespace.
static void load_resources() {
    Q_INIT_RESOURCE(spillway);
}

namespace spillway::gui {

Application::Application(Screen screen) {
    // Otherwise glibc would learn from a disassembly of many megabytes to keep such blocks once they are freed.
    mallopt(M_MMAP_THRESHOLD, 256 * 1024);
    // Qt would hand large fills to other threads and wait for them, behind the compilers.
    qputenv("QT_NO_GUI_THREADPOOL", "1");
    if (screen == Screen::none) qputenv("QT_QPA_PLATFORM", "offscreen");
    // A bare server has no fonts, and Qt would draw boxes.
    const fs::path fonts = program_folder().parent_path() / "share/spillway/fonts/fonts.conf";
    if (is_file(fonts) && !environment_variable("FONTCONFIG_FILE")) qputenv("FONTCONFIG_FILE", fonts.c_str());

    if (!environment_variable("LANG") && !environment_variable("LC_ALL")) qputenv("LC_ALL", "C.UTF-8");  // or Qt warns

    // QSettings would take a relative one, which the specification has ignored.
    if (qgetenv("XDG_CONFIG_HOME").indexOf('/') != 0) qunsetenv("XDG_CONFIG_HOME");

    // The portal gives the desktop's own file dialog, and says whether the desktop is dark.
    static int argc = 0;
    argc = screen == Screen::display && environment_variable("DBUS_SESSION_BUS_ADDRESS") &&
                   !environment_variable("QT_QPA_PLATFORMTHEME")
               ? 3
               : 1;
    static char name[] = "spillway";
    static char option[] = "-platformtheme";
    static char theme[] = "xdgdesktopportal";
    static char* argv[] = {name, option, theme, nullptr};
    load_resources();
    QApplication::setOrganizationName("spillway");
    QApplication::setApplicationName("spillway");
    QApplication::setDesktopFileName("spillway");  // by which a Wayland compositor finds the icon
    application_ = std::make_unique<QApplication>(argc, argv);
    std::setlocale(LC_NUMERIC, "C");  // Qt has just set the user's
    apply_style();
    QApplication::setWindowIcon(QIcon(":/icons/spillway.svg"));
    apply_theme(Theme::system);
}

Application::~Application() = default;

Result<int> run_window(const std::vector<fs::path>& files, const fs::path& toolkit) {
    for (const fs::path& file : files)
        if (!is_file(file) && !is_folder(file))
            return bad_input("'" + file.string() + "' is neither a file nor a subcommand. See 'spillway --help'.");
    if (!environment_variable("DISPLAY") && !environment_variable("WAYLAND_DISPLAY") &&
        !environment_variable("QT_QPA_PLATFORM"))
        return fail(ErrorKind::missing,
                    "The window needs a display, and neither DISPLAY nor WAYLAND_DISPLAY is set. The subcommands need "
                    "none: see 'spillway --help'.");
    const Application application(Application::Screen::display);
    MainWindow window({.toolkit = toolkit});
    window.show();
    window.begin(files);
    return QApplication::exec();
}

}  // namespace spillway::gui
