#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "tests/support/support.hpp"

/// Measures Spillway beside its peers, for the table in docs/measuring.md.
namespace spillway::test {

/// One line of the table.
struct Row {
    std::string work;
    std::string figure;
    std::string peer;
    std::string ratio;
    std::string mark;
    bool is_reached = false;
};

void print(const Row& row);
void skip(std::string_view work, std::string_view reason);

/// Two times, of which Spillway's must be `wanted` times shorter.
[[nodiscard]] Row faster_row(std::string work, double ms, std::string_view peer, double peer_ms, double wanted);

/// Two times, of which Spillway's may be 1.15 times as long, and `allowance_ms` more.
[[nodiscard]] Row overhead_row(std::string work, double ms, std::string_view peer, double peer_ms, double allowance_ms);

[[nodiscard]] double milliseconds_of(const std::function<void()>& work);
[[nodiscard]] double median_of(const std::vector<double>& samples);

/// The output of a program that must succeed.
std::string output_of(const std::vector<std::string>& command);

/// `spillway sweep` on a sample, as a process of its own.
Results sweep_with_caches_in(const Scratch& scratch, const std::string& sample, const std::vector<std::string>& options,
                             double& milliseconds);
/// The same with empty caches.
Results sweep_cold(const std::string& sample, const std::vector<std::string>& options, double& milliseconds);

/// Two threads of one core do not count as two, where there is a choice.
void keep_to_two_cores();

/// NVRTC in this process, already loaded, with no option that it does not need. Gives the cubin.
std::string compile_bare(const std::string& text, Cap cap = std::nullopt);

/// These measure the memory of the process, so they must come first.
void bench_many_edits();
void bench_long_file(int lines);

void bench_arriving_points();
void bench_many_points();
void bench_profile(const Gpu& gpu);
void bench_large_space();

/// Replays the strategy on a space that was measured whole, and prints one line of JSON.
void bench_recorded_search(const fs::path& path, std::size_t at_once, std::size_t seeds);

/// These two take other people's code: a large binary, and a folder or a compile_commands.json.
void bench_library(const fs::path& library);
void bench_project(const fs::path& project);

/// These give up all cores but two.
void bench_screen();
void bench_compiles();
void bench_headers();

void bench_beside_kernel_tuner(const Gpu& gpu);
void bench_search_beside_kernel_tuner(const Gpu& gpu);
void bench_beside_nsight(const Gpu& gpu);
void bench_winners(const Gpu& gpu);
void bench_ties(const Gpu& gpu);

}  // namespace spillway::test
