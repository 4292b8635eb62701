#pragma once

#include <memory>
#include <vector>

#include "engine/system/files.hpp"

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

/// Opens the window on the files of the last one and on `files`, or else on the first sample, and runs until it closes.
[[nodiscard]] Result<int> run_window(const std::vector<fs::path>& files, const fs::path& toolkit);

}  // namespace spillway::gui
