#include "engine/results/measures.hpp"
#include "engine/sweep/parameters.hpp"
#include "tests/gpu/gpu_test.hpp"

namespace spillway::test {
namespace {

using GpuSearch = GpuTest;

TEST_F(GpuSearch, TheSampleMultipliesMatrices) {
    constexpr std::size_t n = 256;
    Job job = job_of_file(sample_path("sgemm-search"));
    job.experiment.settings["values.n"] = {{std::to_string(n)}};
    const Snapshot snapshot = launch(job);
    const auto a = inputs<float>(snapshot, "A");
    const auto b = inputs<float>(snapshot, "B");
    const auto c = numbers<float>(snapshot, "C");
    for (std::size_t at = 0; at < n * n; at += 7) {
        double sum = 0;
        for (std::size_t k = 0; k < n; ++k) sum += 1.0 * a[(at / n * n) + k] * b[(k * n) + (at % n)];
        ASSERT_NEAR(c[at], sum, 1e-3) << at;
    }
}

TEST_F(GpuSearch, APointThatSkipsWorkNeverWins) {
    const Job job = job_of(
        "__global__ void k(float* out) {\n    float x = threadIdx.x;\n"
        "#pragma unroll UNROLL\n    for (int i = 0; i < STEPS; ++i) x = x * 0.99999f + 1;\n"
        "    out[blockIdx.x * blockDim.x + threadIdx.x] = x;\n}",
        "compile.defines = ['STEPS=4000', 'UNROLL=1']\nlaunch = { block = [128], grid = [1024] }\n"
        "args.out.count = '128 * 1024'");
    const Results results =
        sweep(job, must(parse_axes({.vary = {"STEPS=40,4000", "UNROLL=1:16"}, .budget = "24"}, job.experiment)));
    ASSERT_EQ(results.points.size(), 24U);
    for (const Point& point : results.points)
        EXPECT_EQ(point.status, point.configuration.defines.at(0).value == "40" ? Status::mismatch : Status::ok);
    EXPECT_LT(cost_of(results.points.at(best_point(results).value())), cost_of(results.default_point.value()));
}

}  // namespace
}  // namespace spillway::test
