#pragma once

#include "engine/job/capturing.hpp"
#include "gui/session/open_files.hpp"

namespace spillway::gui {

/// What to run.
struct ProgramChoice {
    std::string command;  // as typed; with `is_own_main`, only the arguments
    std::string folder;
    bool is_own_main = false;  // the current file, built as a program
};

/// Lists a program's kernels, captures one of them, and opens its source ready to sweep.
class Capturer : public QObject {
    Q_OBJECT

public:
    explicit Capturer(OpenFiles& files);

    void list(const ProgramChoice& program);
    /// Runs the listed program again, for one of its `kernels`.
    void capture(std::size_t kernel);
    /// Finishes a capture whose source was not found.
    void use_source(const fs::path& file);
    void cancel();

    /// Whether the program is running or waiting for the GPU.
    [[nodiscard]] bool is_busy() const { return jobs_.is_busy(); }
    [[nodiscard]] std::string status() const { return jobs_.status(); }
    [[nodiscard]] const std::vector<KernelUse>& kernels() const { return kernels_; }
    [[nodiscard]] const std::string& problem() const { return problem_; }
    /// The end of the program's output.
    [[nodiscard]] const std::string& printed() const { return report_.printed; }
    /// The captured kernel, while its source is wanted; else empty.
    [[nodiscard]] std::string kernel_without_source() const;

signals:
    void changed();
    void opened(const QString& message);

private:
    [[nodiscard]] std::string program_name() const;
    void run(const std::optional<std::string>& symbol);
    void finish(const Result<CaptureReport>& report, const std::optional<KernelSource>& source);
    [[nodiscard]] Result<> open(const KernelSource& source);
    void show_outcome(const Result<>& outcome);

    OpenFiles& files_;
    ProgramChoice program_;
    std::optional<Job> own_main_;
    std::vector<KernelUse> kernels_;
    CaptureReport report_;
    std::string problem_;
    GpuJobs jobs_;
};

}  // namespace spillway::gui
