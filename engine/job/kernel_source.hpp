#pragma once

#include "engine/capture/capture.hpp"
#include "engine/job/job.hpp"

namespace spillway {

/// Where a captured kernel is written.
struct KernelSource {
    fs::path file;              // the one to compile
    fs::path compile_commands;  // empty if no database has it
};

/// Goes by the cubin's line information, by a compile_commands.json near the program, its folder or that file, and by
/// the CUDA files under the program's folder. `database` comes before any other.
[[nodiscard]] std::optional<KernelSource> find_kernel_source(const Capture& capture, const fs::path& database = {});

/// Whether its name is that of one of NVIDIA's libraries or of a framework's, which the user does not edit.
[[nodiscard]] bool is_library_name(std::string_view name);
[[nodiscard]] bool is_library_kernel(const std::string& symbol);

/// The source for a GPU of this compute capability, with the options of its experiment file and its project.
[[nodiscard]] Result<Job> job_for_source(const KernelSource& source, int capability);

/// The source on the capture in `path`, with the options of its experiment file and its project.
[[nodiscard]] Result<Job> job_for_capture(const KernelSource& source, const fs::path& path, const Capture& capture);

}  // namespace spillway
