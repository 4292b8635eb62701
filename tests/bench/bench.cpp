#include "tests/bench/bench.hpp"

#include <algorithm>
#include <cstdio>

#include "engine/base/parallel.hpp"
#include "engine/results/results_file.hpp"
#include "gui/window/application.hpp"

namespace spillway::test {
namespace {

void say(const std::string& line) {
    std::puts(line.c_str());
    std::fflush(stdout);
}

}  // namespace

void print(const Row& row) {
    say(fmt("{:<52} {:>12}  {:<34} {:<16} {:<24} {}", row.work, row.figure, row.peer, row.ratio, row.mark,
            row.mark.empty() ? ""
            : row.is_reached ? "reached"
                             : "MISSED"));
}

void skip(std::string_view work, std::string_view reason) {
    say(fmt("{:<52} SKIPPED: {}", work, reason));
}

Row faster_row(std::string work, double ms, std::string_view peer, double peer_ms, double wanted) {
    return {std::move(work),
            fmt("{:.0f} ms", ms),
            fmt("{}: {:.0f} ms", peer, peer_ms),
            fmt("{:.1f}x faster", peer_ms / ms),
            fmt("{}x faster", wanted),
            peer_ms >= wanted * ms};
}

Row overhead_row(std::string work, double ms, std::string_view peer, double peer_ms, double allowance_ms) {
    return {std::move(work),
            fmt("{:.0f} ms", ms),
            fmt("{}: {:.0f} ms", peer, peer_ms),
            fmt("{:.2f}x", ms / peer_ms),
            allowance_ms > 0 ? fmt("1.15x + {} ms", allowance_ms) : "1.15x",
            ms <= (1.15 * peer_ms) + allowance_ms};
}

double milliseconds_of(const std::function<void()>& work) {
    const auto start = Clock::now();
    work();
    return Seconds(Clock::now() - start).count() * 1000;
}

double median_of(const std::vector<double>& samples) {
    return summarize(samples).value().median_ms;
}

std::string output_of(const std::vector<std::string>& command) {
    const Finished finished = must(run({command}, Seconds(300)));
    if (finished.status != 0) throw std::runtime_error(fmt("{} failed: {}", command.front(), finished.output));
    return finished.output;
}

Results sweep_with_caches_in(const Scratch& scratch, const std::string& sample, const std::vector<std::string>& options,
                             double& milliseconds) {
    std::vector<std::string> command{"sh",
                                     "-c",
                                     R"(exec "$@" >"$0")",
                                     scratch / "results.json",
                                     "env",
                                     "SPILLWAY_CACHE=" + (scratch / "cache").string(),
                                     "CUDA_CACHE_PATH=" + (scratch / "driver").string(),
                                     program_folder() / "spillway",
                                     "sweep",
                                     sample_path(sample),
                                     "--json"};
    command.insert(command.end(), options.begin(), options.end());
    milliseconds = milliseconds_of([&] { output_of(command); });
    return must(read_results(scratch / "results.json"));
}

Results sweep_cold(const std::string& sample, const std::vector<std::string>& options, double& milliseconds) {
    return sweep_with_caches_in(Scratch(), sample, options, milliseconds);
}

}  // namespace spillway::test

/// Any arguments choose among the parts, but for "search FILE.csv [AT_ONCE [SEEDS]]", "library FILE" and "project
/// PATH".
int main(int argc, char** argv) try {
    using namespace spillway;
    using namespace spillway::test;
    const std::vector<std::string> chosen(argv + 1, argv + argc);
    if (chosen.size() > 1 && chosen[0] == "search") {
        const auto number = [&](std::size_t at, std::size_t usual) {
            return at < chosen.size() ? std::max(to_integer<std::size_t>(chosen[at]).value(), 1UL) : usual;
        };
        bench_recorded_search(chosen[1], number(2, 1), number(3, 20));
        return 0;
    }
    const gui::Application application(gui::Application::Screen::none);
    if (chosen.size() == 2 && (chosen[0] == "library" || chosen[0] == "project")) {
        (chosen[0] == "library" ? bench_library : bench_project)(fs::absolute(chosen[1]));
        return 0;
    }
    const auto gpus = Launcher().gpus();
    const auto on_gpu = [&](const char* work, void (*bench)(const Gpu&)) {
        return [&gpus, work, bench] { gpus ? bench(gpus->front()) : skip(work, gpus.error().message); };
    };
    const std::vector<std::pair<std::string, std::function<void()>>> parts{
        {"memory", bench_many_edits},
        {"stall", [] { bench_long_file(1000); }},
        {"longest", [] { bench_long_file(5000); }},
        {"arriving", bench_arriving_points},
        {"tuner", on_gpu("the SGEMM beside Kernel Tuner", bench_beside_kernel_tuner)},
        {"search", on_gpu("a search beside Kernel Tuner", bench_search_beside_kernel_tuner)},
        {"space", bench_large_space},
        {"timer", on_gpu("kernel times beside Nsight Compute", bench_beside_nsight)},
        {"profile", on_gpu("a profile beside Nsight Compute", bench_profile)},
        {"winners", on_gpu("the winners of ten sweeps", bench_winners)},
        {"ties", on_gpu("ties of identical variants", bench_ties)},
        {"points", bench_many_points},
        {"screen", bench_screen},
        {"compiles", bench_compiles},
        {"headers", bench_headers}};

    std::puts(fmt("NVRTC {}, {} cores, {}", must(CompilePool(must(find_toolchain())).versions()).nvrtc, core_count(),
                  gpus ? gpus->front().name : "no GPU")
                  .c_str());
    int status = 0;
    for (const auto& [name, part] : parts) {
        if (!chosen.empty() && !std::ranges::contains(chosen, name)) continue;
        try {
            part();
        } catch (const std::exception& error) {
            std::puts(fmt("{} FAILED: {}", name, error.what()).c_str());
            status = 1;
        }
    }
    return status;
} catch (const std::exception& error) {
    std::fprintf(stderr, "spillway-bench: %s\n", error.what());
    return 2;
}
