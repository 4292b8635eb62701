// The rows that need no GPU. Spillway and its peer take turns, so that a busy machine slows both.

#include <algorithm>
#include <fstream>
#include <thread>

#include <nvrtc.h>
#include <sched.h>
#include <sys/wait.h>
#include <unistd.h>

#include "engine/job/inspection.hpp"
#include "engine/system/library.hpp"
#include "tests/bench/bench.hpp"

namespace spillway::test {
namespace {

constexpr const char* cooperative_kernel = R"(#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>

using namespace cooperative_groups;
__global__ void sum(const float* in, float* out) {
    const auto warp = tiled_partition<32>(this_thread_block());
    const float total = reduce(warp, in[blockIdx.x * blockDim.x + threadIdx.x], plus<float>());
    if (warp.thread_rank() == 0) atomicAdd(out, total * EDIT);
}
)";

constexpr const char* cccl_kernel = R"(#include <cub/block/block_reduce.cuh>
#include <cuda/atomic>

__global__ void sum(const float* in, float* out) {
    using Reduce = cub::BlockReduce<float, 256>;
    __shared__ Reduce::TempStorage storage;
    const float total = Reduce(storage).Sum(in[blockIdx.x * blockDim.x + threadIdx.x]);
    if (threadIdx.x == 0) cuda::atomic_ref<float, cuda::thread_scope_device>(*out) += total * EDIT;
}
)";

struct Waits {
    double resources_ms = 0;
    double sass_ms = 0;
    double all_ms = 0;
};

/// What the window does once the typing pauses.
Waits inspect_timed(const Job& job) {
    Waits waits;
    const auto start = Clock::now();
    must(inspect(pool(), job, {}, std::nullopt, {}, [&](const Inspection& now) {
        if (!now.build->succeeded) throw std::runtime_error(first_error(*now.build));
        waits.all_ms = Seconds(Clock::now() - start).count() * 1000;
        if (now.ptx && waits.resources_ms == 0) waits.resources_ms = waits.all_ms;
        if (now.sass && waits.sass_ms == 0) waits.sass_ms = waits.all_ms;
    }));
    return waits;
}

/// A key press in the middle of a compile, and the pause after it.
void interrupt_a_compile(const Job& job) {
    std::jthread stale([&](const std::stop_token& stop) { std::ignore = compile_job(pool(), job, stop); });
    std::this_thread::sleep_for(std::chrono::milliseconds(60));
    stale.request_stop();
    std::this_thread::sleep_for(std::chrono::milliseconds(200));
}

void bench_edits() {
    const Scratch scratch;
    const Job sgemm = job_of_file(sgemm_path());
    const auto edited = [&](int edit) {
        Job job = sgemm;
        job.source.text = replace_all(job.source.text, "= acc[i][j];", fmt("= acc[i][j] * {};", edit + 2));
        return job;
    };
    inspect_timed(sgemm);
    compile_bare(sgemm.source.text);
    std::vector<double> counts, sass, bare, bare_sass, after_key, back;
    constexpr int edits = 7;
    for (int edit = 0; edit < edits; ++edit) {
        std::string cubin;
        bare.push_back(milliseconds_of([&] { cubin = compile_bare(edited(edit).source.text); }));
        const fs::path file = scratch.write("bare.cubin", cubin);
        bare_sass.push_back(bare.back() +
                            milliseconds_of([&] { output_of({pool().toolchain().nvdisasm, "-c", file}); }));
        const Waits waits = inspect_timed(edited(edit));
        counts.push_back(waits.resources_ms);
        sass.push_back(waits.sass_ms);
        interrupt_a_compile(edited(100 + edit));
        after_key.push_back(milliseconds_of([&] { must(inspect_kernel(pool(), edited(200 + edit), {})); }));
    }
    print(overhead_row("an edit of the SGEMM, to resource usage and PTX", median_of(counts), "NVRTC", median_of(bare),
                       15));
    print(overhead_row("  just after a compile was stopped", median_of(after_key), "NVRTC", median_of(bare), 15));
    print(overhead_row("the same edit, to SASS", median_of(sass), "NVRTC, nvdisasm", median_of(bare_sass), 0));

    const std::size_t compiles = pool().compiles_run();
    for (int edit = 0; edit < edits; ++edit) back.push_back(inspect_timed(edited(edit)).all_ms);
    const std::size_t more = pool().compiles_run() - compiles;
    print({"going back, to SASS and live registers", fmt("{:.1f} ms", median_of(back)), "",
           count_of(more, "compile", "compiles"), "no compile, 50 ms", more == 0 && median_of(back) < 50});
}

void bench_slow_headers(const std::string& name, const std::string& text) {
    const auto edited = [&](int edit) { return job_of(replace_all(text, "EDIT", std::to_string(edit + 2))); };
    inspect_timed(edited(99));
    std::vector<double> ours, after_key, bare;
    for (int edit = 0; edit < 3; ++edit) {
        bare.push_back(milliseconds_of([&] { compile_bare(edited(edit).source.text); }));
        ours.push_back(inspect_timed(edited(edit)).resources_ms);
        interrupt_a_compile(edited(100 + edit));
        after_key.push_back(milliseconds_of([&] { must(inspect_kernel(pool(), edited(200 + edit), {})); }));
    }
    print(faster_row("an edit under " + name, median_of(ours), "NVRTC", median_of(bare), 3));
    print(faster_row("  just after a compile was stopped", median_of(after_key), "NVRTC", median_of(bare), 3));
}

/// The least that 16 caps can cost: a process on each of the two cores, which compiles half of them.
double floor_of_caps(const std::string& text) {
    return milliseconds_of([&] {
        std::vector<pid_t> children;
        for (const int first : {24, 32}) {
            children.push_back(fork());
            if (children.back() != 0) continue;
            for (int cap = first; cap <= 144; cap += 16) compile_bare(text, cap);
            _exit(0);
        }
        for (const pid_t child : children)
            if (int status = 0; waitpid(child, &status, 0) != child || status != 0)
                throw std::runtime_error("A bare compile failed.");
    });
}

void bench_caps(const std::string& sample) {
    const std::string text = must(read_file(sample_path(sample)));
    compile_bare(text);
    std::vector<double> ours(5);
    std::vector<double> floor;
    for (double& ms : ours) {
        sweep_cold(sample, {"--caps=24:144:8", "--no-launch", "--no-variants", "--no-throttle", "--arch=sm_90"}, ms);
        floor.push_back(floor_of_caps(text));
    }
    print(overhead_row("16 caps, no launches, cold: " + sample, median_of(ours), "NVRTC on two cores", median_of(floor),
                       0));
}

}  // namespace

void keep_to_two_cores() {
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0) return;
    cpu_set_t chosen;
    CPU_ZERO(&chosen);
    std::string first_core;
    for (int cpu = 0; cpu < CPU_SETSIZE && CPU_COUNT(&chosen) < 2; ++cpu) {
        std::string core = std::to_string(cpu);
        std::ifstream(fmt("/sys/devices/system/cpu/cpu{}/topology/thread_siblings_list", cpu)) >> core;
        if (!CPU_ISSET(cpu, &allowed) || core == first_core) continue;
        CPU_SET(cpu, &chosen);
        first_core = core;
    }
    if (CPU_COUNT(&chosen) == 2) sched_setaffinity(0, sizeof chosen, &chosen);
}

std::string compile_bare(const std::string& text, Cap cap) {
    const Toolchain& toolchain = pool().toolchain();
    static const Library library = must(Library::open(toolchain.nvrtc));
#define SPILLWAY_FIND(name)        \
    decltype(&::name) name##_here; \
    must(library.bind(name##_here, #name))
    SPILLWAY_FIND(nvrtcVersion);
    SPILLWAY_FIND(nvrtcCreateProgram);
    SPILLWAY_FIND(nvrtcCompileProgram);
    SPILLWAY_FIND(nvrtcGetCUBINSize);
    SPILLWAY_FIND(nvrtcGetCUBIN);
    SPILLWAY_FIND(nvrtcDestroyProgram);
#undef SPILLWAY_FIND
    int major = 0;
    int minor = 0;
    nvrtcVersion_here(&major, &minor);
    std::ignore = Library::open(toolchain.nvrtc.parent_path() / fmt("libnvrtc-builtins.so.{}.{}", major, minor));
    std::vector<std::string> flags{"-arch=sm_90"};
    if (cap) flags.push_back(fmt("-maxrregcount={}", *cap));
    if (std::pair(major, minor) >= std::pair(12, 9)) flags.emplace_back("--no-cache");
    for (const fs::path& folder : toolchain.include_folders) flags.push_back("-I" + folder.string());
    std::vector<const char*> pointers(flags.size());
    std::ranges::transform(flags, pointers.begin(), &std::string::c_str);

    nvrtcProgram program = nullptr;
    nvrtcCreateProgram_here(&program, text.c_str(), "bare.cu", 0, nullptr, nullptr);
    if (nvrtcCompileProgram_here(program, static_cast<int>(pointers.size()), pointers.data()) != NVRTC_SUCCESS)
        throw std::runtime_error("The bare compile failed.");
    std::size_t size = 0;
    nvrtcGetCUBINSize_here(program, &size);
    std::string cubin(size, '\0');
    nvrtcGetCUBIN_here(program, cubin.data());
    nvrtcDestroyProgram_here(&program);
    return cubin;
}

void bench_compiles() {
    keep_to_two_cores();
    for (const char* sample :
         {"sgemm", "row-in-registers", "field-update", "inlining", "one-register", "dynamic-shared"})
        bench_caps(sample);
    bench_edits();
}

void bench_headers() {
    keep_to_two_cores();
    bench_slow_headers("cooperative groups", cooperative_kernel);
    bench_slow_headers("CCCL", cccl_kernel);
}

}  // namespace spillway::test
