#pragma once

#include <QTimer>

#include "engine/compile/flags.hpp"
#include "engine/job/inspection.hpp"
#include "gui/session/document.hpp"
#include "gui/session/open_headers.hpp"
#include "gui/session/tools.hpp"

namespace spillway::gui {

/// What the tool bar chooses.
struct Choices {
    std::string kernel;  // empty for the experiment file's, or else the first
    Arch arch;
    Configuration configuration;
    bool ignores_variants = false;  // otherwise a configuration with no variant gets the first
    int gpu = 0;
    bool operator==(const Choices&) const = default;
};

/// Keeps a build of the document up to date. Nothing here ever launches a kernel.
class LiveBuild : public QObject {
    Q_OBJECT
public:
    LiveBuild(Document& document, OpenHeaders& headers, Tools& tools);

    [[nodiscard]] const Choices& choices() const { return choices_; }
    void choose(Choices choices);
    void choose_configuration(const Configuration& configuration);
    /// For a new one: takes the other's GPU, and its architecture if the user chose that.
    void start_like(const LiveBuild& other);
    void use_gpu_of(const LiveBuild& other);
    /// Shows a sweep's point in place of the document's build, until something is edited or chosen.
    void show_point(const Results& results, const Point& point);

    /// Goes back from a point to the document, with only its variant and cap.
    void show_document();

    /// The document's text, with that of its headers that are not saved.
    [[nodiscard]] Source source() const;
    /// The cap that the document's flags set.
    [[nodiscard]] Cap built_cap() const { return spillway::built_cap(built_); }
    /// The document with the chosen kernel and architecture, before any configuration.
    [[nodiscard]] Result<Job> job() const;
    [[nodiscard]] Result<Job> configured_job() const;
    [[nodiscard]] Result<Gpu> gpu() const;
    [[nodiscard]] std::vector<std::string> variants() const;

    /// The newest compile, whether or not it succeeded.
    [[nodiscard]] const Inspection& latest() const { return latest_; }
    /// The newest that had a kernel. It stays while the source is broken.
    [[nodiscard]] const Inspection& shown() const { return shown_; }
    /// The resources of the build of the same kernel that was shown before it; empty if none was.
    [[nodiscard]] const Inspection& previous() const { return previous_; }
    [[nodiscard]] const std::vector<Diagnostic>& diagnostics() const { return diagnostics_; }
    [[nodiscard]] const Configuration& shown_configuration() const { return shown_configuration_; }
    /// The document's launch, never an old point's.
    [[nodiscard]] const std::vector<Field>& fields() const { return fields_; }

    [[nodiscard]] bool is_compiling() const { return is_compiling_; }
    /// Whether the lines of `shown` are those of the editor.
    [[nodiscard]] bool matches_editor() const { return matches_editor_; }
    /// Why `shown` is not a build of what is in the editor; empty if it is, or is about to be.
    [[nodiscard]] std::string why_stale() const;

signals:
    void changed();
    void choices_changed();

private:
    void forget();
    void compile_soon();
    void compile();
    void start(const Result<Job>& job, const Inspection& known);
    void accept(const Inspection& inspection, const Configuration& configuration);
    void leave_point();
    void settle_variant();
    void follow_flags();
    void follow_arch();
    void give_up(const Error& error);
    void follow_gpu();
    void watch_headers();
    [[nodiscard]] Result<Job> chosen_job() const;
    /// The document's, in the configuration's variant.
    [[nodiscard]] Result<Job> own_job(const Configuration& configuration) const;

    Document& document_;
    OpenHeaders& open_headers_;
    CompileOptions built_;    // whose flags give the cap and the architecture until the user chooses
    std::string ptx_header_;  // the .target directive, if the source is PTX
    Tools& tools_;
    Choices choices_;
    bool arch_was_chosen_ = false;
    bool needs_nvcc_ = false;
    bool shows_point_ = false;
    HeaderHashes point_headers_;  // that the shown point was built with
    Configuration shown_configuration_;
    std::vector<Field> fields_;
    Inspection latest_;
    Inspection shown_;
    Inspection previous_;
    std::vector<Diagnostic> diagnostics_;
    bool is_compiling_ = false;
    bool matches_editor_ = false;
    bool has_failed_ = false;
    bool can_reuse_ = false;  // `shown_` was made with the present headers and toolkit
    QTimer pause_;
    std::set<fs::path> headers_;
    FileWatch watch_;
    JobRunner runner_;
};

}  // namespace spillway::gui
