// The rows that need a GPU.

#include <algorithm>
#include <cmath>

#include "engine/job/launching.hpp"
#include "engine/profile/nsight.hpp"
#include "engine/results/measures.hpp"
#include "tests/bench/bench.hpp"

namespace spillway::test {
namespace {

constexpr const char* all_caps = "--caps=24:148:4";

/// Prints the seconds that the tuning itself took, which leaves out Python's start and the making of the inputs.
constexpr const char* tuner_script = R"(
import sys, time
import numpy as np
from kernel_tuner import tune_kernel
n = 4096
source = open(sys.argv[1]).read().replace("void sgemm(", "void __maxnreg__(CAP) sgemm(")
a, b = np.random.default_rng(1).random((2, n, n), dtype=np.float32)
start = time.perf_counter()
results, _ = tune_kernel("sgemm", source, (n // 128, n // 128), [np.int32(n), a, b, np.zeros_like(a)],
                         {"block_size_x": [256], "CAP": list(range(24, 149, 4))}, grid_div_x=[], grid_div_y=[])
assert len(results) == 32 and all(float(result["time"]) > 0 for result in results)
print("tuning took", round(1000 * (time.perf_counter() - start)))
)";

/// Its genetic algorithm, which does best on the recorded spaces, on the sample's own space. Prints each result.
constexpr const char* searching_tuner_script = R"py(
import sys, time, tomllib
import numpy as np
from kernel_tuner import tune_kernel
n = 4096
experiment = tomllib.load(open(sys.argv[1].replace(".cu", ".spillway.toml"), "rb"))
source = open(sys.argv[1]).read().replace("void sgemm(", "void __maxnreg__(cap) sgemm(")
parameters = dict(experiment["sweep"]["vary"], cap=[255 if cap == "none" else cap for cap in experiment["sweep"]["caps"]])
parameters["block_size_x"] = [64, 128, 256, 512, 1024]
restrictions = [each.replace("threads", "block_size_x") for each in experiment["sweep"]["restrictions"]]
restrictions.append("block_size_x * TM * TN == BM * BN")
a, b = np.random.default_rng(1).random((2, n, n), dtype=np.float32)
start = time.perf_counter()
results, _ = tune_kernel("sgemm", source, (n, n), [np.int32(n), a, b, np.zeros_like(a)], parameters, grid_div_x=["BN"],
                         grid_div_y=["BM"], restrictions=restrictions, strategy="genetic_algorithm",
                         strategy_options={"max_fevals": 150}, compiler_options=["--std=c++17"], quiet=True)
print("tuning took", round(1000 * (time.perf_counter() - start)))
best = min((each for each in results if isinstance(each.get("time"), float)), key=lambda each: each["time"])
print("best", *(f"--vary={name}={best[name]}" for name in experiment["sweep"]["vary"]), f"--caps={best['cap']}")
)py";

bool has_kernel_tuner() {
    return run({{"python3", "-c", "import kernel_tuner"}}, Seconds(60)).value_or(Finished{1}).status == 0;
}

Job sgemm_of_size(int n) {
    Job job = job_of_file(sgemm_path());
    job.experiment.settings["values.n"] = {{std::to_string(n)}};
    return job;
}

Job saxpy_of_size(int n) {
    return job_of(
        must(read_file(test_file("kernels/saxpy.cu"))),
        fmt("[launch]\nblock = 256\ngrid = {1}\n[args]\nn = {0}\nx.count = {0}\ny.count = {0}\n", n, n / 1024));
}

Results sweep_on(Launcher& launcher, const Gpu& gpu, Job job, const AxesText& axes) {
    job.options.arch = {gpu.capability};
    return must(run_sweep(pool(), launcher, {.job = job, .axes = must(parse_axes(axes, {})), .gpu = gpu}));
}

const Point& winner_of(const Results& results) {
    for (const Point& point : results.points)
        if (point.status != Status::ok) throw std::runtime_error(label_of(point.configuration) + ": " + point.cause);
    return results.points.at(best_point(results).value());
}

Result<double> nsight_ms(const fs::path& ncu, const Gpu& gpu, const Job& job, const Build& build) {
    const std::string duration = "gpu__time_duration.sum";
    const LaunchPlan plan = must(must(plan_job(pool(), job, build, build.kernels.at(0), Target{gpu}, {})).plan);
    Launcher launcher;
    const Preparation preparation =
        must(preparation_for(must(open_gpu_session(pool(), launcher, gpu, {}).get()), build, plan));
    const std::vector<Launch> launches(5, must(make_launch(build, plan.call)));
    SPILLWAY_LET(table, read_metrics({ncu, local_worker_command(), preparation, launches}, {duration}));
    std::vector<double> samples;
    samples.reserve(table.size());
    for (const Metrics& metrics : table) samples.push_back(metrics.at(duration) / 1e6);
    return median_of(samples);
}

/// What is left of the sweep when nothing has to be compiled, and how much of that is the driver's and the kernels'.
void print_sweep_floor(const Gpu& gpu) {
    const Scratch caches;
    Results results;
    std::vector<double> cached(4);
    for (double& milliseconds : cached) results = sweep_with_caches_in(caches, "sgemm", {all_caps}, milliseconds);
    cached.erase(cached.begin());
    double kernels_ms = 0;
    for (const Point& point : results.points)
        if (!point.same_as) kernels_ms += std::ranges::fold_left(point.times->samples_ms, 0.0, std::plus());
    std::vector<double> opening(3);
    for (double& milliseconds : opening) milliseconds = milliseconds_of([&] { must(Launcher().open(gpu.index)); });
    print({"the floor of 32 caps: every build in the cache", fmt("{:.0f} ms", median_of(cached)),
           fmt("its samples: {:.0f} ms; the driver and a context: {:.0f} ms", kernels_ms, median_of(opening))});
}

}  // namespace

void bench_beside_kernel_tuner(const Gpu& gpu) {
    std::vector<double> ours(5);
    for (double& milliseconds : ours) winner_of(sweep_cold("sgemm", {all_caps}, milliseconds));
    print_sweep_floor(gpu);
    const std::string work = "the SGEMM, 32 caps, cold, checked, whole process";
    if (!has_kernel_tuner())
        return skip(work, fmt("{:.0f} ms, but python3 has no Kernel Tuner to compare with. pip install "
                              "'kernel_tuner[cuda]' adds it.",
                              median_of(ours)));
    const Scratch scratch;
    const std::string output = output_of({"env", "CUDA_CACHE_PATH=" + (scratch / "driver").string(), "python3",
                                          scratch.write("tune.py", tuner_script), sgemm_path()});
    print(faster_row(work, median_of(ours), "Kernel Tuner", leading_integer(after(output, "tuning took")).value(), 10));
}

void bench_search_beside_kernel_tuner(const Gpu&) {
    const std::string work = "a search of the SGEMM's space";
    if (!has_kernel_tuner()) return skip(work, "python3 has no Kernel Tuner to compare with.");
    const Scratch scratch;
    const std::string output =
        output_of({"env", "CUDA_CACHE_PATH=" + (scratch / "driver").string(), "python3",
                   scratch.write("tune.py", searching_tuner_script), sample_path("sgemm-search")});
    const double peer_ms = leading_integer(after(output, "tuning took")).value();
    struct Search {
        double best_ms = 0;
        double took_ms = 0;
        std::size_t points = 0;
    };
    const auto search = [](const std::vector<std::string>& options) {
        double milliseconds = 0;
        const Results results = sweep_cold("sgemm-search", options, milliseconds);
        return Search{results.points.at(best_point(results).value()).times->median_ms, milliseconds,
                      results.points.size()};
    };
    const auto words = split(trim(after(output, "\nbest ")), ' ');
    const double peers_best = search({words.begin(), words.end()}).best_ms;  // by our timer, as the others are
    print({"Kernel Tuner's best", fmt("{:.3f} ms", peers_best), join({words.begin(), words.end()}, " ")});
    double known = std::min(peers_best, search({"--budget=500", "--seed=100"}).best_ms);
    constexpr double start_and_end_s = 0.3;  // of the process and the driver, which a budget leaves out
    std::vector<Search> runs;
    for (int seed = 1; seed <= 11; ++seed) {
        runs.push_back(search({fmt("--budget={:.2f}s", (peer_ms / 10'000) - start_and_end_s), fmt("--seed={}", seed)}));
        known = std::min(known, runs.back().best_ms);
    }
    for (const auto& [found, took_ms, points] : runs)
        print({fmt("{} (best known {:.3f} ms)", work, known),
               fmt("{:+.1f}% in {:.2f} s, {} points", 100 * ((found / known) - 1), took_ms / 1000, points),
               fmt("Kernel Tuner: {:+.1f}% in {:.1f} s", 100 * ((peers_best / known) - 1), peer_ms / 1000),
               fmt("{:.1f}x faster", peer_ms / took_ms), "within 3%, 10x faster",
               found <= 1.03 * known && 10 * took_ms <= peer_ms});
}

void bench_beside_nsight(const Gpu& gpu) {
    const std::string work = "kernel times beside Nsight Compute";
    const auto ncu = find_ncu(pool().toolchain());
    if (!ncu) return skip(work, ncu.error().message);
    Job spilling = sgemm_of_size(4096);
    spilling.options.cap = 48;
    for (const auto& [name, job] : {std::pair{"the SGEMM, n = 4096", sgemm_of_size(4096)},
                                    {"the same under cap 48, once", spilling},
                                    {"the SGEMM, n = 2048", sgemm_of_size(2048)},
                                    {"saxpy, 2^27 numbers", saxpy_of_size(1 << 27)},
                                    {"the SGEMM, n = 256", sgemm_of_size(256)},
                                    {"saxpy, 2^20 numbers", saxpy_of_size(1 << 20)}}) {
        Launcher launcher;
        const Results results = sweep_on(launcher, gpu, job, {.caps = to_string(job.options.cap)});
        launcher.quit();
        const Point& point = winner_of(results);
        const auto peer_ms = nsight_ms(*ncu, gpu, job, *point.build);
        if (!peer_ms && peer_ms.error().kind == ErrorKind::missing) return skip(work, peer_ms.error().message);
        const double ours = 1000 * point.times->median_ms;
        const double peer = 1000 * must(peer_ms);
        const bool is_long = peer >= 300;
        print({fmt("time of {} (floor {:.1f} us)", name, 1000 * results.timer_floor_ms.value()), fmt("{:.1f} us", ours),
               fmt("Nsight Compute: {:.1f} us", peer),
               is_long ? fmt("{:+.2f}%", 100 * ((ours / peer) - 1)) : fmt("{:+.1f} us", ours - peer),
               is_long ? "within 2%" : "within 5 us", std::abs(ours - peer) <= (is_long ? 0.02 * peer : 5)});
    }
}

void bench_winners(const Gpu&) {
    double milliseconds = 0;
    const Results thorough = sweep_cold("sgemm", {all_caps, "--thorough"}, milliseconds);
    const Point& best = winner_of(thorough);
    const std::string peer = fmt("thorough: {}, in {:.0f} s", label_of(best.configuration), milliseconds / 1000);
    double worst = 0;
    for (int repeat = 0; repeat < 10; ++repeat) {
        const Configuration named = winner_of(sweep_cold("sgemm", {all_caps}, milliseconds)).configuration;
        const Times& times = *std::ranges::find(thorough.points, named, &Point::configuration)->times;
        worst = std::max(worst, (times.median_ms / best.times->median_ms) - 1);
    }
    print({"the worst winner of ten SGEMM sweeps", fmt("{:+.2f}%", 100 * worst), peer, "", "within 1%", worst <= 0.01});
}

void bench_ties(const Gpu& gpu) {
    Launcher launcher;
    for (const auto& [name, job] :
         {std::pair{"the SGEMM", sgemm_of_size(4096)}, {"saxpy, 2^20 numbers", saxpy_of_size(1 << 20)}}) {
        int ties = 0;
        double widest_ms = 0;
        for (int repeat = 0; repeat < 20; ++repeat) {
            const Results twins = sweep_on(launcher, gpu, job, {.caps = "none", .vary = {"UNUSED=1,2"}});
            const Times& first = twins.points.at(0).times.value();
            const Times& second = twins.points.at(1).times.value();
            ties += is_tie(first, second) ? 1 : 0;
            widest_ms = std::max(widest_ms, std::abs(first.median_ms - second.median_ms));
        }
        print({fmt("ties of identical variants of {}", name), fmt("{} of 20", ties),
               fmt("the widest gap: {:.2f} us", 1000 * widest_ms), "", "19 of 20", ties >= 19});
    }
}

}  // namespace spillway::test
