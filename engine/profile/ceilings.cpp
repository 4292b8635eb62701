#include "engine/profile/ceilings.hpp"

#include <algorithm>

#include "engine/base/text.hpp"
#include "engine/worker/gpu_session.hpp"
#include "engine/worker/own_kernels.hpp"

namespace spillway {
namespace {

constexpr int block_threads = 256;
constexpr int fmas_in_a_round = 256;

Source ceiling_kernels() {
    return {"/spillway-source/ceilings.cu", R"cuda(
__device__ void step(float& x, float a) { x = fmaf(x, a, a); }
__device__ void step(double& x, double a) { x = fma(x, a, a); }
__device__ void step(unsigned& pair, unsigned a) {
#if __CUDA_ARCH__ >= 530
    asm("fma.rn.f16x2 %0, %0, %1, %1;" : "+r"(pair) : "r"(a));
#endif
}

// Eight chains that do not wait for each other, and 256 steps in a round.
template <class T>
__device__ void chains(int rounds, T* data) {
    const T a = data[0];
    T x[8];
    for (int i = 0; i < 8; ++i) x[i] = data[threadIdx.x + i];
#pragma unroll 1
    for (int round = 0; round < rounds; ++round)
#pragma unroll
        for (int i = 0; i < 256; ++i) step(x[i % 8], a);
    for (int i = 0; i < 8; ++i)
        if (x[i] == T(1)) data[i] = x[i];
}

extern "C" __global__ void singles(int rounds, float* data) { chains(rounds, data); }
extern "C" __global__ void doubles(int rounds, double* data) { chains(rounds, data); }
extern "C" __global__ void halves(int rounds, unsigned* data) { chains(rounds, data); }

#if defined(__CUDA_ARCH_FEAT_SM90_ALL)
// Only wgmma reaches Hopper's peak. A round is 8 of them.
#define FOUR(i) "+f"(d[i]), "+f"(d[i + 1]), "+f"(d[i + 2]), "+f"(d[i + 3])
#define SIXTEEN(i) FOUR(i), FOUR(i + 4), FOUR(i + 8), FOUR(i + 12)
#define TENSOR_KERNEL(name, k, type, transposed)                                                                  \
    extern "C" __global__ void name(int rounds, unsigned* data) {                                                 \
        __shared__ __align__(128) unsigned tile[1024];                                                            \
        for (int i = threadIdx.x; i < 1024; i += blockDim.x) tile[i] = data[i];                                   \
        __syncthreads();                                                                                          \
        const unsigned long long b = __cvta_generic_to_shared(tile) >> 4 | 8ULL << 16 | 16ULL << 32;              \
        const unsigned a0 = data[0], a1 = data[1], a2 = data[2], a3 = data[3];                                    \
        float d[64] = {};                                                                                         \
        _Pragma("unroll 1") for (int round = 0; round < rounds; ++round) {                                        \
            asm volatile("wgmma.fence.sync.aligned;");                                                            \
            _Pragma("unroll") for (int i = 0; i < 8; ++i) asm volatile(                                           \
                "wgmma.mma_async.sync.aligned.m64n128" k ".f32." type "." type " {"                               \
                "%0,%1,%2,%3,%4,%5,%6,%7,%8,%9,%10,%11,%12,%13,%14,%15,%16,%17,%18,%19,%20,%21,%22,%23,%24,%25,"  \
                "%26,%27,%28,%29,%30,%31,%32,%33,%34,%35,%36,%37,%38,%39,%40,%41,%42,%43,%44,%45,%46,%47,%48,"    \
                "%49,%50,%51,%52,%53,%54,%55,%56,%57,%58,%59,%60,%61,%62,%63},{%64,%65,%66,%67},%68,1,1,1"        \
                transposed ";"                                                                                    \
                : SIXTEEN(0), SIXTEEN(16), SIXTEEN(32), SIXTEEN(48)                                               \
                : "r"(a0), "r"(a1), "r"(a2), "r"(a3), "l"(b));                                                    \
            asm volatile("wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;" ::: "memory");       \
        }                                                                                                         \
        if (d[0] == 1) data[0] = 0;                                                                               \
    }
#elif __CUDA_ARCH__ >= 800
// A round is 128 of mma, which is as much work for each thread.
#define TENSOR_KERNEL(name, k, type, transposed)                                                                  \
    extern "C" __global__ void name(int rounds, unsigned* data) {                                                 \
        float d[8][4];                                                                                            \
        for (int i = 0; i < 32; ++i) d[i / 4][i % 4] = data[threadIdx.x + i];                                     \
        const unsigned a = data[0];                                                                               \
        _Pragma("unroll 1") for (int round = 0; round < rounds; ++round)                                          \
            _Pragma("unroll") for (int i = 0; i < 128; ++i) asm volatile(                                         \
                "mma.sync.aligned.m16n8" k ".row.col.f32." type "." type ".f32 "                                  \
                "{%0,%1,%2,%3},{%4,%4,%4,%4},{%4,%4},{%0,%1,%2,%3};"                                              \
                : "+f"(d[i % 8][0]), "+f"(d[i % 8][1]), "+f"(d[i % 8][2]), "+f"(d[i % 8][3]) : "r"(a));           \
        for (int i = 0; i < 8; ++i)                                                                               \
            if (d[i][0] == 1) data[i] = 0;                                                                        \
    }
#endif
#if __CUDA_ARCH__ >= 800
TENSOR_KERNEL(tensor_halves, "k16", "f16", ",0")
TENSOR_KERNEL(tensor_tf32, "k8", "tf32", "")
#endif

extern "C" __global__ void reads(int count, uint4* data) {
    unsigned any = 0;
#pragma unroll 4
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) {
        const uint4 v = data[i];
        any |= v.x | v.y | v.z | v.w;
    }
    if (any) data[0].x = 0;
}
)cuda"};
}

/// The shortest of a few launches, in nanoseconds.
Result<double> best_time(Launcher& launcher, Launch launch, int number, const std::stop_token& stop) {
    launch.call.arguments = {{std::string(reinterpret_cast<const char*>(&number), sizeof number)},
                             {std::string(sizeof(void*), '\0'), {Address{}}}};
    const Outcome outcome = launcher.launch({launch, {.samples = 7}}, stop);
    if (stop.stop_requested()) return cancelled();
    if (outcome.status != Status::ok || outcome.samples_ms.empty())
        return fail(ErrorKind::failed, "The GPU's peak rates could not be measured. " + outcome.cause);
    return std::ranges::min(outcome.samples_ms) * 1e6;
}

fs::path cache_file(const Gpu& gpu, const fs::path& folder) {
    std::string name = gpu.name;
    std::ranges::replace_if(name, [](char c) { return !is_identifier_char(c); }, '-');
    return folder / fmt("ceilings-2-{}-{}sm-{}mib-cuda{}.txt", name, gpu.multiprocessors, gpu.memory_bytes >> 20U,
                        gpu.driver_cuda);
}

std::string cache_text(const Ceilings& ceilings) {
    std::string text = fmt("single_gflops {}\ndouble_gflops {}\n", ceilings.single_gflops, ceilings.double_gflops);
    if (ceilings.half_gflops) text += fmt("half_gflops {}\n", *ceilings.half_gflops);
    if (ceilings.tensor_half_gflops) text += fmt("tensor_f16_gflops {}\n", *ceilings.tensor_half_gflops);
    if (ceilings.tensor_tf32_gflops) text += fmt("tensor_tf32_gflops {}\n", *ceilings.tensor_tf32_gflops);
    return text + fmt("memory_gb_per_s {}\n", ceilings.memory_gb_per_s);
}

}  // namespace

std::optional<Ceilings> cached_ceilings(const Gpu& gpu, const fs::path& folder) {
    if (folder.empty()) return std::nullopt;
    const std::string text = read_file(cache_file(gpu, folder), 1000).value_or("");
    const auto figure = [&](std::string_view key) -> std::optional<double> {
        const auto digits = trim(before(after(text, key), "\n"));
        double value = 0;
        std::from_chars(digits.data(), digits.data() + digits.size(), value);
        return value > 0 && value < 1e12 ? std::optional(value) : std::nullopt;
    };
    const auto singles = figure("single_gflops");
    const auto doubles = figure("double_gflops");
    const auto memory = figure("memory_gb_per_s");
    if (!singles || !doubles || !memory) return std::nullopt;
    const Ceilings ceilings{
        *singles, *doubles, figure("half_gflops"), *memory, figure("tensor_f16_gflops"), figure("tensor_tf32_gflops")};
    return cache_text(ceilings) == text ? std::optional(ceilings) : std::nullopt;
}

Result<Ceilings> measure_ceilings(CompilePool& pool, Launcher& launcher, const Gpu& gpu, const std::stop_token& stop,
                                  const fs::path& folder) {
    const OpeningGpu opening = open_gpu_session(pool, launcher, gpu, stop);
    SPILLWAY_LET(cubin, compile_own_kernels(pool, ceiling_kernels(), gpu, stop, gpu.capability == 90 ? "a" : ""));
    SPILLWAY_LET(session, opening.get());

    const std::uint64_t bytes = std::clamp<std::uint64_t>(session.free_memory_bytes / 4, 1U << 20U, 1U << 30U);
    const Buffer data{
        .name = "data", .element_bytes = 16, .runs = {{0, Scalar::u32, 4}}, .count = bytes / 16, .checked = false};
    launcher.prepare(session.preparation_of({{data}}));
    const Call call{
        .config = {.grid = {24 * static_cast<std::uint32_t>(gpu.multiprocessors)}, .block = {block_threads}}};
    const auto gflops = [&](const char* kernel, int rounds, int numbers) {
        return best_time(launcher, {cubin, kernel, call}, rounds, stop).transform([&](double nanoseconds) {
            return 2 * call.config.grid.volume() * block_threads * fmas_in_a_round * rounds * numbers / nanoseconds;
        });
    };
    SPILLWAY_LET(singles, gflops("singles", 256, 1));
    SPILLWAY_LET(doubles, gflops("doubles", 32, 1));  // many GPUs take 64 times as long over these
    SPILLWAY_LET(reading, best_time(launcher, {cubin, "reads", call}, static_cast<int>(data.count), stop));
    Ceilings ceilings{singles, doubles, std::nullopt, static_cast<double>(data.bytes()) / reading};
    if (gpu.capability >= 53) {
        SPILLWAY_LET(halves, gflops("halves", 128, 2));
        ceilings.half_gflops = halves;
    }
    if (gpu.capability >= 80) {
        SPILLWAY_LET(halves, gflops("tensor_halves", 64, 32));
        SPILLWAY_LET(tf32, gflops("tensor_tf32", 64, 16));
        ceilings.tensor_half_gflops = halves;
        ceilings.tensor_tf32_gflops = tf32;
    }

    std::error_code error;
    fs::create_directories(folder, error);
    if (!error) std::ignore = write_file(cache_file(gpu, folder), cache_text(ceilings));
    return ceilings;
}

Result<Ceilings> ceilings_of(CompilePool& pool, Launcher& launcher, const Gpu& gpu, const std::stop_token& stop) {
    const auto cached = cached_ceilings(gpu);
    return cached ? *cached : measure_ceilings(pool, launcher, gpu, stop);
}

}  // namespace spillway
