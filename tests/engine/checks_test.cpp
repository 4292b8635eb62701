// How a changed source is checked before it may be named fastest. The launches are the test double's.

#include "engine/results/results_file.hpp"
#include "engine/results/verdict.hpp"
#include "engine/results/verdict_caveats.hpp"
#include "engine/sweep/comparison.hpp"
#include "engine/sweep/recommendation.hpp"
#include "engine/verify/bounds_check.hpp"
#include "tests/support/support.hpp"

namespace spillway::test {
namespace {

/// The test double takes 90 ms for the mode 90000, and far less for the modes that make it fail a check.
class SourceChecks : public testing::Test {
protected:
    static constexpr const char* with_shared_memory =
        "__global__ void k(int mode, float* out) { __shared__ float s[64]; s[threadIdx.x] = mode; __syncthreads(); "
        "out[threadIdx.x] = s[mode & 63]; }\n";

    Results swept(const std::string& modes, const AxesText& more = {},
                  const std::string& experiment = mode_experiment) {
        AxesText text = more;
        text.caps = "none";
        text.vary = {"MODE=" + modes};
        const Job job = job_of(with_shared_memory, experiment);
        return must(
            run_sweep(pool(), launcher, {job, must(parse_axes(text, job.experiment)), must(launcher.gpus())[0]}));
    }

    Launcher launcher{fake_worker()};
};

TEST_F(SourceChecks, EachFailureRefusesItsPointAndTheFastestOfTheRestIsNamed) {
    const Results results = swept("90000,105,106,107,108,80000");
    EXPECT_THAT(statuses_of(results),
                ElementsAre(Status::ok, Status::mismatch, Status::mismatch, Status::fault, Status::fault, Status::ok));
    EXPECT_THAT(results.points[1].cause, HasSubstr("does not write all of its output"));
    EXPECT_THAT(results.points[2].cause, HasSubstr("On a second set of data"));
    EXPECT_EQ(results.points[3].cause,
              "The kernel at line 1 writes up to 8 B past the end of 'out', which has 100 elements. Fix the index, or "
              "raise its count.");
    EXPECT_THAT(results.points[4].cause, HasSubstr("Is a __syncthreads() missing?"));
    EXPECT_EQ(best_point(results), 5U);
    const Results stored = must(parse_results(to_json(results)));
    EXPECT_THAT(stored.points[0].checks, ElementsAre(Check::output, Check::bounds));
    EXPECT_THAT(stored.points[2].checks, ElementsAre(Check::output, Check::written, Check::bounds));
    EXPECT_THAT(stored.points[5].checks,
                ElementsAre(Check::output, Check::written, Check::bounds, Check::second_data, Check::races));
}

TEST_F(SourceChecks, ASearchNamesOnlyAFinalistThatHasPassedThemAll) {
    const Results results = swept("90000,105,106,107,108,80000,85000", {.budget = "60s"},
                                  std::string(mode_experiment) + "[compile]\ndefines = ['MODE=90000']\n");
    ASSERT_TRUE(results.is_search());
    const Point& best = results.points.at(best_point(results).value());
    EXPECT_EQ(label_of(best.configuration), "MODE=80000, no cap");
    EXPECT_THAT(best.checks, Contains(Check::races));
}

TEST_F(SourceChecks, ABufferThatCouldNotBeCheckedLeavesTheSourceAsItIs) {
    const Results results = must(parse_results(to_json(swept("90000,109"))));
    EXPECT_THAT(results.points[1].unchecked, ElementsAre("out"));
    EXPECT_TRUE(verdict_on(results).value().leave_as_it_is);
    EXPECT_FALSE(recommendation_for(results));
    EXPECT_THAT(summary_of(results),
                AllOf(HasSubstr("but is not recommended"), HasSubstr("'out' could not be checked")));
}

TEST_F(SourceChecks, AVariantWithBuffersOfItsOwnHasNothingToBeComparedWith) {
    const Results results = swept("90000,80000", {}, "[args]\nmode = 'MODE'\nout.count = 'MODE'\n");
    EXPECT_EQ(best_point(results), 0U);
    EXPECT_THAT(results.points[1].checks, ElementsAre(Check::bounds));
    EXPECT_THAT(summary_of(results), HasSubstr("there is no output to compare it with"));
}

TEST_F(SourceChecks, APairIsTimedInTurnAndTheSecondIsCheckedAgainstTheFirst) {
    const Scratch scratch;
    Launcher logged({fake_worker().front(), "/dev/null", scratch / "rounds"});
    const auto job_with = [](int mode) {
        return job_of(mode_kernel, replace_all(mode_experiment, "'MODE'", std::to_string(mode)));
    };
    const Gpu gpu = must(logged.gpus())[0];
    const auto pair = must(time_pair(pool(), logged, job_with(9000), job_with(9050), gpu, {}));
    EXPECT_EQ(scratch.read("rounds"), "9000 9050 \n");
    EXPECT_EQ(change_in_time(pair[0].times, pair[1].times).difference, "+0.6%, a tie");
    EXPECT_EQ(must(time_pair(pool(), logged, job_with(9000), job_with(105), gpu, {}))[1].status, Status::mismatch);
}

TEST(ReplayWarning, NeedsBothFivePercentAndHalfAMicrosecond) {
    const auto warning = [](double replay_ms, double program_ms) {
        return replay_warning({{.time_in_program_ms = program_ms}, summarize({replay_ms})});
    };
    EXPECT_EQ(warning(1.04, 1), "");
    EXPECT_EQ(warning(0.0024, 0.002), "");
    EXPECT_THAT(warning(0.9, 1), HasSubstr("takes 10% less time than the launch did in the program"));
    EXPECT_THAT(warning(0.003, 0.002), HasSubstr("50% more"));
}

AssembledBoundsCopy bounds_copy_for(const std::string& source) {
    const Build build = build_of(source);
    return must(make_bounds_copy(pool().toolchain(), build, build.kernels.at(0), {.block = {32}}, {}));
}

TEST(BoundsCopy, FollowsEachAddressToItsArgumentOrVariable) {
    const BoundsCopy copy = bounds_copy_for(R"(struct View { int n; float* data; };
        __device__ float table[64];
        __global__ void k(View view, float* const* rows, float* a, float* b, bool flip) {
            const int i = threadIdx.x;
            view.data[i] = 1;
            table[i] = 2;
            rows[i][i] = 3;
            (flip ? a : b)[i] = 4;
        })")
                                .copy;
    std::map<int, AddressOrigin> stores;
    for (const auto& [site, origin] : std::views::zip(copy.sites, copy.layout.site_origins))
        if (site.stores) stores[site.location.line()] = copy.layout.origins.at(origin);
    EXPECT_EQ(stores.at(5), (AddressOrigin{{{0, 8}}}));
    EXPECT_EQ(stores.at(6), (AddressOrigin{{}, {0}}));
    EXPECT_EQ(stores.at(7), AddressOrigin{});
    EXPECT_EQ(stores.at(8), (AddressOrigin{{{2, 0}, {3, 0}}}));
    EXPECT_EQ(copy.layout.variables.at(0).bytes, 256U);
    EXPECT_EQ(copy.why_incomplete, "");
}

TEST(BoundsCopy, SaysWhatItCannotCheck) {
    EXPECT_EQ(
        bounds_copy_for("__global__ void k(int** out) { *out = (int*)malloc(8); **out = 1; }").copy.why_incomplete,
        "it allocates on the device heap");
}

TEST(BoundsCopy, AssemblesForOrdinaryKernels) {
    for (const char* file :
         {"kernels/tensor_product.cu", "kernels/histogram.cu", "profile/work.cu", "programs/launches.cu"}) {
        const Build build = must(compile_job(pool(), job_of_file(test_file(file))));
        ASSERT_TRUE(build.succeeded) << file;
        for (const Kernel& kernel : build.kernels)
            EXPECT_EQ(
                must(make_bounds_copy(pool().toolchain(), build, kernel, {.block = {32}}, {})).copy.why_incomplete, "")
                << kernel.name;
    }
}

}  // namespace
}  // namespace spillway::test
