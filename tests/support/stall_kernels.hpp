#pragma once

#include "engine/profile/nsight.hpp"
#include "engine/worker/launcher.hpp"
#include "tests/support/support.hpp"

namespace spillway::test {

/// The SGEMM under a cap of 80, and variants of tests/profile/stalls.cu.
inline constexpr std::array stall_kernels{"sgemm", "chase", "conflicts", "divergence", "barriers", "division"};

inline Job stall_job(const std::string& name, const Gpu& gpu) {
    Job job = name == "sgemm"
                  ? must(with_configuration(job_of_file(sgemm_path()), {80}))
                  : must(with_configuration(job_of_file(test_file("profile/stalls.cu")), {.variant = name}));
    job.options.arch = {gpu.capability};
    return job;
}

/// Has `ncu --set full` write NAME.ncu-rep on the job's one launch.
inline void write_full_nsight_report(const NsightJob& job, const fs::path& name,
                                     const std::vector<std::string>& options = {}) {
    std::vector<std::string> command{job.ncu, "--log-file",           "/dev/null", "--set", "full", "--clock-control",
                                     "none",  "--profile-from-start", "off",       "-f",    "-o",   name};
    command.insert(command.end(), options.begin(), options.end());
    command.insert(command.end(), job.worker_command.begin(), job.worker_command.end());
    Launcher launcher(command);
    launcher.prepare(job.preparation);
    must(launcher.watch({job.launches.at(0), 60}));
    launcher.quit();
}

}  // namespace spillway::test
