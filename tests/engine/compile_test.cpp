#include "engine/compile/compile_commands.hpp"
#include "engine/compile/flags.hpp"
#include "engine/compile/ptxas_report.hpp"
#include "tests/support/support.hpp"

namespace spillway::test {
namespace {

constexpr const char* tiny = "__global__ void k(int* p) { *p = 1; }\n";

std::string messages(const Build& build) {
    std::string text;
    for (const Diagnostic& diagnostic : build.diagnostics) text += to_string(diagnostic) + "\n";
    return text;
}

class BothCompilers : public testing::TestWithParam<Compiler> {
protected:
    static Build build(const std::string& source, CompileOptions options = {}) {
        options.compiler = GetParam();
        return build_of(source, options);
    }
};

INSTANTIATE_TEST_SUITE_P(Compile, BothCompilers, testing::Values(Compiler::nvrtc, Compiler::nvcc),
                         [](const auto& which) { return compiler_names[which.param]; });

TEST_P(BothCompilers, ErrorsHaveTheirLineAndColumn) {
    const Build failed = build("__global__ void k(int* p) {\n\tp[0] = foo + bar;\n}\n");
    ASSERT_FALSE(failed.succeeded);
    EXPECT_EQ(failed.diagnostics.at(0),
              (Diagnostic{Severity::error, "/nowhere/test.cu", 2, 9, "identifier \"foo\" is undefined",
                          DiagnosticKind::undefined_name, "foo"}));
    EXPECT_THAT(failed.diagnostics.back().message, HasSubstr("Not defined in this file: foo, bar."));
}

TEST_P(BothCompilers, PtxasErrorsAreNotLost) {
    EXPECT_THAT(messages(build("__global__ void k(int* p) { __shared__ int a[100000]; a[*p] = 1; *p = a[p[1]]; }")),
                HasSubstr("too much shared data"));
    EXPECT_THAT(messages(build("__global__ void k() {\n\n asm volatile(\"foo.bar;\");\n}")),
                HasSubstr("test.cu:3: error: Unknown modifier"));
}

TEST_P(BothCompilers, PtxasWarningsReachTheUser) {
    EXPECT_THAT(messages(build("__global__ void __launch_bounds__(1024, 8) k(int* p) { *p = 1; }")),
                AllOf(HasSubstr("warning"), HasSubstr("minnctapersm")));
    const std::string ignored =
        R"(__global__ void k(int* p) { asm volatile("setmaxnreg.inc.sync.aligned.u32 232;"); *p = 1; })";
    EXPECT_THAT(messages(build(ignored, {.arch = {90, "a"}})), HasSubstr("Performance Loss"));
}

TEST_P(BothCompilers, NamesAreReadableAndOverloadsCanBeToldApart) {
    const Build built = build(R"(
namespace ns { __global__ void f(int*) {} __global__ void f(float*) {} }
namespace { __global__ void hidden() {} }
static __global__ void local() {}
template <class T, int N> __global__ void t(T*) {}
template __global__ void t<float, 4>(float*);)");
    std::vector<std::string> names;
    names.reserve(built.kernels.size());
    for (const Kernel& kernel : built.kernels) names.push_back(unique_name(built, kernel));
    EXPECT_THAT(names, ElementsAre("hidden", "local", "ns::f(float*)", "ns::f(int*)", "t<float, 4>"));
    EXPECT_EQ(messages(built), "");
    EXPECT_EQ(must(find_kernel(built, "t<float,4>")), must(find_kernel(built, "t")));
    EXPECT_THAT(error_of(find_kernel(built, "f")), HasSubstr("ns::f(float*); ns::f(int*)"));
    EXPECT_THAT(error_of(find_kernel(built, "g")), HasSubstr("no kernel 'g'"));
}

TEST_P(BothCompilers, ATemplateIsListedAndCanBeInstantiated) {
    Job job = job_of("typedef unsigned word;\ntemplate <class T, int N = 2> __global__ void t(T* p) { *p = N; }", "",
                     {.compiler = GetParam()});
    EXPECT_THAT(messages(must(compile_job(pool(), job))), HasSubstr("t<class T, int N = 2>"));
    job.kernel = "t<word>";
    const Build built = must(compile_job(pool(), job));
    EXPECT_EQ(must(find_kernel(built, job.kernel))->name, "t<unsigned int, 2>");
}

TEST_P(BothCompilers, ACapBeatsAttributesAndSaysSo) {
    const std::string sgemm = job_of_file(sgemm_path()).source.text;
    for (const std::string attribute : {"__launch_bounds__(256, 2)", "__maxnreg__(120)"}) {
        const Build built = build(replace_all(sgemm, "void sgemm", "void " + attribute + " sgemm"), {.cap = 48});
        EXPECT_EQ(built.kernels.at(0).resources.registers, 48);
        EXPECT_THAT(cap_notes(built, built.kernels[0]), ElementsAre(HasSubstr(attribute)));
    }
}

TEST_P(BothCompilers, CalleesAndRecursionAreShownUnderTheKernel) {
    const Build built = build(R"(
__device__ int fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }
__global__ void recurses(int* p) { *p = fib(*p); }
__global__ void plain(int* p) { printf("%d", *p); })");
    const Resources& recursive = must(find_kernel(built, "recurses"))->resources;
    EXPECT_TRUE(recursive.unbounded_stack);
    ASSERT_EQ(recursive.callees.size(), 1U);
    EXPECT_EQ(recursive.callees[0].name, "fib");
    EXPECT_FALSE(recursive.frame.spills());
    EXPECT_TRUE(recursive.spills());
    const Resources& plain = must(find_kernel(built, "plain"))->resources;
    EXPECT_EQ(plain.frame, (Frame{8, 0, 0}));
    EXPECT_FALSE(plain.unbounded_stack || plain.spills());
}

TEST_P(BothCompilers, OptionsTakeEffect) {
    const std::string source =
        "#if __cplusplus > 201703L\n__global__ void NAME(float* p) { *p = sinf(*p) * p[1] + p[2]; }\n#endif";
    const Build built = build(source, {.defines = {{"NAME", "named"}},
                                       .standard = "c++20",
                                       .fast_math = true,
                                       .flags = {"--fmad=false", "-O3", "-lineinfo"}});
    EXPECT_EQ(built.kernels.at(0).name, "named");
    EXPECT_THAT(built.ptx, AllOf(HasSubstr("sin.approx"), Not(HasSubstr("fma."))));
    const std::string external = "__device__ void elsewhere(); __global__ void k() { elsewhere(); }";
    EXPECT_FALSE(build(external).succeeded);
    EXPECT_TRUE(build(external, {.relocatable = true}).succeeded);
}

TEST_P(BothCompilers, OddPathsAndDefinesStayText) {
    const Scratch scratch;
    const std::string folder = "r\u00E9p $(touch pwned) `touch pwned`, 'x'";
    scratch.write(folder + "/near.cuh", "__device__ inline int near(int x) { return x * x; }");
    scratch.write(folder + "/in c/far.cuh", "#define FAR 2\n#warning from afar");
    const std::string touch = fmt("\"$(touch {})\"", (scratch / "pwned").string());
    const Source source{
        scratch / folder / "un saved \u00E9\".cu",
        "#include \"near.cuh\"\n#include <far.cuh>\n__global__ void k(int* p) { *p = near(*p) + FAR + sizeof(TEXT); }"};
    const Build built = must(pool().compile(
        source,
        {.compiler = GetParam(), .defines = {{"TEXT", touch}}, .include_folders = {scratch / folder / "in c"}}));
    EXPECT_TRUE(built.succeeded) << messages(built);
    EXPECT_THAT(messages(built), HasSubstr((scratch / folder / "in c/far.cuh:2: warning").string()));
    EXPECT_FALSE(fs::exists(scratch / "pwned"));
}

TEST_P(BothCompilers, AHeaderThatItsOwnIncludesLeadBackToIsCompiledAsEdited) {
    const Scratch scratch;
    const std::string head = "#pragma once\n#include \"b.cuh\"\n#include <lib/c.cuh>\n";
    scratch.write("lib/b.cuh", "#pragma once\n#include \"a.cuh\"");
    scratch.write("lib/c.cuh", "#pragma once\n#include <lib/a.cuh>\n#warning here");
    const Source source{scratch.write("lib/a.cuh", head + "__global__ void saved() {}"),
                        head + "__global__ void edited() { int unused; }"};
    fs::create_directory(scratch / "include");
    fs::create_directory_symlink("../lib", scratch / "include/lib");
    const Build built =
        must(pool().compile(source, {.compiler = GetParam(), .include_folders = {scratch / "include"}}));
    EXPECT_THAT(scratch.read("lib/a.cuh"), HasSubstr("saved"));
    ASSERT_EQ(built.kernels.size(), 1U) << messages(built);
    EXPECT_EQ(built.kernels[0].name, "edited");
    EXPECT_THAT(messages(built), AllOf(HasSubstr(source.path.string() + ":4: warning"), HasSubstr("c.cuh:3: warning")));
}

TEST(Compile, ANeighbourHidesNoSystemHeader) {
    const Scratch scratch;
    scratch.write("stdio.h", "#error not this one");
    scratch.write("unit.cu", tiny);
    const Build built = must(pool().compile({scratch / "a.cu", "#include <stdio.h>\n#include \"unit.cu\""}, {}));
    EXPECT_EQ(built.kernels.size(), 1U) << messages(built);
}

TEST(Compile, ConstantMemoryIsKnownOnEveryArchitecture) {
    for (const int capability : must(pool().versions()).capabilities) {
        const Build built = build_of("__constant__ float t[10]; __global__ void k(float* p) { *p = t[threadIdx.x]; }",
                                     {.arch = {capability}});
        EXPECT_EQ(built.kernels.at(0).resources.constant_bytes, 40) << capability;
        EXPECT_TRUE(occupancy_of(built.options.arch, built.kernels[0].resources, {.block = {256}})) << capability;
    }
    EXPECT_THAT(error_of(compile_job(pool(), job_of(tiny, "", {.arch = {91}}))),
                AllOf(HasSubstr("no sm_91"), HasSubstr("sm_90")));
}

TEST(Compile, NvrtcHasTheToolkitsHeadersAndTheUsualNames) {
    const Build built = build_of(R"(
#include <cooperative_groups.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_runtime.h>
#include <mma.h>
#include <cub/block/block_reduce.cuh>
#include <cuda/std/cstdint>
__global__ void k(float* p, uint u, int64_t l, __half h, __nv_bfloat16 b) {
    *p = cub::BlockReduce<float, 64>().Sum(fminf(*p, FLT_MAX) == INFINITY ? NAN : u + l);
})",
                                 {.compiler = Compiler::nvrtc});
    EXPECT_EQ(messages(built), "");
    EXPECT_TRUE(built.succeeded);
}

TEST(Compile, TheSourceMayDefineTheUsualNamesItself) {
    const Build built = build_of(
        "typedef unsigned long uint64_t;\nusing uint = unsigned short;\n#define FLT_MAX 1e9f\n"
        "__global__ void k(uint64_t* p, uint u, uint8_t c) { *p = FLT_MAX; }",
        {.compiler = Compiler::nvrtc});
    EXPECT_EQ(messages(built), "");
    EXPECT_EQ(built.kernels.at(0).signature, "k(unsigned long*, unsigned short, unsigned char)");
}

TEST(Compile, HostCodeGoesToNvccAndSlipsDoNot) {
    EXPECT_EQ(build_of(tiny).compiler, Compiler::nvrtc);
    for (const std::string host :
         {"#include <vector>\n", "int main() { return 0; }\n", "int counter;\n", "cudaStream_t stream;\n"}) {
        const Build built = build_of(host + tiny);
        EXPECT_TRUE(built.succeeded) << host << messages(built);
        EXPECT_EQ(built.compiler, Compiler::nvcc) << host;
    }
    EXPECT_EQ(build_of(fmt("#ifndef __CUDACC_RTC__\n{}#endif", tiny)).kernels.size(), 1U);
    EXPECT_EQ(build_of("__global__ void k() { oops }").compiler, Compiler::nvrtc);
    EXPECT_THAT(messages(build_of("#include <vector>\n__global__ void k() { oops; }")),
                HasSubstr("test.cu:2: error: identifier \"oops\""));
}

TEST(Compile, SaysWhenThereIsNoKernelOrThePasteIsDamaged) {
    EXPECT_THAT(messages(build_of(" \n// nothing\n")), HasSubstr("The file is empty"));
    EXPECT_THAT(messages(build_of("__device__ int x;")), HasSubstr("has no kernel"));
    EXPECT_THAT(messages(build_of("\nglobal void k() {}")),
                testing::StartsWith("/nowhere/test.cu:2: error: 'global' has lost its underscores"));
}

TEST(Compile, ParameterTypesAreReadWhateverPtxasIsToOptimize) {
    const Source source{"/nowhere/a.cu", "__global__ void k(float* out) { *out = 1; }"};
    for (const Compiler compiler : {Compiler::nvrtc, Compiler::nvcc}) {
        const Build build = must(pool().compile(source, {.compiler = compiler, .flags = {"-Xptxas=-O1"}}));
        EXPECT_EQ(must(pool().describe(source, build)).kernels.at(0).parameters.at(0).name, "out");
    }
}

TEST(Compile, FlagsThatCouldRunAProgramAreRefused) {
    for (const char* flag : {"-ccbin=/bin/sh", "--run", "-Xcompiler=-wrapper,sh", "-o", "--options-file=x",
                             "-Xptxas=-o=x", "-Xptxas=-O2,--options-file=x", "--fmad=$(x)", "-U$(x)", "x.cu", ""})
        EXPECT_FALSE(check_flag(flag)) << flag;
    for (const char* flag : {"--fmad=false", "-Xptxas=-O2,-dlcm=cg", "--expt-relaxed-constexpr", "-UNDEBUG"})
        EXPECT_TRUE(check_flag(flag)) << flag;
    EXPECT_THAT(error_of(pool().compile({"/nowhere/a.cu", tiny}, {.compiler = Compiler::nvcc, .flags = {"--run"}})),
                HasSubstr("'--run'"));
}

TEST(PtxasReport, WhatWasNotPrintedIsUnknown) {
    const PtxasReport report = parse_ptxas_report(
        "ptxas info    : Compiling entry function 'a' for 'sm_80'\n"
        "ptxas info    : Used 9 registers, 360 bytes cmem[0]\n"
        "ptxas info    : Compiling entry function 'b' for 'sm_80'\n");
    EXPECT_EQ(report.kernels.at(0).registers, 9);
    EXPECT_EQ(report.kernels[0].barriers, std::nullopt);
    EXPECT_EQ(report.kernels.at(1).registers, std::nullopt);
    EXPECT_THAT(report.kernels[1].frames, IsEmpty());
}

TEST(PtxasReport, NegativeSpillBytesAreUnknown) {
    const PtxasReport report = parse_ptxas_report(
        "ptxas info    : Compiling entry function 'a' for 'sm_90'\nptxas info    : Function properties for a\n"
        "    16 bytes stack frame, -4 bytes spill stores, 8 bytes spill loads\n");
    const Kernel kernel{.resources = {.frame = report.kernels.at(0).frames.at("a")}};
    EXPECT_EQ(kernel.resources.frame, (Frame{16, none, 8}));
    EXPECT_EQ(kernel.resources.spill_bytes(), none);
    EXPECT_THAT(figure_notes(kernel), ElementsAre(HasSubstr("negative")));
}

TEST(Compile, ACompilerThatDiesInSilenceIsNamed) {
    const Scratch scratch;
    for (const auto& [script, cause] : {std::pair("kill -SEGV $$", "signal 11"), {"exit 5", "status 5"}}) {
        Toolchain toolchain = pool().toolchain();
        toolchain.nvcc = scratch.write(cause, fmt("#!/bin/sh\n{}\n", script));
        fs::permissions(toolchain.nvcc, fs::perms::owner_all);
        const auto build = CompilePool(toolchain).compile({"/nowhere/a.cu", tiny}, {.compiler = Compiler::nvcc});
        EXPECT_THAT(build ? first_error(*build) : error_of(build), AllOf(HasSubstr("nvcc"), HasSubstr(cause)));
    }
}

TEST(CompileCommands, TakesWhatBearsOnDeviceCode) {
    const Scratch scratch;
    scratch.write("build/includes.rsp", "-I\"../my inc\" -isystem /opt/x");
    const auto database =
        scratch.write("build/compile_commands.json", fmt(R"([{{"directory": "{}", "file": "../src/a.cu", "command":
        "nvcc -DA=1 -D B -DS=\\\"s\\\" --options-file includes.rsp -std=c++20 --use_fast_math -rdc=true -Xptxas -O2 -ccbin evil -x cu -c ../src/a.cu -o a.o"}}])",
                                                         (scratch / "build").string()));
    const ProjectOptions project = must(read_compile_commands(database, scratch / "src/a.cu"));
    EXPECT_EQ(project.options, (CompileOptions{.defines = {{"A", "1"}, {"B", "1"}, {"S", "\"s\""}},
                                               .include_folders = {scratch / "my inc"},
                                               .standard = "c++20",
                                               .fast_math = true,
                                               .relocatable = true,
                                               .flags = {"-Xptxas=-O2", "-gencode=arch=compute_75,code=sm_75"},
                                               .system_folders = {"/opt/x"},
                                               .link_commands = database}));
    EXPECT_THAT(project.notes, Contains(HasSubstr("-ccbin=evil")));
    EXPECT_EQ(must(read_compile_commands(database, scratch / "src/header.cuh")).options, project.options);
    EXPECT_THAT(error_of(read_compile_commands(database, scratch / "src/b.cu")), HasSubstr("no entry for b.cu"));
    scratch.write("build/compile_commands.json", R"([{"directory": ".", "file": "../src/a.cu", "command": ""}])");
    EXPECT_THAT(error_of(read_compile_commands(database, scratch / "src/a.cu")), HasSubstr("no arguments"));
}

}  // namespace
}  // namespace spillway::test
