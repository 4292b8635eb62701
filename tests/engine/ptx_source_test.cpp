#include <set>

#include "engine/listing/profiled_lines.hpp"
#include "engine/listing/ptx.hpp"
#include "engine/listing/sass.hpp"
#include "engine/profile/time_profile.hpp"
#include "engine/source/kernel_name.hpp"
#include "tests/support/support.hpp"

namespace spillway::test {
namespace {

std::string scale_ptx() {
    return must(read_file(case_file("binaries/scale.ptx")));
}

std::vector<std::string> parameters_of(const std::string& ptx) {
    const Job job = job_of(ptx);
    std::vector<std::string> parameters;
    const Interface interface = must(pool().describe(job.source, must(compile_job(pool(), job))));
    for (const Member& each : interface.kernels.at(0).parameters)
        parameters.push_back(each.type.name + " " + each.name);
    return parameters;
}

TEST(PtxSource, GivesTheFiguresOfTheBuildThatItCameFrom) {
    const Build whole = must(compile_job(pool(), job_of_file(case_file("binaries/kernels.cu"))));
    const Build again = build_of(whole.ptx);
    EXPECT_EQ(again.compiler, Compiler::ptxas);
    ASSERT_EQ(again.kernels.size(), 4U);
    for (std::size_t i = 0; i < 4; ++i) {
        EXPECT_EQ(again.kernels[i].signature, whole.kernels[i].signature);
        EXPECT_EQ(again.kernels[i].resources, whole.kernels[i].resources);
    }
}

TEST(PtxSource, TakesACapAndSaysThatThePtxIsFixed) {
    const Build capped = build_of(must(compile_job(pool(), job_of_file(sgemm_path()))).ptx, {.cap = 40});
    EXPECT_EQ(capped.kernels.at(0).resources.registers, 40);
    EXPECT_TRUE(capped.kernels[0].resources.spills());
    EXPECT_THAT(notes_on(capped, capped.kernels[0]), Contains(HasSubstr("fixed PTX")));
}

TEST(PtxSource, LinksSassToItsLinesAndToTheirSource) {
    const Build build = build_of(scale_ptx());
    ASSERT_EQ(build.kernels.size(), 1U);
    EXPECT_EQ(build.kernels[0].location.line(), 9);
    const Listing sass = must(list_sass(pool().toolchain(), build, build.kernels[0]));
    const auto multiply =
        std::ranges::find_if(sass, [](const ListingLine& line) { return line.text.starts_with("FMUL"); });
    ASSERT_NE(multiply, sass.end());
    EXPECT_EQ(origin_comment(*multiply), "// line 28, scale.py:4");
}

TEST(PtxSource, TimeAddsUpByTheLinesThatItWasGeneratedFrom) {
    const Build build = build_of(scale_ptx());
    const Listing sass = must(list_sass(pool().toolchain(), build, build.kernels[0]));
    Sampled sampled{1};
    std::set<std::string> lines;
    for (const ListingLine& line : sass) {
        if (!line.address || !line.origin) continue;
        sampled.samples.push_back({"scale", *line.address, Stall::wait, 400});
        lines.insert(to_string(line.location()));
    }
    EXPECT_GT(must(time_profile_of(sampled, sass)).lines.size(), lines.size());
    EXPECT_EQ(must(time_profile_of(sampled, with_profiled_lines(sass, build))).lines.size(), lines.size());
}

TEST(PtxSource, ALibrarysLineIsShownWhereNoOtherIsKnown) {
    const Build build = build_of(replace_all(scale_ptx(), "scale.py", "/lib/triton/language/standard.py"));
    EXPECT_THAT(to_text(list_ptx(build, "scale")), HasSubstr("// line 28, standard.py:4"));
}

TEST(PtxSource, ParametersComeFromNamesDeclarationsAndLoads) {
    EXPECT_THAT(parameters_of(scale_ptx()), ElementsAre("float* data", "float factor", "uint32 count"));
    const std::string body = "void k(const double* in, long long n, short* out) { out[n] = in[n]; }";
    EXPECT_THAT(parameters_of(build_of("__global__ " + body).ptx),
                ElementsAre("double* param_0", "int64 param_1", "int16* param_2"));
    EXPECT_THAT(parameters_of(build_of("extern \"C\" __global__ " + body).ptx),
                ElementsAre("double* param_0", "uint64 param_1", "void* param_2"));
}

TEST(PtxSource, IsLaunchedAsItsExperimentSays) {
    const Planning planning =
        planning_of(job_of(scale_ptx(), "launch.grid = 8\nargs.count = 1000\nargs.data.count = 1000"));
    const LaunchPlan plan = must(planning.plan);
    EXPECT_EQ(plan.call.config.block, Dim3{128});
    EXPECT_EQ(plan.workload.buffers.at(0).bytes(), 4000U);
}

TEST(PtxSource, ErrorsNameItsLineOrItsTarget) {
    const Build broken = build_of(replace_all(scale_ptx(), "mul.f32", "mull.f32"));
    EXPECT_THAT(first_error(broken), AllOf(HasSubstr(":28: error"), HasSubstr("mull")));
    EXPECT_THAT(first_error(build_of(scale_ptx(), {.arch = {75}})), HasSubstr("has .target sm_80"));
}

TEST(PtxSource, ACommentMayBeInAnyLanguage) {
    EXPECT_TRUE(build_of("// Gr\u00F6\u00DFe\n" + scale_ptx()).succeeded);
}

TEST(PtxSource, ANewerVersionIsAssembledWithAWarning) {
    const Build build = build_of(replace_all(scale_ptx(), ".version 8.0", ".version 19.9"));
    EXPECT_TRUE(build.succeeded);
    EXPECT_THAT(to_string(build.diagnostics.at(0)), HasSubstr("warning: The file is PTX ISA 19.9"));
}

TEST(KernelNames, AVeryLongSymbolIsReadable) {
    const std::string name(1500, 'k');
    EXPECT_EQ(readable_signature("_Z1500" + name + "Pf"), name + "(float*)");
}

}  // namespace
}  // namespace spillway::test
