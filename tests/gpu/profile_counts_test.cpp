#include "engine/listing/sass.hpp"
#include "engine/profile/ceilings.hpp"
#include "engine/profile/findings.hpp"
#include "tests/gpu/profile_test.hpp"

namespace spillway::test {
namespace {

class Counting : public ProfileTest {
protected:
    /// "kind:line" for each.
    std::vector<std::string> findings(const Job& job) {
        const Planned it = plan(job);
        const Counts counts = must(count(it, ProfileLevel::lines));
        const Listing sass = must(list_sass(pool().toolchain(), it.build, it.kernel));
        std::vector<std::string> places;
        for (const Finding& finding :
             findings_for({job.source, it.build, it.kernel, &sass, std::nullopt, &it.plan, &gpu(), &counts})) {
            places.push_back(fmt("{}:{}", finding_names[finding.kind], to_string(finding.location)));
            std::puts(fmt("{} {}: {}", it.kernel.name, places.back(), finding.evidence).c_str());
        }
        return places;
    }
};

TEST_F(Counting, FollowsDivergenceAndEarlyExits) {
    constexpr int n = 13;
    FloatWork wanted;
    std::uint64_t working = 0;
    for (std::uint64_t i = 0; i < threads; ++i) {
        if (i % 7 == 0) continue;
        ++working;
        wanted.fmas += i % n;
        (i % 3 == 0 ? wanted.multiplies : wanted.adds) += n;
    }
    const Planned divergent = plan(job_for("work.cu", "divergent", n));
    const Counts counts = count(divergent);
    EXPECT_THAT(counts.arithmetic, ElementsAre(wanted));
    EXPECT_EQ(counts.global_load_bytes, 4 * working);
    EXPECT_EQ(counts.global_store_bytes, 4 * working);
    EXPECT_EQ(counts.at(12)->executions, working);
    EXPECT_NEAR(*counts.at(12)->active_lanes(), 32.0 * 6 / 7, 0.01);
    EXPECT_EQ(counts.at(11)->split_branches, threads / 32);

    Toolchain without_ptxas = pool().toolchain();
    without_ptxas.ptxas.clear();
    EXPECT_THAT(must(count(divergent, ProfileLevel::lines, without_ptxas)).arithmetic, ElementsAre(wanted));
}

TEST_F(Counting, FollowsTheSourceSizeOfAnAsynchronousCopy) {
    if (gpu().capability < 80) GTEST_SKIP() << "cp.async needs sm_80.";
    const std::string source = R"cuda(__global__ void k(const float4* in, float4* out) {
        __shared__ float4 tile[32];
        const unsigned to = __cvta_generic_to_shared(tile + threadIdx.x);
        asm volatile("cp.async.ca.shared.global [%0], [%1], 0x10, SIZE;" ::"r"(to), "l"(in + threadIdx.x), "r"(threadIdx.x % 2 * 8));
        asm volatile("cp.async.wait_all;" ::: "memory");
        out[threadIdx.x] = tile[threadIdx.x];
    })cuda";
    for (const auto& [size, bytes] : {std::pair("0x10", 512U), {"0xC", 384U}, {"0", 0U}, {"%2", 128U}}) {
        const Job job = job_of(replace_all(source, "SIZE", size), "launch = { block = 32, grid = 1 }");
        EXPECT_EQ(count(plan(job)).global_load_bytes, bytes) << size;
    }
}

TEST_F(Counting, FollowsPredicates) {
    EXPECT_THAT(count(plan(job_for("work.cu", "predicated"))).arithmetic,
                ElementsAre(FloatWork{Precision::fp32, threads / 4, threads / 4 * 3}));
}

TEST_F(Counting, FollowsCallsAndGenericAddresses) {
    for (const CompileOptions& options : {CompileOptions{}, {.relocatable = true}, {.flags = {"-G"}}}) {
        const Counts counts = count(plan(job_for("work.cu", "calls", 1, usual_launch, options)));
        EXPECT_THAT(counts.arithmetic,
                    ElementsAre(FloatWork{Precision::fp32, threads / 4 * 3, threads / 4, threads / 2}));
        EXPECT_THAT(counts.not_understood, ElementsAre(NamedCount{"call vprintf", 1}));
        EXPECT_EQ(counts.global_store_bytes, threads / 4 * 3 * 4);
        const LineCounts& load = *counts.at(33);
        EXPECT_EQ(load.global, (Traffic{threads / 32, threads / 8, threads / 16}));
        EXPECT_EQ(load.shared.ratio(), 1);
    }
}

TEST_F(Counting, TellsPrecisionsApart) {
    if (gpu().capability < 80) GTEST_SKIP() << "bfloat16 needs capability 8.0.";
    EXPECT_THAT(
        count(plan(job_for("work.cu", "precisions"))).arithmetic,
        ElementsAre(FloatWork{Precision::half, 0, 0, 2 * threads}, FloatWork{Precision::bfloat16, 0, 0, 2 * threads},
                    FloatWork{Precision::fp64, threads, 0, threads}));
}

TEST_F(Counting, CountsMatrixProductsByShape) {
    if (gpu().capability != 90) GTEST_SKIP() << "wgmma needs capability 9.0.";
    EXPECT_THAT(count(plan(job_for("work.cu", "tensor"), "a")).matrix_flops,
                ElementsAre(NamedCount{"mma.m16n8k16.f16", threads / 32 * 2 * 16 * 8 * 16},
                            NamedCount{"wgmma.m64n8k16.bf16", threads / 128 * 2 * 64 * 8 * 16}));
    Job product = job_of_file(test_file("kernels/tensor_product.cu"));
    for (const char* size : {"args.M", "args.N", "args.K"}) product.experiment.settings[size] = {{"256"}};
    EXPECT_THAT(count(plan(product)).matrix_flops, ElementsAre(NamedCount{"wmma.m16n16k16.f16", 2ULL << 24U}));
}

TEST_F(Counting, LaunchesWhereTheBuildOnlyJustDoes) {
    const std::string full = fmt("block = [1024]\ngrid = [128]\nshared = {}\n", gpu().max_shared_bytes);
    EXPECT_EQ(count(plan(job_for("work.cu", "crowded", 3, full))).in(Precision::fp32).fmas, threads * 3 * 56);

    Planned grid = plan(job_for("work.cu", "cooperative", 1, std::string(usual_launch) + "cooperative = true\n"));
    LaunchConfig& config = grid.plan.call.config;
    config.grid.x =
        occupancy_of(grid.build.options.arch, grid.kernel.resources, config)->blocks_per_sm * gpu().multiprocessors;
    EXPECT_EQ(count(grid).flops(), config.grid.x * 256);
}

TEST_F(Counting, WithholdsCountsOnlyIfTheCopyIsToBlame) {
    const Counts counts = must(count(plan(job_for("work.cu", "reads_the_clock")), ProfileLevel::totals));
    EXPECT_THAT(counts.remarks, ElementsAre(HasSubstr("varies in 'out'")));

    // A copy of another kernel stands in for one that the probes have changed.
    const Planned plain = plan(job_for("work.cu", "predicated"));
    Job other = job_for("work.cu", "predicated");
    other.source.text = replace_all(other.source.text, "THREAD % 4))", "THREAD % 2))");
    const Planned changed = plan(other);
    const auto copy = must(make_counting_copy(pool().toolchain(), changed.build, changed.kernel, plain.plan.call.config,
                                              ProfileLevel::totals));
    must(prepare_launches(launcher, session(), plain.build, plain.plan));
    const Trial trial{must(make_launch(plain.build, plain.plan.call)), {.samples = 0}};
    EXPECT_TRUE(launcher.launch(trial).is_reference);
    EXPECT_THAT(error_of(count_launch(launcher, copy, plain.build, plain.kernel, plain.plan)),
                AllOf(HasSubstr("withheld"), HasSubstr("'out' differs from the uninstrumented launch")));
    const Outcome again = launcher.launch(trial);
    EXPECT_EQ(again.status, Status::ok);
    EXPECT_FALSE(again.is_reference);
}

TEST_F(Counting, UnderstandsOrdinaryKernels) {
    for (const auto& entry : fs::directory_iterator(test_file("kernels"))) {
        Job job = job_of_file(entry.path());
        for (const Kernel& kernel : must(compile_job(pool(), job)).kernels) {
            SCOPED_TRACE(job.kernel = kernel.signature);
            const Counts counts = must(count(plan(job), ProfileLevel::lines));
            EXPECT_THAT(counts.not_understood, IsEmpty());
            EXPECT_GT(counts.global_store_bytes, 0);
        }
    }
}

TEST_F(Counting, GivesTheSgemmItsDeclaredWork) {
    const Planned sgemm = plan(job_of_file(sgemm_path()));
    must(prepare_launches(launcher, session(), sgemm.build, sgemm.plan));
    ASSERT_EQ(launcher.launch({must(make_launch(sgemm.build, sgemm.plan.call)), {.samples = 0}}).status, Status::ok);
    for (const ProfileLevel level : {ProfileLevel::totals, ProfileLevel::lines}) {
        const auto start = Clock::now();
        const auto copy =
            must(make_counting_copy(pool().toolchain(), sgemm.build, sgemm.kernel, sgemm.plan.call.config, level));
        const auto made = Clock::now();
        const Counts counts = must(count_launch(launcher, copy, sgemm.build, sgemm.kernel, sgemm.plan));
        std::printf("%s: %.3f s to make the copy, %.3f s to count\n", level == ProfileLevel::lines ? "lines" : "totals",
                    Seconds(made - start).count(), Seconds(Clock::now() - made).count());
        EXPECT_EQ(static_cast<double>(counts.flops()), sgemm.plan.work.flops);
    }
}

TEST_F(Counting, LeadsToFindingsThatMendedTwinsLack) {
    const auto places = [&](const char* kernel, int n) { return findings(job_for("patterns.cu", kernel, n)); };
    EXPECT_THAT(places("transpose_plain", 1), ElementsAre(testing::StartsWith("bank_conflicts")));
    EXPECT_THAT(places("transpose_padded", 1), IsEmpty());
    EXPECT_THAT(places("branching", 1), ElementsAre(testing::StartsWith("divergence")));
    EXPECT_THAT(places("branching", 32), IsEmpty());
    EXPECT_THAT(places("gather", 2), ElementsAre(testing::StartsWith("uncoalesced")));
    EXPECT_THAT(places("gather", 1), IsEmpty());
    EXPECT_THAT(places("merged", 1), IsEmpty());
    // Lanes read Bs in pieces of 16 bytes that lie 32 apart, and Nsight Compute sees that conflict too.
    EXPECT_THAT(findings(job_of_file(sgemm_path())), ElementsAre("bank_conflicts:24"));
}

TEST_F(Counting, TurnsTheFieldUpdatesSlipsIntoFindings) {
    Job job = job_of_file(sgemm_path().parent_path().parent_path() / "field-update/field-update.cu");
    job.options.defines = {{"CARELESS", "1"}};
    EXPECT_THAT(findings(job), testing::UnorderedElementsAre(
                                   testing::StartsWith("divergence"), testing::StartsWith("constant_table"),
                                   testing::StartsWith("accidental_double"), testing::StartsWith("costly_math")));
    job.options.defines = {{"BRANCH_FREE", "1"}, {"TABLE", "__constant__"}};
    EXPECT_THAT(findings(job), IsEmpty());
}

TEST_F(Counting, TheCeilingsLieAboveTheSgemm) {
    const Scratch scratch;
    const auto start = Clock::now();
    const Ceilings ceilings = must(measure_ceilings(pool(), launcher, gpu(), {}, scratch / "cache"));
    std::printf("%s in %.2f s: %.0f single, %.0f double, %.0f half GFLOP/s; %.0f GB/s\n", gpu().name.c_str(),
                Seconds(Clock::now() - start).count(), ceilings.single_gflops, ceilings.double_gflops,
                ceilings.half_gflops.value_or(0), ceilings.memory_gb_per_s);
    if (gpu().capability >= 80) {
        EXPECT_GT(ceilings.tensor_half_gflops, ceilings.tensor_tf32_gflops);
        EXPECT_GT(ceilings.tensor_half_gflops, ceilings.single_gflops);
    }
    EXPECT_EQ(cached_ceilings(gpu(), scratch / "cache"), ceilings);
    EXPECT_LT(ceilings.double_gflops, ceilings.single_gflops);

    const Planned sgemm = plan(job_of_file(sgemm_path()));
    must(prepare_launches(launcher, session(), sgemm.build, sgemm.plan));
    const Outcome outcome = launcher.launch({must(make_launch(sgemm.build, sgemm.plan.call))});
    EXPECT_LT(*sgemm.plan.work.flops / outcome.samples_ms.at(0) / 1e6, ceilings.single_gflops);
}

}  // namespace
}  // namespace spillway::test
