#include "engine/optimize/optimize.hpp"

#include <csignal>

#include <sys/wait.h>
#include <unistd.h>

#include "engine/optimize/confirmation.hpp"
#include "engine/optimize/patch.hpp"
#include "engine/optimize/rewrite_search.hpp"
#include "engine/report/optimization_report.hpp"
#include "engine/source/text_file.hpp"
#include "tests/support/support.hpp"

namespace spillway::test {
namespace {

Rewrite rewrite_of(RewriteKind kind, std::size_t values) {
    return {.kind = kind, .values = std::vector<RewriteValue>(values)};
}

/// Rewrites 0, 1 and the third value of 3 gain only together, 4 gains alone, 2 does nothing, and 5 never runs.
class SearchOfRewrites : public testing::Test {
protected:
    Rewrites rewrites_{rewrite_of(RewriteKind::restrict_pointers, 1), rewrite_of(RewriteKind::constant_argument, 1),
                       rewrite_of(RewriteKind::constant_block, 1),    rewrite_of(RewriteKind::unroll, 4),
                       rewrite_of(RewriteKind::coarsening, 2),        rewrite_of(RewriteKind::alignment, 1)};
    RewriteSearch search_{rewrites_, [](const std::vector<RewriteSet>& batch, Clock::time_point) {
                              RewriteSetTimes times;
                              for (const RewriteSet& each : batch) {
                                  const bool has_all =
                                      each.contains(0) && each.contains(1) && each.contains(3) && each.at(3) == 2;
                                  times[each] = (has_all ? 0.5 : 1) * (each.contains(4) ? 0.9 : 1);
                                  if (each.contains(5)) times[each].reset();
                              }
                              return times;
                          }};
};

TEST_F(SearchOfRewrites, FindsWhatGainsTogetherAndTakesOutWhatDoesNotPay) {
    search_.explore(Clock::time_point::max());
    const RewriteSet best = search_.best();
    EXPECT_EQ(best, (RewriteSet{{0, 0}, {1, 0}, {3, 2}, {4, 0}}));
    EXPECT_EQ(search_.speedup_from(best, 0), 2);
    search_.exclude(RewriteKind::restrict_pointers);
    EXPECT_EQ(search_.best(), (RewriteSet{{4, 0}}));
}

TEST_F(SearchOfRewrites, TriesNothingAfterItsDeadline) {
    search_.explore(Clock::now());
    EXPECT_THAT(search_.best(), IsEmpty());
    EXPECT_THAT(search_.times(), IsEmpty());
    EXPECT_THAT(describe_no_gain(rewrites_, search_.times(), 1.03), HasSubstr("ran out after 0 of its 6 rewrites"));
    search_.explore(Clock::time_point::max());
    EXPECT_THAT(describe_no_gain(rewrites_, search_.times(), 1.03), HasSubstr("No rewrite"));
}

/// The test double takes longer for larger code, so it pays not to unroll.
Optimization optimized_in_mode(int mode) {
    const Job job = job_of(R"(__global__ void k(int mode, float* out) {
    #pragma unroll
    for (int i = 0; i < 64; ++i) out[i * threadIdx.x] = mode;
}
)",
                           fmt("[launch]\nblock = 32\ngrid = 1\n[args]\nmode = {}\nout = {{ count = 8000, fill = "
                               "'zeros' }}\n[compile]\ncompiler = 'nvrtc'\n",
                               mode));
    Launcher launcher(fake_worker());
    return must(optimize_job(pool(), launcher, job, {must(launcher.gpus()).front(), Seconds(3600)}, {}));
}

TEST(Optimizing, GivesACheckedPatchAndSaysThatItIsNotConfirmed) {
    const Optimization optimization = optimized_in_mode(50);
    EXPECT_THAT(optimization.patch, HasSubstr("-    #pragma unroll\n+    #pragma unroll "));
    const Json kernel = optimization_json(optimization)["kernels"][0];
    EXPECT_GT(kernel["speedup"], 1.2);
    EXPECT_TRUE(kernel["speedup_in_program"].is_null());
    EXPECT_EQ(kernel["edits"][0]["kind"], "unroll");
    EXPECT_THAT(optimization_text(optimization), HasSubstr("not confirmed in a program"));
}

TEST(Optimizing, OffersNothingThatFailsOnOtherData) {
    constexpr int needs_its_data = 106;
    const Optimization optimization = optimized_in_mode(needs_its_data);
    EXPECT_EQ(optimization.patch, "");
    EXPECT_FALSE(optimization.kernels.at(0).speedup);
    EXPECT_THAT(optimization_text(optimization), HasSubstr("On a second set of data"));
}

TEST(Patches, KeepEveryOtherByteAndApplyWithGit) {
    if (!find_on_path("git")) GTEST_SKIP() << "There is no git.";
    for (const auto& [before, after] : std::to_array<std::pair<std::string, std::string>>({
             {"a\nb x\nc", "a\nb y\nz\nc"},
             {"\xEF\xBB\xBF\xC3\xA9 x\r\nc\r\n", "\xEF\xBB\xBF\xC3\xA9 y\r\nz\r\nc\r\n"},
             {"a\r\nb\r\nc\n\xE9 x\r\n", "a\r\nb\r\nc\n\xE9 y\r\nz\r\n"},
         })) {
        const Scratch scratch;
        const fs::path path = scratch.write("my k.cu", before);
        const std::string text = must(read_text_file(path)).text;
        const auto files = must(file_changes({{{path, text.find('x'), text.find('x') + 1, "y\nz"}}, {{path, text}}}));
        scratch.write("k.patch", must(patch_text(files, path.parent_path())));
        EXPECT_EQ(must(run({{"git", "apply", "k.patch"}, path.parent_path()}, Seconds(20))).status, 0);
        EXPECT_EQ(scratch.read("my k.cu"), after);
        EXPECT_THAT(error_of(apply_changes(files)), HasSubstr("has changed since it was measured"));
    }
}

TEST(WorkTrees, ACopyIsBuiltAndPatchedAndTheProjectStaysAsItIs) {
    const Scratch scratch;
    fs::create_directory(scratch / "app");
    scratch.write("beside.h", "h");
    scratch.write("app/k.cu", "old");
    const auto tree = must(WorkTree::create(scratch / "app", BuildPlace::copy));
    must(tree->patch({{tree->folder() / "k.cu", "old", "new"}}, {}));
    must(tree->build("cat k.cu ../beside.h > built", {}));
    EXPECT_EQ(must(read_file(tree->folder() / "built")), "newh");
    EXPECT_EQ(scratch.read("app/k.cu"), "old");
    EXPECT_FALSE(is_present(scratch / "app/built"));
    EXPECT_FALSE(tree->holds(tree->folder() / "../beside.h"));
    EXPECT_THAT(error_of(tree->build("echo no rule; exit 2", {})), HasSubstr("status 2:\nno rule"));

    EXPECT_EQ(why_not_copied(scratch / "app", "make -j", "./app"), "");
    EXPECT_NE(why_not_copied(scratch / "app", "make -C ..", "./app"), "");
    EXPECT_NE(why_not_copied(scratch / "app", "make", scratch / "app/app"), "");
    scratch.write("app/CMakeCache.txt", "");
    EXPECT_THAT(why_not_copied(scratch / "app", "make", "./app"), HasSubstr("CMake"));
}

TEST(WorkTrees, AFilePatchedInPlaceIsRestoredAfterACrash) {
    const Scratch scratch;
    const fs::path path = scratch.write("k.cu", "old");
    const fs::path header = scratch.write("k.h", "a");
    fs::create_directory(scratch / "tmp");
    const pid_t child = fork();
    if (child == 0) {
        setenv("TMPDIR", (scratch / "tmp").c_str(), 1);
        const auto tree = WorkTree::create(path.parent_path(), BuildPlace::in_place);
        if (!tree || !(*tree)->patch({{path, "old", "new"}, {header, "a", "b"}}, {}) || scratch.read("k.cu") != "new")
            _exit(0);
        for (const auto& entry : fs::directory_iterator(scratch / "tmp"))
            fs::remove_all(entry);  // as another run would
        raise(SIGKILL);
    }
    int status = 0;
    waitpid(child, &status, 0);
    EXPECT_TRUE(WIFSIGNALED(status));
    for (int wait = 0; wait < 1000 && scratch.read("k.cu") != "old"; ++wait)
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
    EXPECT_EQ(scratch.read("k.cu"), "old");
    EXPECT_EQ(scratch.read("k.h"), "a");
}

TEST(Confirming, AGainMustShowInTheProgramAndCostOtherInstancesNoMore) {
    const auto run_with = [](std::uint64_t own_ns, std::uint64_t other_ns) {
        return CaptureReport{.kernels = {{.symbol = "_Z1kIiEvv", .timed_launches = 1, .total_ns = own_ns},
                                         {.symbol = "_Z1kIfEvv", .timed_launches = 1, .total_ns = other_ns}}};
    };
    const auto confirmed = [&](const CaptureReport& after) {
        KernelOptimization kernel{.name = "k<int>", .patched_name = "k<int>", .speedup = 2, .edits = {{}}};
        confirm(kernel, run_with(1000, 500), after);
        return headline_of(kernel);
    };
    EXPECT_EQ(confirmed(run_with(800, 500)), "1.25× faster");
    for (const CaptureReport& after : {run_with(995, 500), run_with(800, 900), CaptureReport{}})
        EXPECT_THAT(confirmed(after), Not(HasSubstr("×")));
    EXPECT_EQ(difference_between({.printed = "0 errors"}, {.printed = "0 errors"}), "");
    EXPECT_THAT(difference_between({.printed = "PASS"}, {.printed = "FAIL"}), HasSubstr("fail"));
    EXPECT_THAT(difference_between({}, {.end = {1}}), HasSubstr("status 1"));
}

}  // namespace
}  // namespace spillway::test
