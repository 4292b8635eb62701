#pragma once

#include <memory>

#include "engine/base/files.hpp"

class QApplication;

namespace spillway::gui {

/// Starts Qt, with Spillway's style and, in a package, its fonts.
class Application {
public:
    enum class Screen { none, display };
    explicit Application(Screen screen);
    ~Application();

private:
    std::unique_ptr<QApplication> application_;
};

/// Opens the window on `file`, or on the first sample, and runs until it closes.
[[nodiscard]] Result<int> run_window(const fs::path& file, const fs::path& toolkit);

}  // namespace spillway::gui
