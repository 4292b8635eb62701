#pragma once

#include "engine/job/capturing.hpp"
#include "engine/sweep/headroom.hpp"
#include "gui/session/open_files.hpp"

namespace spillway::gui {

/// What to run.
struct ProgramChoice {
    std::string command;  // as typed; with `is_own_main`, only the arguments
    std::string folder;
    bool is_own_main = false;  // the current file, built as a program
    std::string stop_after;    // as typed; empty to let it end by itself
};

/// Records a program's longest kernels in one run, and opens a kernel's source ready to sweep.
class Capturer : public QObject {
    Q_OBJECT

public:
    explicit Capturer(OpenFiles& files);

    void record(const ProgramChoice& program);
    /// Takes an index of the survey's kernels. For one that was not recorded, it runs the program again.
    void open_kernel(std::size_t kernel);
    /// Opens the kernel whose source was not found.
    void use_source(const fs::path& file);
    void cancel();

    /// Whether the program is running or waiting for the GPU.
    [[nodiscard]] bool is_busy() const { return jobs_.has(GpuJobKind::program_run) || jobs_.has(GpuJobKind::capture); }
    [[nodiscard]] std::string status() const { return jobs_.status(); }
    [[nodiscard]] std::string program_name() const;
    [[nodiscard]] const ProgramSurvey& survey() const { return survey_; }
    [[nodiscard]] const std::string& problem() const { return problem_; }
    /// The kernel that was asked for, while its source is wanted; else empty.
    [[nodiscard]] std::string kernel_without_source() const;

signals:
    void changed();
    /// The program has run, and has launched kernels.
    void recorded();
    void opened(const QString& message);

private:
    void run(const std::optional<std::string>& symbol);
    void take_run(Result<ProgramSurvey> survey);
    void take_kernel(Result<ProgramSurvey> survey);
    void count_work();
    void open_recorded(std::size_t index);
    void show_outcome(const Result<>& outcome);

    OpenFiles& files_;
    ProgramChoice program_;
    std::optional<Job> own_main_;
    ProgramSurvey survey_;
    std::optional<std::size_t> without_source_;  // of the recorded kernels
    std::string problem_;
    GpuJobs jobs_;
};

}  // namespace spillway::gui
