#include "tests/gpu/gpu_test.hpp"

namespace spillway::test {
namespace {

using GpuPtx = GpuTest;

TEST_F(GpuPtx, IsSweptAndCounted) {
    const Results results = sweep(job_of(must(read_file(case_file("binaries/scale.ptx"))),
                                         "launch.grid = 8\nargs.count = 1000\nargs.factor = 2\nargs.data.count = 1000"),
                                  "32,none");
    EXPECT_THAT(statuses_of(results), testing::Each(Status::ok));
    EXPECT_EQ(results.points.at(0).work.flops, 1000);
}

}  // namespace
}  // namespace spillway::test
