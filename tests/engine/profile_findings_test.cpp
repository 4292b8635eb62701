#include "engine/job/launching.hpp"
#include "engine/listing/sass.hpp"
#include "engine/profile/findings.hpp"
#include "tests/support/support.hpp"

namespace spillway::test {
namespace {

/// "kind:line" for each.
std::vector<std::string> places_of(const std::vector<Finding>& findings) {
    std::vector<std::string> places;
    for (const Finding& finding : findings) {
        EXPECT_THAT((std::vector{title_of(finding.kind), finding.evidence, finding.advice}), Not(Contains("")));
        places.push_back(fmt("{}:{}", finding_names[finding.kind], to_string(finding.location)));
    }
    return places;
}

struct Lesson {
    std::string kernel;
    std::string kind;
    bool needs_sass = false;
};

class SampleFindings : public testing::TestWithParam<Lesson> {
protected:
    std::vector<std::string> places(bool is_mended) const {
        const Build build = build_of(source.text, {.defines = {{"MENDED", is_mended ? "1" : "0"}}});
        const Kernel& kernel = *must(find_kernel(build, GetParam().kernel));
        const Listing sass = GetParam().needs_sass ? must(list_sass(pool().toolchain(), build, kernel)) : Listing();
        LaunchPlan plan{.call = {.config = {.block = {256}}}};
        plan.workload.buffers = {{.name = "weights", .symbol = "weights", .is_constant = is_mended, .count = 64}};
        auto findings = findings_for({source, build, kernel, &sass, std::nullopt, &plan});
        std::erase_if(findings, [](const Finding& finding) { return finding.kind == FindingKind::occupancy_step; });
        return places_of(findings);
    }

    const Source source = job_of_file(test_file("profile/lessons.cu")).source;
};

TEST_P(SampleFindings, HaveTheirFindingAndTheirTwinsNone) {
    const auto line = std::ranges::count(before(source.text, "<- " + GetParam().kernel), '\n') + 1;
    EXPECT_THAT(places(false), ElementsAre(fmt("{}:{}", GetParam().kind, line)));
    EXPECT_THAT(places(true), IsEmpty());
}

INSTANTIATE_TEST_SUITE_P(Findings, SampleFindings,
                         testing::Values(Lesson{"spills", "spills", true}, Lesson{"local_array", "local_array", true},
                                         Lesson{"accidental_double", "accidental_double"},
                                         Lesson{"root", "costly_math"}, Lesson{"sine", "costly_math", true},
                                         Lesson{"third", "costly_math"}, Lesson{"wrap", "costly_math", true},
                                         Lesson{"common_value", "common_value"},
                                         Lesson{"repeated_load", "repeated_load"},
                                         Lesson{"constant_table", "constant_table"}),
                         [](const auto& lesson) { return lesson.param.kernel; });

std::vector<Finding> findings_of(const Job& job) {
    const Build build = must(compile_job(pool(), job));
    const Kernel& kernel = *must(find_kernel(build, job.kernel));
    const Listing sass = must(list_sass(pool().toolchain(), build, kernel));
    const LaunchPlan plan = must(planning_of(job).plan);
    const Gpu gpu{.multiprocessors = 100};
    return findings_for({job.source, build, kernel, &sass, std::nullopt, &plan, &gpu});
}

TEST(Findings, CleanKernelsHaveNone) {
    const std::string lessons = must(read_file(test_file("profile/lessons.cu")));
    EXPECT_THAT(
        places_of(findings_of(job_of(lessons, "kernel = 'clean'\n[launch]\ngrid = [500]\n[args]\nin.count = 16"))),
        IsEmpty());
    EXPECT_THAT(places_of(findings_of(job_of_file(sgemm_path()))), IsEmpty());
}

TEST(Findings, PrintfAndAMathFunctionAreNoArrays) {
    const auto places = [](const std::string& source) {
        return places_of(findings_of(job_of(source, "launch.grid = 500", {.defines = {{"CHATTY", "1"}}})));
    };
    const auto is_array = testing::StartsWith("local_array");
    EXPECT_THAT(places(must(read_file(case_file("cold-printf/k.cu")))), Not(Contains(is_array)));
    EXPECT_THAT(places("__global__ void k(float* p) { p[threadIdx.x] = y1f(p[threadIdx.x]); }"),
                Not(Contains(is_array)));
    EXPECT_THAT(places("__global__ void k(float* p, int n) { float a[40]; for (int i = 0; i < 40; ++i) a[i] = p[i];"
                       "*p = sinf(a[n]); }"),
                Contains(is_array));
}

TEST(Findings, AdviceOnSpillsNamesTheLimitThatTheBuildHas) {
    const std::string source = must(read_file(case_file("outer-loop/k.cu")));
    const auto advice = [](const std::string& text, Cap cap) {
        const Build build = build_of(text, {.arch = {80}, .cap = cap});
        const Listing sass = must(list_sass(pool().toolchain(), build, build.kernels.at(0)));
        return findings_for({{"/nowhere/test.cu", text}, build, build.kernels[0], &sass}).at(0).advice;
    };
    EXPECT_THAT(advice(source, 24), testing::StartsWith("Raise the cap, or"));
    EXPECT_THAT(advice(replace_all(source, "void k", "void __launch_bounds__(1024, 2) k"), none),
                testing::StartsWith("Loosen __launch_bounds__, or"));
}

TEST(Findings, AWaitForLoadsNamesTheMemoryThatTheLineReads) {
    const Source source = job_of_file(sgemm_path()).source;
    const Build build = build_of(source.text);
    const Listing sass = must(list_sass(pool().toolchain(), build, build.kernels.at(0)));
    TimeProfile stored{.whole = {.stalls = {{Stall::long_scoreboard, 0.3}, {Stall::short_scoreboard, 0.3}}},
                       .lines = {{{10}, {.caused = 0.2}}, {{24}, {.caused = 0.3}}}};
    TimeProfile sampled = stored;
    sampled.rows.resize(sass.size());
    for (const auto& [line, opcode] : {std::pair(10, "LDG"), std::pair(24, "LDS")}) {
        const auto load = std::ranges::find_if(sass, [&](const ListingLine& row) {
            return row.location().line() == line && row.text.starts_with(opcode);
        });
        sampled.rows.at(load - sass.begin()).caused = stored.at({line}).caused;
    }
    for (const TimeProfile* time : {&stored, &sampled}) {
        const auto findings =
            findings_for({.source = source, .build = build, .kernel = build.kernels[0], .sass = &sass, .time = time});
        ASSERT_EQ(findings.size(), 2U);
        EXPECT_THAT(findings[0].evidence, HasSubstr("30% of the time waiting for what this line loads from shared"));
        EXPECT_EQ(findings[0].advice, "");
        EXPECT_THAT(findings[1].evidence, HasSubstr("20% of the time waiting for what this line loads from global"));
        EXPECT_THAT(findings[1].advice, HasSubstr("independent loads"));
    }
}

TEST(Findings, ALaunchOrARegisterCountHasItsMendedTwinToo) {
    const auto with = [](const std::string& launch) {
        return places_of(findings_of(job_of(
            "__global__ void k(float* p) { p[blockIdx.x * blockDim.x + threadIdx.x] = 1; }", "launch = " + launch)));
    };
    EXPECT_THAT(with("{ block = 100, grid = 500 }"), ElementsAre("block_size:1"));
    EXPECT_THAT(with("{ block = 32, grid = 500 }"), ElementsAre("block_size:1"));
    EXPECT_THAT(with("{ block = 128, grid = 8 }"), ElementsAre("small_grid:1"));
    EXPECT_THAT(with("{ block = 128, grid = 500 }"), IsEmpty());

    const Job field = job_of_file(sample_path("field-update"));
    EXPECT_THAT(places_of(findings_of(must(with_configuration(field, {.variant = "8 cells"})))),
                ElementsAre("occupancy_step:43"));
    EXPECT_THAT(places_of(findings_of(must(with_configuration(field, {.variant = "4 cells"})))), IsEmpty());
}

TEST(Findings, ADoubleAfterALoopIsOnItsOwnLine) {
    const std::string source = R"(__global__ void k(float* p, int n) {
float s = 0;
for (int r = 0; r < n; ++r)
s = s * s + p[r];
p[threadIdx.x] = s * 0.1;
})";
    EXPECT_THAT(places_of(findings_of(job_of(source, "launch.grid = 500"))), Contains("accidental_double:5"));
}

TEST(Findings, ATableIsFollowedFromItsArgumentUnlessItIsWritten) {
    const std::string source =
        "struct Taps { int n; float* at; };\n"
        "__global__ void k(float* x, Taps taps) {\n"
        "    x[threadIdx.x] *= taps.at[blockIdx.x % 8];\n"
        "    if (WRITES) taps.at[0] = 1;\n"
        "}";
    const std::string experiment = "[launch]\ngrid = [500]\n[args]\ntaps = { n = 8, at.count = 8 }";
    EXPECT_THAT(findings_of(job_of(source, experiment, {.defines = {{"WRITES", "0"}}})),
                ElementsAre(testing::Field(&Finding::evidence, HasSubstr("'taps.at' (32 B) is only read"))));
    EXPECT_THAT(findings_of(job_of(source, experiment, {.defines = {{"WRITES", "1"}}})), IsEmpty());
}

/// Rules that read only numbers, which these tests set. The GPU tests have kernels for those that need counts.
class NumberRules : public testing::Test {
protected:
    std::vector<Finding> findings() const {
        return findings_for({source, build, kernel, nullptr, std::nullopt, &plan, &gpu, &counts, step});
    }

    const Source source{"/nowhere/test.cu", "\n__global__ void k(float* p) {\n    *p = 1;\n}"};
    const Build build = build_of(source.text);
    Kernel kernel = build.kernels.at(0);
    LaunchPlan plan{.call = {.config = {.grid = {1000}, .block = {256}}}};
    Gpu gpu{.name = "GPU", .multiprocessors = 100};
    Counts counts{.level = ProfileLevel::lines, .lines = {{{3}, 3200, 1000, 32000}}};
    std::optional<MeasuredStep> step;
};

TEST_F(NumberRules, JudgeTheBlockAndTheGrid) {
    LaunchConfig& config = plan.call.config;
    EXPECT_THAT(findings(), IsEmpty());
    config.block = {100};
    EXPECT_THAT(findings().at(0).evidence, HasSubstr("takes 128 lanes"));
    config.block = {32};
    EXPECT_THAT(findings().at(0).evidence, HasSubstr("allow 50% occupancy, and blocks of 256 would allow 100%"));
    config.grid = {10};
    EXPECT_THAT(places_of(findings()), ElementsAre("small_grid:2", "block_size:2"));
}

TEST_F(NumberRules, SayWhetherAnOccupancyStepPaidOnlyIfThatWasMeasured) {
    kernel.resources.registers = 64;
    EXPECT_THAT(findings(), IsEmpty());
    kernel.resources.registers = 66;
    EXPECT_THAT(findings().at(0).evidence, AllOf(HasSubstr("2 registers fewer gives 50%"), Not(HasSubstr("pay"))));
    step = {2.0, 64, 1.5};
    EXPECT_THAT(findings().at(0).evidence, HasSubstr("it pays: 1.5 ms with 64 registers, against 2 ms"));
    step = {2.0, 64, 2.5};
    EXPECT_THAT(findings().at(0).evidence, HasSubstr("it does not pay"));
}

TEST_F(NumberRules, RankWastefulAccessesAndPassOverSlightOnes) {
    counts.accesses = {{.location = {3}, .is_shared = true, .traffic = {100, 200, 100}},
                       {.location = {3}, .traffic = {100, 3200, 400}}};
    EXPECT_THAT(places_of(findings()), ElementsAre("uncoalesced:3"));
    counts.accesses[0].traffic.cost = 3200;
    EXPECT_THAT(places_of(findings()), ElementsAre("bank_conflicts:3", "uncoalesced:3"));
    counts.accesses = {{.location = {3}, .is_shared = true, .traffic = {100, 400, 400}},
                       {.location = {3}, .traffic = {100, 500, 400}}};
    EXPECT_THAT(findings(), IsEmpty());
}

TEST_F(NumberRules, BlameABranchOnlyIfLanesAreIdle) {
    counts.lines[0].branches = counts.lines[0].split_branches = 100;
    EXPECT_THAT(findings(), IsEmpty());
    counts.lines[0].thread_instructions /= 2;
    EXPECT_THAT(places_of(findings()), ElementsAre("divergence:3"));
}

}  // namespace
}  // namespace spillway::test
