#pragma once

#include "engine/job/job.hpp"

namespace spillway {

/// As `compile_job`, but an automatic choice goes to nvcc if that sees a kernel which NVRTC does not.
[[nodiscard]] Result<Build> compile_whole_file(CompilePool& pool, const Job& job, const std::stop_token& stop);

}  // namespace spillway
