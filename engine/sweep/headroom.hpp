#pragma once

#include "engine/capture/program_run.hpp"
#include "engine/instrument/counts.hpp"
#include "engine/job/kernel_source.hpp"
#include "engine/profile/ceilings.hpp"

namespace spillway {

enum class Ceiling { memory, arithmetic, tensor_cores };
inline constexpr auto ceiling_names = make_names<Ceiling>(
    {{Ceiling::memory, "memory"}, {Ceiling::arithmetic, "arithmetic"}, {Ceiling::tensor_cores, "tensor cores"}});

/// How near a launch comes to the GPU's peak rates.
struct Headroom {
    Ceiling ceiling = Ceiling::memory;  // that it is nearest to
    double fraction = 0;                // of that; above 1 for memory if the data is in L2
    double spare_fraction = 0;          // of its time: the most that the same work could save
};

/// The capture must have a time in its program.
[[nodiscard]] Headroom headroom_of(const Counts& counts, const Ceilings& ceilings, const Capture& capture,
                                   const Gpu& gpu);

struct KernelHeadroom {
    std::optional<KernelSource> source;
    Result<Headroom> headroom = cancelled();
};

/// A program's kernels and captures, with an entry of `headrooms` for each recorded kernel, or with none.
struct ProgramSurvey {
    CaptureReport report;
    std::vector<KernelHeadroom> headrooms;
};

/// Looks for each recorded kernel's source.
[[nodiscard]] ProgramSurvey survey_of(CaptureReport report);

/// Compiles each of those sources, and counts the work of its captured launch.
void measure_headrooms(ProgramSurvey& survey, CompilePool& pool, Launcher& launcher, const std::stop_token& stop);

/// The first GPU of the kind that the launch was captured on.
[[nodiscard]] Result<Gpu> gpu_for(const Capture& capture, Launcher& launcher, const std::stop_token& stop);

}  // namespace spillway
