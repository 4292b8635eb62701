#include "engine/results/verdict.hpp"

#include <QAbstractButton>
#include <QApplication>
#include <QClipboard>

#include "engine/sweep/profiling.hpp"
#include "tests/gpu/gpu_test.hpp"
#include "tests/support/window.hpp"

namespace spillway::test {
namespace {

using Context = GpuTest;

TEST_F(Context, TheSgemmsFlopAreCountedExactlyForEveryCap) {
    Job job = job_of_file(sgemm_path());
    job.experiment.settings.erase("work.flops");
    const Results results = sweep(job, "80,none");
    for (const Point& point : results.points) EXPECT_EQ(point.work.flops, 2.0 * 4096 * 4096 * 4096);
    EXPECT_THAT(results.remarks, IsEmpty());
}

TEST_F(Context, NsightComputeAddsAchievedOccupancyAndPointsStayUnderTheRoofs) {
    if (const auto ncu = find_ncu(pool().toolchain()); !ncu) SKIP_AS_MISSING(ncu.error().message);
    Results results = sweep(job_of_file(sample_path("field-update")), {.caps = std::vector<Cap>{64, std::nullopt},
                                                                       .programs = {variant_axis({"8 cells"})},
                                                                       .padding = PaddingSweep::on});
    Launcher launcher;
    must(add_ceilings(pool(), launcher, results, gpu(), {}));
    const auto added = add_hardware_counts(pool(), local_worker_command(), results, gpu(), {});
    SKIP_WITHOUT_RIGHTS(added);
    must(added);
    for (const Point& point : results.points) {
        EXPECT_THAT(point.hardware->achieved_occupancy.value() / point.occupancy->fraction,
                    AllOf(testing::Gt(0.6), testing::Lt(1.02)));
        EXPECT_NEAR(*value_of(point, Measure::dram) * 1e6 / *point.work.bytes, 1, 0.1);
        EXPECT_LT(*value_of(point, Measure::gbps), 1.1 * results.ceilings->memory_gb_per_s);
    }
}

using VerdictWindow = WindowTest;

TEST_F(VerdictWindow, ApplyKeepsTheSgemmsGainAndTheNextVerdictIsToLeaveIt) {
    if (!gpus() || gpus()->front().capability != 90)
        GTEST_SKIP() << "It needs an sm_90 GPU, where the best cap is known.";
    start();
    window->open(sgemm_path());
    wait_for_build();
    const std::string before = source();
    sweep("80,96,112,none");
    EXPECT_THAT(label("summary"),
                AllOf(testing::StartsWith("Fastest: cap 112"), HasSubstr("occupancy is not the reason")));
    EXPECT_THAT(label("offer"), HasSubstr("__maxnreg__(112) gives 110 registers and measured"));
    trigger("Profile this build");
    wait_until([this] { return bench().profiler.counts() != nullptr && bench().profiler.is_current(); });
    trigger("Show Instructions");
    screenshot("profile");
    trigger("Tune");
    find<QAbstractButton>("Copy flags").click();
    EXPECT_EQ(QApplication::clipboard()->text(), "--maxrregcount=112");

    find<QAbstractButton>("Apply").click();
    wait_for_build();
    EXPECT_EQ(source(), replace_all(before, "void sgemm", "void __maxnreg__(112) sgemm"));
    sweep("80,96,112,none");
    EXPECT_THAT(label("summary"), testing::StartsWith("Leave it as it is"));
    editor().undo();
    EXPECT_EQ(source(), before);
}

}  // namespace
}  // namespace spillway::test
