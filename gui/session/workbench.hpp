#pragma once

#include "engine/compile/compile_commands.hpp"
#include "engine/job/input.hpp"
#include "gui/session/applier.hpp"
#include "gui/session/attempt_history.hpp"
#include "gui/session/buffer_reader.hpp"
#include "gui/session/comparer.hpp"
#include "gui/session/lesson_link.hpp"
#include "gui/session/matrix_builds.hpp"
#include "gui/session/optimizer.hpp"
#include "gui/session/profiler.hpp"
#include "gui/session/register_focus.hpp"
#include "gui/session/sweeper.hpp"
#include "gui/session/variant_builds.hpp"

namespace spillway::gui {

/// All that the window shows of one file. Widgets read it and call it; it knows nothing of them.
struct Workbench {
    explicit Workbench(Tools& shared);

    /// Opens a CUDA file, the source of an experiment file, or a results file.
    [[nodiscard]] Result<> open(const fs::path& path);

    /// Whether the source, the experiment or a header has unsaved changes.
    [[nodiscard]] bool is_modified() const;
    /// Puts the editor's cursor there, and opens the header if it is in one.
    void go_to(const Location& location);
    /// Opens the file that a line of `from` includes.
    [[nodiscard]] Result<> go_to_include(const Document& from, std::string_view line);
    /// Writes the folder in which an `#include` finds this header into the experiment file.
    [[nodiscard]] Result<> add_include_folder(fs::path folder, const fs::path& header);
    /// Chooses a kernel, and goes to its definition once it has compiled.
    void pick_kernel(const std::string& name);

    /// Pins one of the sweep's points, to compare the selected one with.
    void compare_with(std::size_t point);
    /// Sets up the builds and the results that a lesson's link names. It launches nothing.
    [[nodiscard]] Result<> follow(const LessonLink& link);
    /// Changes a field where it is decided: in the chosen variant, if that sets it.
    [[nodiscard]] Result<> edit_field(Edit edit);
    /// Writes an attribute into the shown kernel's definition, in place of any that limits its registers.
    [[nodiscard]] Result<> set_attribute(const std::string& attribute);
    /// Writes every guess into the experiment file.
    [[nodiscard]] Result<> keep_guesses();
    /// Writes the options that a project gives the source into the experiment file.
    [[nodiscard]] Result<ProjectOptions> import_options(const fs::path& compile_commands);
    /// Has the experiment launch as the capture in `file` does, and compile as `compile_commands` says if that is
    /// given.
    [[nodiscard]] Result<> use_capture(const fs::path& file, const Capture& capture, const fs::path& compile_commands);

    /// The [compile] keys, and those of the launch once the kernel's parameters are known.
    [[nodiscard]] std::vector<Field> fields() const;

    /// "the source has", if the results no longer describe the document; empty if they do.
    [[nodiscard]] std::string changed_since(const Results& results) const;

    /// The results, unless they came with a sample or from a file.
    [[nodiscard]] std::shared_ptr<const Results> own_results() const;

    Tools& tools;
    Document document;
    OpenHeaders headers;
    LiveBuild live{document, headers, tools};
    FileJobs jobs{tools, document, live};
    ResultsStore store{live};
    Sweeper sweeper{tools, live, jobs, store};
    BufferReader buffers{live, jobs};
    Comparer comparer{tools, live, jobs, store};
    Profiler profiler{live, jobs, store, comparer};
    Applier applier{document, headers, live, jobs, store, sweeper};
    Optimizer optimizer{document, headers, live, jobs};
    AttemptHistory attempts{document, headers, live, jobs, store, sweeper, comparer};
    RegisterFocus focus{live};
    VariantBuilds variants{tools, live};
    MatrixBuilds matrix{tools, live, comparer};

private:
    void follow_kernel();

    bool wants_definition_ = false;
    bool is_newly_opened_ = false;
    std::string kernels_header_;  // that was last opened for the shown kernel
    std::weak_ptr<const Results> opened_results_;
};

}  // namespace spillway::gui
