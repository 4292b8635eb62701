#pragma once

#include "gui/model/sweeper.hpp"

namespace spillway::gui {

/// All that the window shows. Widgets read it and call it; it knows nothing of them.
struct Workbench {
    explicit Workbench(Setup setup);

    /// Opens a CUDA file, the source of an experiment file, or a results file.
    [[nodiscard]] Result<> open(const fs::path& path);

    /// Writes every guess into the experiment file.
    [[nodiscard]] Result<> keep_guesses();
    /// Writes the options that a project gives the source into the experiment file. Gives the flags left out.
    [[nodiscard]] Result<std::vector<std::string>> import_options(const fs::path& compile_commands);
    /// The [compile] keys, and those of the launch once the kernel's parameters are known.
    [[nodiscard]] std::vector<Field> fields() const;

    /// "the source has", if the results no longer describe the document; empty if they do.
    [[nodiscard]] std::string changed_since(const Results& results) const;

    Document document;
    Tools tools;
    LiveBuild live{document, tools};
    Sweeper sweeper{tools, live};
};

}  // namespace spillway::gui
