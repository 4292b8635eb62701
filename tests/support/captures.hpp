#pragma once

#include "engine/capture/capture_file.hpp"
#include "engine/capture/capture_json.hpp"
#include "engine/capture/reachable.hpp"
#include "engine/capture/recorder_files.hpp"
#include "tests/support/support.hpp"

namespace spillway::test {

template <class... Values>
std::string raw_bytes(const Values&... values) {
    return (std::string(reinterpret_cast<const char*>(&values), sizeof values) + ...);
}

inline constexpr const char* graph_kernel = R"(
struct Graph { const int* edges; float* values; };
__constant__ float bias;
__global__ void relax(int n, const Graph* graph) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) graph->values[i] += graph->edges[i] + bias;
}
)";

/// A launch of `graph_kernel`, as the recorder would find it in a program's memory.
struct PretendProgram {
    static constexpr std::uint64_t graph = 0x7f0000000000;
    static constexpr std::uint64_t edges = graph + 0x200;
    static constexpr std::uint64_t pool = graph + 0x1000000;  // in which `values` starts 512 bytes in
    static constexpr std::uint64_t unrelated = graph + 0x2000000;
    static constexpr std::uint64_t bias = graph + 0x3000000;

    std::map<std::uint64_t, std::string> contents{{graph, raw_bytes(edges, pool + 512)},
                                                  {edges, std::string(4000, 'e')},
                                                  {pool, std::string(capture_block_bytes + 1024, 'p')},
                                                  {unrelated, std::string(64, 'u')},
                                                  {bias, raw_bytes(0.5F)}};
    Capture capture{.id = 7,
                    .symbol = "_Z5relaxiPK5Graph",
                    .registers = 16,
                    .capability = 90,
                    .config = {.grid = {8}, .block = {128}},
                    .parameters = {raw_bytes(1000), raw_bytes(graph)},
                    .cubin_bytes = 5,
                    .origin = {.program = "./solver", .gpu = "Test GPU", .launch_index = 1, .time_ns = 2'000'000}};

    [[nodiscard]] ProgramMemory memory() const {
        ProgramMemory program{.variables = {{MemoryKind::constant, bias, 4, "bias"}}};
        for (const auto& [address, bytes] : contents)
            if (address != bias) program.allocations.push_back({MemoryKind::device, address, bytes.size()});
        program.read = [this](const CapturedMemory& each, std::uint64_t offset, std::span<char> into) {
            return contents.at(each.address).copy(into.data(), into.size(), offset) == into.size();
        };
        return program;
    }

    /// The launch changes the last byte of the pool.
    fs::path record(const fs::path& path) {
        ReachableMemory reachable = must(ReachableMemory::read(capture, memory(), default_capture_limit));
        contents[pool].back() = 'q';
        must(reachable.read_changes(capture, memory()));
        must(write_capture(path, capture, reachable.contents("cubin"), 512));
        return path;
    }
};

/// A script that leaves what the recorder would: `relax` and a shorter kernel, and a capture of the first.
inline fs::path pretend_program(const Scratch& scratch, const CaptureOrigin& origin = {}) {
    PretendProgram program;
    program.capture.origin = origin;
    program.record(scratch / "recorded");
    const std::string symbol = program.capture.symbol;
    const auto spans = [](std::uint64_t start_ns, std::uint64_t ns) {
        return std::vector<TimeSpan>{{start_ns, start_ns + ns, ns}};
    };
    scratch.write("log",
                  capture_json(ProcessLog{{{"tiny", 1, 0, 1, 500'000, 500'000, {}, 8, 0, 90, 0, spans(1, 500'000)},
                                           {symbol, 3, 0, 3, 6'000'000, 2'000'000, program.capture.config, 16, 0, 90, 0,
                                            spans(900'000, 6'000'000)}},
                                          {{symbol, 1, 0, scratch / "attempt", "", {}, origin.time_ns}},
                                          "",
                                          true}));
    const fs::path path = scratch.write("solver", R"sh(#!/bin/sh
here=$(dirname "$0")
cp "$here/log" "$SPILLWAY_CAPTURE_FOLDER/1.log"
cp "$here/recorded" "$here/attempt"
echo "solved $*"
)sh");
    fs::permissions(path, fs::perms::owner_all);
    return path;
}

}  // namespace spillway::test
