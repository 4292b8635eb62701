#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "engine/instrument/totals.hpp"
#include "engine/job/launching.hpp"
#include "engine/listing/sass.hpp"
#include "engine/profile/ceilings.hpp"
#include "engine/profile/counting.hpp"
#include "engine/profile/nsight.hpp"
#include "engine/worker/launcher.hpp"
#include "tests/support/support.hpp"

namespace spillway::test {
namespace {

Operation meaning_of(std::string_view text) {
    return operation_of(parse_statements(text).at(0));
}

TEST(Statements, AreFoundWhereverInlineAssemblyPutsThem) {
    const auto statements = parse_statements(
        ".loc\t1 9 2\n{ .reg .pred p; again: @!p ld.shared::cta.v2.f32 {a, b}, [r+-4]; } // no; more\n"
        "call.uni (out), /* ; */\nf,\n(x, y);",
        10);
    ASSERT_EQ(statements.size(), 4);
    EXPECT_EQ(statements[0].kind, LineKind::directive);
    EXPECT_EQ(statements[1].text, "again");
    EXPECT_EQ(statements[2].guard, "!p");
    EXPECT_TRUE(statements[2].has("shared"));
    EXPECT_FALSE(statements[2].has("share"));
    EXPECT_EQ(statements[2].address(), "r+-4");
    EXPECT_THAT(statements[3].operands, ElementsAre("(out)", "f", "(x, y)"));
    EXPECT_EQ(statements[3].ptx_line, 12);
}

RC_GTEST_PROP(Statements, AreReadBackHoweverTheyAreSpaced, ()) {
    using Words = std::vector<std::string>;
    const auto any_of = [](const Words& words) { return *rc::gen::elementOf(words); };
    const auto gap = [&] { return any_of({" ", "\t", "\n", " /* ;, */ ", " // ;,\n"}); };
    std::string text;
    std::vector<Words> wanted;
    for (int i = *rc::gen::inRange(0, 8); i > 0; --i) {
        Words parts{any_of({"", "%p1", "!p"}), any_of({"ret", "add.f32", "ld.shared::cta.v2.b32"})};
        text += any_of({"", "{", "}", "$L__1:", ".reg .b32 r<2>;", ".loc 1 2 3\n"}) + gap();
        text += (parts[0].empty() ? "" : "@" + parts[0] + gap()) + parts[1];
        for (int left = *rc::gen::inRange(0, 4); left > 0; --left)
            text += gap() + parts.emplace_back(any_of({"%r1", "[a+-4]", "{x, y}", "(p, q)"})) + (left > 1 ? "," : "");
        text += gap() + ";";
        wanted.push_back(parts);
    }
    std::vector<Words> found;
    for (const Statement& statement : parse_statements(text)) {
        if (statement.kind != LineKind::instruction) continue;
        Words& parts = found.emplace_back(Words{std::string(statement.guard), std::string(statement.opcode)});
        for (const auto operand : statement.operands) parts.emplace_back(operand);
    }
    RC_ASSERT(found == wanted);

    for (int i = text.empty() ? 0 : 4; i > 0; --i)
        text[*rc::gen::inRange<std::size_t>(0, text.size())] = *rc::gen::arbitrary<char>();
    for (const Statement& statement : parse_statements(text)) {
        RC_ASSERT(text.contains(statement.text));
        RC_ASSERT(operation_of(statement).arithmetic.flops() <= 2U);
    }
}

TEST(Operations, HaveTheirWork) {
    EXPECT_EQ(meaning_of("fma.rn.f16x2 a, b, c, d").arithmetic, (FloatWork{Precision::half, 0, 0, 2}));
    EXPECT_EQ(meaning_of("sub.rn.bf16 a, b, c").arithmetic, (FloatWork{Precision::bfloat16, 1}));
    EXPECT_EQ(meaning_of("div.rn.f64 a, b, c").arithmetic, (FloatWork{Precision::fp64, 0, 0, 0, 1}));
    EXPECT_EQ(meaning_of("max.f32 a, b, c").arithmetic.flops(), 0);
    EXPECT_EQ(meaning_of("mad.lo.s32 a, b, c, d").integer_operations, 2);
    EXPECT_EQ(meaning_of("and.pred a, b, c").integer_operations, 0);
    EXPECT_EQ(meaning_of("mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32").arithmetic,
              (FloatWork{.precision = Precision::tf32, .matrix_flops = 2 * 16 * 8 * 8 / 32}));
    EXPECT_EQ(meaning_of("mma.sync.aligned.m16n8k32.row.col.s32.s8.s8.s32").integer_operations, 2 * 16 * 8);
    EXPECT_EQ(meaning_of("wmma.mma.sync.aligned.row.col.m16n16k16.f32.f32").matrix_shape, "wmma.m16n16k16.f16");
    EXPECT_EQ(meaning_of("wgmma.mma_async.sync.aligned.m64n8k32.f32.e4m3.e5m2").arithmetic,
              (FloatWork{.precision = Precision::narrow, .matrix_flops = 2 * 64 * 8 * 32 / 128}));
    EXPECT_EQ(meaning_of("ld.global.nc.L2::128B.v4.f32 {a, b, c, d}, [p]").access->bytes, 16);
    EXPECT_EQ(meaning_of("wmma.load.a.sync.aligned.row.m32n8k16.global.f16 {a}, [p], s").access->bytes, 32);
    EXPECT_EQ(meaning_of("cp.async.cg.shared.global [s], [g], 16, 16").access->address, 1);
    for (const char* size : {"4", "0x4", "0x04U"})
        EXPECT_EQ(meaning_of(fmt("cp.async.ca.shared.global [s], [g], 0x10, {}", size)).access->bytes, 4) << size;
    EXPECT_FALSE(meaning_of("ld.local.f32 a, [p]").access);
    for (const char* text : {"tex.2d.v4.f32.f32 {a}, [t, {x, y}]", "cp.async.bulk.global.shared::cta [g], [s], 16",
                             "tcgen05.mma.cta_group::1.kind::f16 [d], a, b", "novel.f32 a, b"})
        EXPECT_FALSE(meaning_of(text).is_understood) << text;
}

/// nvdisasm takes half a second a kernel, and only says which accesses were merged.
void expect_to_assemble(const Build& build, const Kernel& kernel) {
    const Scratch scratch;
    const Instrumented copy = must(instrument(build, kernel, ProfileLevel::lines, 64, {{.text = "NOP"}}));
    for (const Site& site : copy.sites) EXPECT_TRUE(site.operation.is_understood) << site.name;
    const Finished ptxas = must(run({{pool().toolchain().ptxas, scratch.write("copy.ptx", copy.ptx), "-o", "/dev/null",
                                      "-e", kernel.symbol, "-arch", build.options.arch.name()}},
                                    Seconds(60)));
    EXPECT_EQ(ptxas.status, 0) << kernel.name << ": " << ptxas.output;
}

TEST(CountingCopy, AssemblesForVariedKernels) {
    std::vector<Job> jobs{job_of_file(sgemm_path()), job_of_file(test_file("profile/work.cu"))};
    jobs.back().options.arch = {90, "a"};
    for (const char* name : {"histogram", "layernorm", "nbody", "reduction", "tensor_product"})
        jobs.push_back(job_of_file(test_file(fmt("kernels/{}.cu", name))));
    for (const Job& job : jobs) {
        const Build build = must(compile_job(pool(), job));
        ASSERT_THAT(build.kernels, Not(IsEmpty())) << job.source.path << first_error(build);
        for (const Kernel& kernel : build.kernels) expect_to_assemble(build, kernel);
    }
}

TEST(CountingCopy, AssemblesWhateverTheBuildsOptions) {
    const std::string source = R"(
        __device__ __noinline__ float f(const float* p, int n) { return n > 1 ? f(p + 1, n - 1) * f(p, n - 2) : *p; }
        __global__ void __launch_bounds__(64, 2) k(float* p, int n) {
            __shared__ float s[64];
            asm("{ .reg .b32 a<2>; mov.b32 a1, %0; st.shared.f32 [a1+4], 0f00000000; }" ::"r"(n));
            p[0] = f(s, n) + f(p, n);
        })";
    for (const CompileOptions& options :
         {CompileOptions{.arch = {75}, .cap = 24}, {.relocatable = true}, {.flags = {"-G"}}, {.arch = {120}}}) {
        const Build build = build_of(source, options);
        const auto copy = make_counting_copy(pool().toolchain(), build, build.kernels.at(0), {.block = {1024}},
                                             options.cap ? ProfileLevel::totals : ProfileLevel::lines);
        EXPECT_THAT(must(copy).instrumented->ptx, AllOf(HasSubstr(".maxnreg 64"), Not(HasSubstr(".maxntid"))));
    }
}

TEST(CountingCopy, TakesLoadsAsPtxasMergedThem) {
    const Build build = must(compile_job(pool(), job_of_file(test_file("profile/patterns.cu"))));
    const Kernel& kernel = *must(find_kernel(build, "merged"));
    const Instrumented copy =
        must(instrument(build, kernel, ProfileLevel::lines, 64, must(list_sass(pool().toolchain(), build, kernel))));
    std::vector<bool> probed;
    for (const Site& site : copy.sites)
        if (const auto& access = site.operation.access; access && access->loads)
            probed.push_back(site.bank_passes.has_value());
    EXPECT_THAT(probed, testing::UnorderedElementsAre(true, false, false, false));
}

class FakeCounting : public testing::Test {
protected:
    Result<Counts> count(int mode, ProfileLevel level = ProfileLevel::totals) {
        const LaunchPlan plan{.call = call_with(mode)};
        const Kernel& kernel = build.kernels.at(0);
        const auto copy = must(make_counting_copy(pool().toolchain(), build, kernel, plan.call.config, level));
        return count_launch(launcher, copy, build, kernel, plan);
    }

    static Call call_with(int mode) { return {.arguments = {{std::string(reinterpret_cast<const char*>(&mode), 4)}}}; }

    /// A stand-in for Nsight Compute, which writes `log` and runs the worker.
    Result<std::vector<HardwareCounts>> ask_nsight(const std::string& log, const std::vector<int>& modes,
                                                   CacheMode cache = CacheMode::flushed) {
        const fs::path ncu = scratch.write(
            "ncu", fmt("#!/bin/sh\necho \"$@\" > \"$0.arguments\"\ncp '{}' \"$2\"\nshift $(($# - 2))\nexec \"$@\"\n",
                       scratch.write("table", log).string()));
        fs::permissions(ncu, fs::perms::owner_all);
        NsightJob job{.ncu = ncu, .worker_command = fake_worker(), .cache = cache};
        for (const int mode : modes) job.launches.push_back({.call = call_with(mode)});
        return read_hardware_counts(job);
    }

    Scratch scratch;
    Launcher launcher{fake_worker(scratch / "log")};
    Build build = build_of(
        "__global__ void k(int mode, float* out) {\n"
        "    out[threadIdx.x] = fmaf(out[threadIdx.x], 2, 3);\n"
        "    printf(\"!\");\n"
        "}");
};

TEST_F(FakeCounting, MultipliesWorkByExecutions) {
    launcher.prepare({});
    const Counts counts = must(count(0, ProfileLevel::lines));  // the double says that 3,200 threads ran everything
    EXPECT_EQ(counts.flops(), 2 * 3200);
    EXPECT_EQ(counts.global_load_bytes, 4 * 3200);
    EXPECT_THAT(counts.not_understood, ElementsAre(NamedCount{"call vprintf", 3200}));
    EXPECT_EQ(counts.at(2)->flops, counts.flops());
    EXPECT_EQ(counts.at(2)->active_lanes(), 32);
    EXPECT_EQ(counts.at(2)->global.ratio(), 4);
    EXPECT_EQ(counts.at(2)->shared.ratio(), std::nullopt);
    EXPECT_EQ(counts.at(99), nullptr);
}

TEST_F(FakeCounting, AFailureLeavesTheBaselineStanding) {
    launcher.prepare({});
    const Trial trial{{.call = call_with(0)}};
    EXPECT_TRUE(launcher.launch(trial).is_reference);
    EXPECT_THAT(error_of(count(102)), AllOf(HasSubstr("withheld"), HasSubstr("'out' differs")));
    EXPECT_THAT(error_of(count(101)), HasSubstr("illegal access"));
    EXPECT_FALSE(launcher.launch(trial).is_reference);
    EXPECT_EQ(scratch.read("log"), "prepare\nlaunch 0\ncount 102\ncount 101\nprepare\nuntimed 0\nlaunch 0\n");
}

TEST_F(FakeCounting, CeilingsAreCachedForOneGpuAndDriver) {
    Gpu gpu = must(launcher.gpus()).front();
    const fs::path folder = scratch / "cache";
    EXPECT_EQ(cached_ceilings(gpu, folder), std::nullopt);
    const Ceilings ceilings = must(measure_ceilings(pool(), launcher, gpu, {}, folder));
    EXPECT_EQ(cached_ceilings(gpu, folder), ceilings);

    const fs::path file = fs::directory_iterator(folder)->path();
    const std::string whole = must(read_file(file));
    for (const std::string& damaged : {whole.substr(0, whole.size() - 3), replace_all(whole, "s ", "s -"), {}}) {
        must(write_file(file, damaged));
        EXPECT_EQ(cached_ceilings(gpu, folder), std::nullopt) << damaged;
    }
    must(write_file(file, whole));
    gpu.driver_cuda += 10;
    EXPECT_EQ(cached_ceilings(gpu, folder), std::nullopt);
}

TEST_F(FakeCounting, NsightsTableIsReadAndItsRefusalsAreToldApart) {
    const std::string table = R"csv(==PROF== Connected to process 1
"ID","Kernel Name","dram__bytes_read.sum","dram__bytes_write.sum","sm__warps_active.avg.pct_of_peak_sustained_active"
"","","byte","byte","%"
"0","k(int, float *)","1,024","n/a","25.00"
)csv";
    EXPECT_THAT(must(ask_nsight(table, {0})), ElementsAre(HardwareCounts{0.25, 1024, std::nullopt}));
    EXPECT_THAT(scratch.read("ncu.arguments"), testing::ContainsRegex("--cache-control.all"));
    EXPECT_THAT(missing_metrics(must(ask_nsight(table, {0}, CacheMode::warm)).at(0)),
                AllOf(HasSubstr("dram__bytes_write.sum"), Not(HasSubstr("dram__bytes_read.sum"))));
    EXPECT_THAT(scratch.read("ncu.arguments"), testing::ContainsRegex("--cache-control.none"));
    EXPECT_THAT(error_of(ask_nsight(table, {0, 0})), HasSubstr("1 of 2 launches"));
    EXPECT_THAT(error_of(ask_nsight(table, {1})), HasSubstr("illegal access"));
    for (const auto& [log, message] : {std::pair{"==ERROR== ERR_NVGPUCTRPERM - The user", "only administrators"},
                                       {"==ERROR== LibraryNotLoaded.", "could not read the GPU's counters: Library"}}) {
        const auto refused = ask_nsight(log, {0});
        EXPECT_THAT(error_of(refused), HasSubstr(message));
        EXPECT_EQ(refused.error().kind, ErrorKind::missing);
    }
}

TEST(Nsight, IsLookedForInTheToolkitFirst) {
    const Scratch toolkit;
    if (!find_on_path("ncu")) {
        EXPECT_THAT(error_of(find_ncu({.root = toolkit / ""})), HasSubstr("not installed"));
    }
    const fs::path own = toolkit.write("bin/ncu", "");
    EXPECT_EQ(must(find_ncu({.root = toolkit / ""})), own);
}

}  // namespace
}  // namespace spillway::test
