#pragma once

#include "engine/listing/listing.hpp"

namespace spillway {

/// The pipeline that executes an instruction, as Nsight Compute names them.
enum class Pipe { fma, alu, fp16, fp64, tensor, xu, lsu, tex, uniform, control, other };
inline constexpr auto pipe_names = make_names<Pipe>({{Pipe::fma, "FMA"},
                                                     {Pipe::alu, "ALU"},
                                                     {Pipe::fp16, "FP16"},
                                                     {Pipe::fp64, "FP64"},
                                                     {Pipe::tensor, "tensor"},
                                                     {Pipe::xu, "XU"},
                                                     {Pipe::lsu, "LSU"},
                                                     {Pipe::tex, "TEX"},
                                                     {Pipe::uniform, "uniform"},
                                                     {Pipe::control, "control"},
                                                     {Pipe::other, "other"}});

[[nodiscard]] Pipe pipe_of(std::string_view instruction);

/// One loop of the SASS, with those inside it counted once.
struct LoopSummary {
    std::size_t head = 0;  // the row of its label
    std::size_t last = 0;
    int depth = 1;
    Location location;  // of the branch that repeats it
    int instructions = 0;
    std::map<Pipe, int> by_pipe;
    int spill_loads = 0;
    int spill_stores = 0;
    /// The stall cycles of one warp on the shortest way round, if nothing else holds it up. None without control bits.
    std::optional<int> least_issue_cycles;
};

[[nodiscard]] std::vector<LoopSummary> summarize_loops(const Listing& sass);

/// "64 FMA, 8 LSU, 2 ALU".
[[nodiscard]] std::string describe_pipes(const LoopSummary& loop);
/// "Loop at line 21: 74 instructions (...), no spills, at least 80 issue cycles."
[[nodiscard]] std::string describe(const LoopSummary& loop);

/// The least that an instruction keeps its warp from issuing the next.
[[nodiscard]] inline int issue_cycles_of(const Control& control) {
    return std::max<int>(control.stall_cycles, 1);
}

}  // namespace spillway
