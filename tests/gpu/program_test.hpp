#pragma once

#include "engine/experiment/captured_launch.hpp"
#include "engine/job/capturing.hpp"
#include "tests/gpu/gpu_test.hpp"

namespace spillway::test {

/// Builds files of tests/programs with nvcc, and captures the program.
class ProgramTest : public GpuTest {
protected:
    void build(const std::vector<std::string>& files) {
        source_ = test_file("programs/" + files.front());
        const Toolchain& tools = pool().toolchain();
        Command build{{tools.nvcc, fmt("-arch=sm_{}", gpu().capability), "-o", scratch_ / "program", "-lcuda"}};
        if (!tools.host_compiler.empty()) build.arguments.push_back("-ccbin=" + tools.host_compiler.string());
        for (const std::string& file : files) build.arguments.push_back(test_file("programs/" + file));
        if (const Finished built = must(run(build, Seconds(120))); built.status != 0)
            throw std::runtime_error(built.output);
    }

    [[nodiscard]] CaptureRequest request_for(const std::string& argument,
                                             const Selection& selection = {.takes_longest = true}) const {
        return {.command = {scratch_ / "program", argument},
                .selection = selection,
                .output = file_,
                .cupti = pool().toolchain().cupti};
    }

    static CaptureReport record(const CaptureRequest& request) {
        CaptureReport report = must(capture_program(request, Streams::collected));
        if (report.first_capture() == nullptr) throw std::runtime_error(report.problem + report.printed);
        return report;
    }

    /// Of the kernel with the most time.
    Capture capture(const std::vector<std::string>& files, const std::string& argument = "") {
        build(files);
        return record(request_for(argument)).first_capture()->capture;
    }

    /// Sweeps the first of the files, with one edit.
    Results edited(const std::string& from = "\n", const std::string& to = "\n", const std::string& experiment = "") {
        Job job = job_of_file(source_);
        EXPECT_THAT(job.source.text, HasSubstr(from));
        job.source.text = replace_all(job.source.text, from, to);
        return sweep(must(
            make_job(job.source, must(with_capture(must(parse_experiment(experiment, {})), file_)), job.options, "")));
    }

    Scratch scratch_;
    fs::path file_ = scratch_ / "launch.capture";
    fs::path source_;
};

}  // namespace spillway::test
