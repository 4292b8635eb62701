#include <thread>

#include "engine/results/measures.hpp"
#include "tests/gpu/gpu_test.hpp"

namespace spillway::test {
namespace {

using Outcomes = GpuTest;

constexpr const char* small_launch =
    "[launch]\nblock = 128\ngrid = 8\n[args]\nout = { count = 1024, fill = 'zeros' }\n";

/// Spins for this many milliseconds and then ends by itself.
constexpr const char* spin = R"(
__device__ void spin(unsigned long long ms) {
    unsigned long long start, now;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(start));
    do asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now)); while (now - start < ms * 1000000);
}
)";

std::string kernel(const std::string& body, const std::string& parameters = "float* out") {
    return fmt("{}__global__ void k({}) {{ int i = blockIdx.x * blockDim.x + threadIdx.x; {} }}\n", spin, parameters,
               body);
}

TEST_F(Outcomes, EachFailureMarksItsOwnPointAndTheSweepGoesOn) {
    const Results results =
        sweep(job_of(kernel("if (MODE == 1) out[1ll << 40] = 1; if (MODE == 2) spin(15000);"
                            "out[i] = MODE == 3 && i == 700 ? -1 : MODE == 4 ? i + i * 0.5f : i * 1.5f;"),
                     std::string(small_launch) + "[timing]\ntimeout = 1\n"),
              "none", "MODE=0,1,2,3,4");
    EXPECT_THAT(statuses_of(results),
                ElementsAre(Status::ok, Status::fault, Status::timeout, Status::mismatch, Status::ok));
    EXPECT_THAT(results.points[1].cause, HasSubstr("at line 7 writes up to 4,096 GiB past the end of 'out'"));
    EXPECT_THAT(results.points[2].cause, HasSubstr("after 1 s"));
    EXPECT_EQ(results.points[3].cause,
              "'out' differs from the reference output in 1 number; the first is in element 700: -1 instead of 1050.");
    EXPECT_NE(best_point(results), 3U);
}

TEST_F(Outcomes, GuardZonesNameTheBufferThatWasOverrun) {
    const Results results = sweep(job_of(kernel("out[i + SHIFT] = 1;"), small_launch), "none", "SHIFT=1,-2,0");
    EXPECT_THAT(statuses_of(results), ElementsAre(Status::fault, Status::fault, Status::ok));
    EXPECT_THAT(results.points[0].cause, HasSubstr("4 B past the end of 'out'"));
    EXPECT_THAT(results.points[1].cause, HasSubstr("8 B before the start of 'out'"));
}

TEST_F(Outcomes, AnImpossibleLaunchNamesItsLimit) {
    const auto cause = [&](const std::string& launch_keys, const std::string& args = "") {
        const Point point =
            sweep(job_of(kernel("out[0] = 1;"), "[launch]\n" + launch_keys + "\n[args]\n" + args)).points.at(0);
        EXPECT_EQ(point.status, Status::invalid_launch) << launch_keys;
        return point.cause;
    };
    EXPECT_THAT(cause("block = 2048"), HasSubstr("2048 threads; the limit is 1024"));
    EXPECT_THAT(cause("grid = [1, 70000]"), HasSubstr("65,535"));
    EXPECT_THAT(cause("shared = 1000000"), HasSubstr(fmt("limit is {} B", gpu().max_shared_bytes)));
    EXPECT_THAT(cause("grid = 100000\ncooperative = true"), HasSubstr("must fit on the GPU at once"));
    EXPECT_THAT(cause("grid = 1", "out.count = 2e11"), HasSubstr("no room for out"));

    Job wide = job_of_file(sgemm_path());
    wide.experiment.settings["launch.block"] = {{"1024"}};
    EXPECT_THAT(sweep(wide).points.at(0).cause, HasSubstr("registers per thread"));
}

TEST_F(Outcomes, OverwrittenInputsAndVariablesAreRestoredBeforeEveryLaunch) {
    const Results results =
        sweep(job_of("__device__ int calls = 5;\n" +
                         kernel("if (out[i] != 0 || (i == 0 && calls++ != 5)) __trap(); out[i] = 1;"),
                     small_launch),
              "none", "SAME=0,1");
    EXPECT_THAT(statuses_of(results), ElementsAre(Status::ok, Status::ok));
    EXPECT_GE(results.points[0].times->samples_ms.size(), 5U);
}

TEST_F(Outcomes, APoorBaselineIsReportedAsThat) {
    const auto remarks = [&](const std::string& body) {
        const Results results = sweep(job_of(kernel(body), small_launch), "none", "SAME=0,1");
        EXPECT_THAT(statuses_of(results), ElementsAre(Status::ok, Status::ok)) << body;
        return join(results.remarks, " ");
    };
    EXPECT_THAT(remarks("if (i < 0) out[0] = 1;"), HasSubstr("wrote nothing"));
    EXPECT_THAT(remarks("out[i] = i < 3 ? out[i] / out[i] : 1;"), HasSubstr("3 NaNs in 'out'"));
    EXPECT_THAT(remarks("unsigned t; asm volatile(\"mov.u32 %0, %%globaltimer_lo;\" : \"=r\"(t)); out[i] = (t * "
                        "2654435761u) >> 12;"),
                HasSubstr("varies in 'out'"));
}

TEST_F(Outcomes, FloatsHaveAToleranceAndIntegersNone) {
    const std::string floats = kernel("out[i] = (i + 1) * (1 + OFF);");
    EXPECT_THAT(statuses_of(sweep(job_of(floats, small_launch), "none", "OFF=0,1e-6f,1e-2f")),
                ElementsAre(Status::ok, Status::ok, Status::mismatch));
    EXPECT_THAT(statuses_of(sweep(job_of(floats, std::string(small_launch) + "[check]\ntolerance = 0.1"), "none",
                                  "OFF=0,1e-2f")),
                ElementsAre(Status::ok, Status::ok));
    EXPECT_THAT(statuses_of(sweep(job_of(kernel("out[i] = (1ll << 60) + OFF;", "long long* out"), small_launch), "none",
                                  "OFF=0,1")),
                ElementsAre(Status::ok, Status::mismatch));
    EXPECT_THAT(statuses_of(sweep(
                    job_of("#include <cuda_fp16.h>\n" + kernel("out[i] = 1.0f + OFF;", "__half* out"), small_launch),
                    "none", "OFF=0,0.001f,0.1f")),
                ElementsAre(Status::ok, Status::ok, Status::mismatch));
}

TEST_F(Outcomes, AReferenceKernelOrAnExpectedFileOverrulesTheBaseline) {
    const std::string source = kernel("out[i] = i * FACTOR;") +
                               "__global__ void slow(float* out) { for (int i = 0; i < 1024; ++i) out[i] = 2 * i; }";
    const std::string head = std::string("kernel = 'k'\n") + small_launch;
    EXPECT_THAT(statuses_of(sweep(job_of(source, head + "[reference]\nkernel = 'slow'\nblock = 1\ngrid = 1"), "none",
                                  "FACTOR=3,2")),
                ElementsAre(Status::mismatch, Status::ok));

    const Scratch scratch;
    NpyArray doubled{Scalar::f64, std::string(std::size_t{8} * 1024, '\0')};
    for (std::size_t i = 0; i < 1024; ++i) store(Scalar::f64, 2 * i, &doubled.bytes[8 * i]);
    const auto path = scratch.write("out.npy", to_npy(doubled));
    const Results results = sweep(
        job_of(source, replace_all(head, "fill =", fmt("expect = '{}', fill =", path.string()))), "none", "FACTOR=3,2");
    EXPECT_THAT(statuses_of(results), ElementsAre(Status::mismatch, Status::ok));
    EXPECT_THAT(results.points[0].cause, HasSubstr("the expected file"));
}

TEST_F(Outcomes, PrintfIsCapturedOnceAndCapped) {
    EXPECT_EQ(sweep(job_of(kernel("if (i == 9) printf(\"i = %d\\n\", i); out[i] = 1;"), small_launch)).printed,
              "i = 9\n");
    const std::string flood =
        sweep(job_of(kernel("printf(\"thread %d has a good deal to say\\n\", i); out[i] = 1;"), small_launch)).printed;
    EXPECT_THAT(flood, HasSubstr("[cut: "));
    EXPECT_LT(flood.size(), 17'000U);
}

TEST_F(Outcomes, TheTimerReadsAKernelOfKnownLength) {
    const Results results = sweep(job_of(kernel("spin(MS); out[i] = 1;"), small_launch), "none", "MS=2,20");
    EXPECT_NEAR(results.points[0].times->median_ms, 2, 0.05);
    EXPECT_NEAR(results.points[1].times->median_ms, 20, 0.05);
}

TEST_F(Outcomes, FlushingEmptiesL2) {
    // One thread chases pointers through 2 MiB and reports its own cycles, which a cold cache makes many more.
    const std::string source = kernel(
        "long long start = clock64(); int at = 0; for (int s = 0; s < 4096; ++s) at = __ldcg(next + at) + s * 128;"
        "out[0] = at; out[1] = clock64() - start;",
        "const int* next, float* out");
    const auto median = [&](const char* mode) {
        return sweep(job_of(source,
                            fmt("[launch]\nblock = 1\ngrid = 1\n[args]\nnext = {{ count = 524288, fill = 'zeros' }}\n"
                                "out = {{ count = 2, check = false }}\n[timing]\ncache = '{}'",
                                mode)))
            .points.at(0)
            .times->median_ms;
    };
    EXPECT_GT(median("flushed"), 1.3 * median("warm"));
}

TEST_F(Outcomes, OccupancyEqualsTheDriversOverBlocksAndSharedMemory) {
    const std::string source = kernel(
        "extern __shared__ float s[]; __shared__ float t[700]; t[i % 700] = out[0]; __syncthreads(); out[1] = t[5];");
    for (const char* shared : {"0", "20000", "45000"}) {
        const Results results = sweep(
            job_of(source,
                   fmt("[launch]\nblock = 'B'\ngrid = 1\nshared = {}\n[args]\nout.count = 2\n[timing]\nsamples = 1",
                       shared)),
            "none", "B=1,32,33,96,200,384,700,1024");
        for (const Point& point : results.points) {
            ASSERT_TRUE(point.driver_blocks_per_sm) << point.cause;
            EXPECT_THAT(point.notes, IsEmpty());
        }
    }
}

TEST_F(Outcomes, CancellingEndsAKernelInFlight) {
    std::stop_source stop;
    Launcher launcher;
    std::jthread canceller;
    const SweepRequest request{
        .job = job_of(kernel("spin(MS); out[i] = 1;"), std::string(small_launch) + "[timing]\ntimeout = 60",
                      {.arch = {gpu().capability}}),
        .axes = {.caps = std::vector<Cap>{std::nullopt}, .programs = {define_axis("MS", {"0", "15000"})}},
        .gpu = gpu()};
    const Results results =
        must(run_sweep(pool(), launcher, request, stop.get_token(), watching([&](const Results& so_far) {
                           if (so_far.points[0].is_pending || canceller.joinable()) return;
                           canceller = std::jthread([&] {
                               std::this_thread::sleep_for(std::chrono::milliseconds(300));
                               stop.request_stop();
                           });
                       })));
    EXPECT_THAT(statuses_of(results), ElementsAre(Status::ok, Status::not_launched));
    EXPECT_TRUE(results.cancelled);
}

}  // namespace
}  // namespace spillway::test
