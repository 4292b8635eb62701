// Other people's files: their builds' flags, their headers, and what the compiler says of them.

#include "tests/cli/cli.hpp"

namespace spillway::test {
namespace {

class Projects : public Cli {
protected:
    void take(const std::string& folder) { fs::copy(case_file(folder), scratch / ""); }

    /// With the options of compile_commands.json.
    int as_built(std::vector<std::string> arguments) {
        arguments.insert(arguments.end(), {"--compile-commands", "compile_commands.json"});
        return spillway(arguments);
    }

    json inspect(std::vector<std::string> arguments) {
        arguments.insert(arguments.begin(), {"inspect", "--json"});
        if (spillway(arguments) != 0) throw std::runtime_error(output + errors);
        return json::parse(output).at("kernels").at(0);
    }
};

TEST_F(Projects, TheProjectsCapIsThePointAsBuiltAndASweepTriesOthers) {
    take("build-flags");
    EXPECT_EQ(as_built({"check", "cap.cu", "--max-local", "0"}), 1);
    expect_keys(inspect({"cap.cu", "--compile-commands=compile_commands.json"}),
                {{"registers", 32}, {"stack_bytes", 192}, {"spill_store_bytes", 360}, {"spill_load_bytes", 388}});
    ASSERT_EQ(as_built({"sweep", "cap.cu", "--no-launch", "--caps=32,48,none"}), 0);
    EXPECT_THAT(output, testing::ContainsRegex(" 32 +32 +192 .*[Aa]s built.*\n +48 +48 .*\nnone +56 +0 "));
}

TEST_F(Projects, ALaterUndefineWinsAndAGuardThatEmptiesAKernelIsReported) {
    take("build-flags");
    EXPECT_EQ(as_built({"inspect", "half.cu"}), 0);
    ASSERT_EQ(as_built({"inspect", "hopper.cu"}), 0);
    EXPECT_THAT(output, HasSubstr("sm_90a"));
    EXPECT_THAT(errors, Not(HasSubstr("guard")));
    ASSERT_EQ(as_built({"inspect", "hopper.cu", "--arch=sm_90"}), 0);
    EXPECT_THAT(errors, HasSubstr("leaves guarded empty for sm_90. It has code for sm_90a."));
}

TEST_F(Projects, AFlagThatIsLeftOutIsNamedAndNeverRun) {
    scratch.write("k.cu", "__global__ void k() {}");
    scratch.write("compile_commands.json", R"([{"directory": ".", "file": "k.cu", "command":
        "nvcc -arch=sm_90 -Xcicc -O1 -Xcompiler -wrapper,touch,ran --time=ran -Xptxas -o,ran -keep -c k.cu"}])");
    ASSERT_EQ(as_built({"inspect", "k.cu"}), 0);
    EXPECT_THAT(errors, AllOf(HasSubstr("-Xcicc"), HasSubstr("-wrapper"), HasSubstr("-time")));
    EXPECT_EQ(std::distance(fs::directory_iterator(scratch / ""), {}), 3);  // with the file of errors
}

TEST_F(Projects, RelocatableCodeIsLinkedOrElseALowerBoundThatPassesNoLimit) {
    take("linked");
    EXPECT_EQ(as_built({"check", "caller.cu", "--max-regs=171"}), 0);
    EXPECT_EQ(as_built({"check", "caller.cu", "--max-regs=64"}), 1);
    EXPECT_THAT(output, HasSubstr("uses 171 registers"));
    fs::remove(scratch / "callee.cu");
    for (const char* limit : {"--max-regs=255", "--max-local=9999", "--min-occupancy=0.01"}) {
        EXPECT_EQ(as_built({"check", "caller.cu", limit}), 1) << limit;
        EXPECT_THAT(output, HasSubstr("could not be linked"));
    }
    ASSERT_EQ(as_built({"inspect", "caller.cu"}), 0);
    EXPECT_THAT(output, HasSubstr("\u226524"));
}

TEST_F(Projects, LinkingAddsACalleesSharedMemoryButNotTheSystems) {
    scratch.write("k.cu",
                  "__device__ __noinline__ void f(int* p) { __shared__ volatile int s[8]; s[*p] = 1; }\n"
                  "__global__ void k(int* p) { f(p); }");
    for (const char* arch : {"sm_80", "sm_90", "sm_90a", "sm_100", "sm_120"})
        EXPECT_EQ(inspect({"k.cu", "--rdc", "--arch", arch}).at("shared_bytes"), 32) << arch;
}

TEST_F(Projects, AnotherFilesKernelCanPadASharedVariableThatBothUse) {
    scratch.write(
        "h.cuh",
        R"(template <int N> __device__ int swap(int* p) { __shared__ volatile int s[N]; s[*p] = 1; return s[p[1]]; }
        template <int N> __device__ int wrapper(int* p) { return swap<N>(p); })");
    scratch.write("a.cu", "#include \"h.cuh\"\n__global__ void a(int* p) { *p = swap<8>(p); }");
    scratch.write("b.cu",
                  "#include \"h.cuh\"\n__global__ void b(int* p) { *p = wrapper<64>(p) + wrapper<8>(p); }\n"
                  "__global__ void c(int* p) { *p = wrapper<64>(p); }");
    scratch.write("compile_commands.json",
                  R"([{"directory": ".", "file": "a.cu", "command": "nvcc -arch=sm_80 -dc a.cu"},
                                               {"directory": ".", "file": "b.cu", "command": "nvcc -arch=sm_80 -dc b.cu"}])");
    EXPECT_EQ(inspect({"a.cu", "--rdc", "--arch=sm_80", "--compile-commands=none"}).at("shared_bytes"), 32);
    EXPECT_EQ(inspect({"a.cu", "--compile-commands=compile_commands.json"}).at("shared_bytes"), 256 + 32);
}

TEST_F(Projects, AStackWithNoBoundPassesNoLimit) {
    for (const char* text :
         {"__global__ void k(int* p) { auto* a = (volatile int*)alloca(*p); a[p[1]] = 1; *p = a[p[2]]; }",
          "__device__ int f(int n) { return n < 2 ? n : f(n - 1) + f(n - 2); }\n"
          "__global__ void k(int* p) { *p = f(*p); }"}) {
        scratch.write("k.cu", text);
        EXPECT_EQ(spillway({"check", "k.cu", "--max-local=100000"}), 1) << text;
        EXPECT_THAT(output, HasSubstr("[max-local]"));
    }
}

TEST_F(Projects, EveryTargetOfTheCompilerIsTaken) {
    scratch.write("k.cu", "__global__ void k(int* p) { *p = 1; }");
    std::vector<std::string> targets{"sm_90a", "sm_100a", "sm_100f", "sm_103f", "sm_120a", "sm_121f", "compute_90"};
    const std::string listed = must(run({{pool().toolchain().nvcc, "--list-gpu-code"}}, Seconds(60))).output;
    for (const auto name : split(trim(listed), '\n')) targets.emplace_back(name);
    ASSERT_GE(targets.size(), 15U);
    for (const std::string& target : targets)
        EXPECT_GT(inspect({"k.cu", "--arch", target}).at("occupancy"), 0) << target;
}

TEST_F(Projects, TheLibrariesHeadersAreThere) {
    take("library-headers");
    EXPECT_EQ(inspect({"noise.cu"}).at("registers"), 14);
    std::string text;
    for (const char* name : {"cublas_v2.h", "cublasLt.h", "curand.h", "cusparse.h", "cufft.h", "cusolverDn.h",
                             "nvtx3/nvToolsExt.h", "cuda_profiler_api.h", "cuda_gl_interop.h"})
        text += fmt("#include <{}>\n", name);
    scratch.write("k.cu", text + "__global__ void k() {}");
    EXPECT_EQ(inspect({"k.cu"}).at("name"), "k");
    scratch.write("k.cu", "#include <npp.h>\n__global__ void k() {}");
    EXPECT_EQ(spillway({"inspect", "k.cu"}), 1);
    EXPECT_THAT(errors, HasSubstr("libnpp-dev"));
}

TEST_F(Projects, AGeneratorsFlagsAndDefinesWork) {
    take("default-device");
    take("unroll-define");
    EXPECT_EQ(inspect({"plain.cu", "--flag=-default-device"}).at("name"), "apply");
    for (const char* compiler : {"nvrtc", "nvcc"}) {
        ASSERT_EQ(spillway({"inspect", "sum.cu", "-DUNROLL=4", "--ptx", "--compiler", compiler}), 0);
        const auto is_load = [](std::string_view line) { return line.contains("ld.global"); };
        EXPECT_EQ(std::ranges::count_if(split(output, '\n'), is_load), 4 + 1) << output;
    }
}

TEST_F(Projects, EachDefineStandsAlone) {
    scratch.write("k.cu", "__global__ void k() { __shared__ volatile int s[N]; s[threadIdx.x] = 1; }");
    spillway({"inspect", "k.cu", "--compiler=nvcc", "-DP=/*", "-DN=1", "-DQ=*/"});
    EXPECT_THAT(errors, AllOf(HasSubstr("unterminated comment"), Not(HasSubstr("\"N\" is undefined"))));
    EXPECT_EQ(
        inspect({"k.cu", "--compiler=nvcc", "-DP=\"a", "-DN=sizeof(\"$x `y`, \\\"\")", "-DQ=//"}).at("shared_bytes"),
        40);
}

TEST_F(Projects, FiguresLandOnTheLinesOfAHeader) {
    take("in-a-header");
    ASSERT_EQ(spillway({"inspect", "runner.cu", "--pressure"}), 0);
    EXPECT_THAT(output, testing::ContainsRegex("outer.cuh:10 +87 +80 +sum\\[i\\]"));
    ASSERT_EQ(spillway({"check", "runner.cu", "--max-regs=32"}), 1);
    EXPECT_THAT(output, HasSubstr("outer.cuh:3: error: outer<8> uses"));
    ASSERT_EQ(spillway({"profile", "runner.cu", "--cap=64", "--no-launch", "--json"}), 0);
    expect_keys(json::parse(output).at("findings").at(0),
                {{"header_file", fs::canonical(scratch / "outer.cuh")}, {"header_line", 10}});
}

TEST_F(Projects, AHeaderOpensQuietlyAndItsInstancesBaselineReplays) {
    take("in-a-header");
    for (const char* compiler : {"nvrtc", "nvcc"}) {
        inspect({"outer.cuh", "--kernel=outer<8>", "--compiler", compiler});
        EXPECT_EQ(errors, "");
    }
    ASSERT_EQ(spillway({"check", "outer.cuh", "--kernel=outer<8>", "--save-baseline=B"}), 0);
    EXPECT_EQ(spillway({"check", "outer.cuh", "--baseline=B"}), 0);
    EXPECT_EQ(spillway({"check", "outer.cuh", "--baseline=B", "--cap=32"}), 1);
    EXPECT_EQ(spillway({"check", "outer.cuh", "--kernel=outer<8>", "--min-occupancy=0.1"}), 1);
    EXPECT_THAT(output, HasSubstr("guess"));
}

TEST_F(Projects, PtxasRemarksAndParameterCopiesAreFindings) {
    take("serial-wgmma");
    take("parameter-copy");
    ASSERT_EQ(spillway({"profile", "step.cu", "--arch=sm_90a", "--no-launch"}), 0);
    EXPECT_THAT(output, AllOf(HasSubstr("step.cu:8: "), HasSubstr("C7514"), HasSubstr("wgmma.wait_group")));
    ASSERT_EQ(spillway({"profile", "table.cu", "--no-launch"}), 0);
    EXPECT_THAT(output,
                AllOf(HasSubstr("'table' (256 B)"), HasSubstr("__grid_constant__"), Not(HasSubstr("An array"))));
    scratch.write("table.cu",
                  replace_all(scratch.read("table.cu"), "(const Table table", "(const __grid_constant__ Table table"));
    EXPECT_EQ(inspect({"table.cu"}).at("stack_bytes"), 0);
}

TEST_F(Projects, ALaunchThatCannotBeMadeIsRefusedWithNoGpu) {
    take("grid-limit");
    take("tensor-map");
    spillway({"sweep", "rows.cu", "--no-launch", "--caps=none"});
    EXPECT_THAT(output, HasSubstr("y size is 70,000; the limit is 65,535"));
    spillway({"sweep", "tile.cu", "--no-launch", "--caps=none"});
    EXPECT_THAT(errors, HasSubstr("args.map.dims: This is a tensor map"));
}

}  // namespace
}  // namespace spillway::test
