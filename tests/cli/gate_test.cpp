// Whatever enters a check is judged, excluded by the user, or fails it.

#include "tests/cli/building.hpp"

namespace spillway::test {
namespace {

class Gate : public Building {
protected:
    int check(std::vector<std::string> arguments) {
        arguments.insert(arguments.begin(), "check");
        arguments.emplace_back("--json");
        const int status = spillway(arguments);
        report = json::parse(output, nullptr, false);
        return status;
    }

    [[nodiscard]] std::string reasons() const {
        std::string text;
        for (const json& each : report.at("not_judged")) text += each.at("reason").get<std::string>() + "\n";
        return text;
    }

    void write_guarded(const std::string& name, const std::string& condition) {
        scratch.write(
            name, fmt("__global__ void k(float* p) {{\n#if {}\n{}\n#endif\np[1] += 1; }}\n", condition, local_array));
    }

    json report;
};

TEST_F(Gate, EveryEntryAndArchitectureOfANamedSourceIsJudgedAndTheProjectWins) {
    write_guarded("k.cu", "defined(BIG) && !defined(SMALL) && __CUDA_ARCH__ < 900");
    scratch.write("k.spillway.toml", "compile.defines = ['SMALL']\n");
    scratch.write("big.rsp", "-DBIG");
    write_database({{"k.cu", "nvcc -arch=sm_90 -c k.cu"},
                    {"k.cu",
                     "ccache nvcc -gencode=arch=compute_80,code=sm_80 -gencode=arch=compute_90,code=sm_90 -Xcompiler "
                     "@big.rsp -c k.cu"}});
    EXPECT_EQ(check({"k.cu", "--max-local=0"}), 1);
    EXPECT_THAT(errors, HasSubstr("Taking the options from"));
    EXPECT_EQ(report.at("kernels").size(), 3U);
    ASSERT_EQ(report.at("messages").size(), 1U);
    expect_keys(report.at("messages").at(0), {{"arch", "sm_80"}, {"value", 1024}});
    EXPECT_EQ(check({"k.cu", "--max-local=0", "--compile-commands=none"}), 0);
}

TEST_F(Gate, WhatCannotBeCompiledAsTheProjectDoesIsJudgedOnlyByAnObjectThatIsUpToDate) {
    scratch.write("size.h", "");
    scratch.write("k.cu", "#include \"size.h\"\n" + clean_kernel());
    const std::string command = nvcc() + " -arch=sm_90 -Xcicc -O3 -c k.cu";
    write_database({{"k.cu", command}});
    EXPECT_EQ(check({"compile_commands.json", "--max-local=0", "--sarif=o.sarif", "--junit=o.xml", "--markdown=o.md"}),
              1);
    EXPECT_THAT(reasons(), AllOf(HasSubstr("-Xcicc"), HasSubstr("k.o, is not built")));
    for (const char* name : {"o.sarif", "o.xml", "o.md"})
        EXPECT_THAT(scratch.read(name), HasSubstr("is not judged for sm")) << name;
    shell(command);
    EXPECT_EQ(check({"compile_commands.json", "--max-local=0"}), 0);
    EXPECT_EQ(report.at("kernels").size(), 1U);
    fs::last_write_time(scratch / "k.o", fs::last_write_time(scratch / "size.h") - std::chrono::seconds(1));
    EXPECT_EQ(check({"compile_commands.json", "--max-local=0"}), 1);
    EXPECT_THAT(reasons(), HasSubstr("k.o is older than"));
    EXPECT_EQ(spillway({"inspect", "compile_commands.json"}), 0);
    EXPECT_THAT(errors, HasSubstr("k.cu is not judged for sm_90"));
}

TEST_F(Gate, AnotherToolkitsEntryIsNotJudgedWithOursAndItsCompilerIsNeverRun) {
    scratch.write("k.cu", clean_kernel());
    const fs::path program =
        scratch.write("old/bin/nvcc", "#!/bin/sh\ntouch ran\n# Cuda compilation tools, release 11.1, V11.1.105\n");
    fs::permissions(program, fs::perms::owner_all);
    write_database({{"k.cu", "old/bin/nvcc -arch=sm_80 -c k.cu"}});
    EXPECT_EQ(check({"k.cu", "--max-local=0"}), 1);
    EXPECT_THAT(reasons(), HasSubstr("with nvcc 11.1"));
    EXPECT_FALSE(is_present(scratch / "ran"));
}

TEST_F(Gate, KernelsThatNothingCompilesFailUntilTheyAreExcluded) {
    scratch.write("src/k.cuh", "template <class T> " + offending_kernel());
    scratch.write("src/vendor/only.cuh", offending_kernel("lonely"));
    scratch.write("src/vendor/broken.cu", "nonsense");
    scratch.write("src/k.cu", "#include \"k.cuh\"\n" + clean_kernel());
    EXPECT_EQ(check({"src", "--max-local=0"}), 1);
    EXPECT_EQ(report.at("not_judged").size(), 3U);
    scratch.write("limits.toml", "[[exclude]]\nkernel = 'bad'\n[[exclude]]\nfile = 'vendor/*'\n");
    EXPECT_EQ(check({"src", "--max-local=0", "--limits=limits.toml"}), 0) << output;
    EXPECT_EQ(report.at("excluded").size(), 3U);
    scratch.write("limits.toml", "[[exclude]]\nfile = '*'\n");
    EXPECT_EQ(check({"src", "--max-local=0", "--limits=limits.toml"}), 1);
    EXPECT_THAT(output, HasSubstr("nothing was judged"));
}

TEST_F(Gate, AKernelThatOnlyNvccSeesIsJudged) {
    scratch.write("k.cu", clean_kernel() + "#ifndef __CUDACC_RTC__\n" + offending_kernel() + "#endif\n");
    EXPECT_EQ(check({"k.cu", "--max-local=0"}), 1);
    EXPECT_EQ(report.at("compiler"), "nvcc");
}

TEST_F(Gate, OnlyAKnownBlockPassesAnOccupancyLimit) {
    const std::string kernel = "template <class T> " + clean_kernel("k");
    scratch.write(
        "k.cu",
        kernel +
            "void run(float* p, int n) { k<int><<<1, 256>>>(p); k<float><<<1, 256>>>(p); k<float><<<1, 32>>>(p);\n"
            "k<double><<<1, n>>>(p); }\n");
    EXPECT_EQ(check({"k.cu", "--arch=sm_90", "--min-occupancy=0.9"}), 1);
    std::map<std::string, std::string> rules;
    for (const json& message : report.at("messages")) rules[message.at("kernel")] = message.at("rule");
    EXPECT_THAT(rules, ElementsAre(std::pair("k<double>", "not-judged"), std::pair("k<float>", "min-occupancy")));
    EXPECT_EQ(check({"k.cu", "--arch=sm_90", "--min-occupancy=0.9", "--block=256"}), 0);
}

TEST_F(Gate, OneConstantLaunchDoesNotVouchForTheOthers) {
    const std::string first =
        clean_kernel("k") + "void a(float* p) { const int threads = 256; k<<<1, threads>>>(p); }\n";
    scratch.write("src/k.cu", first);
    EXPECT_EQ(check({"src", "--arch=sm_90", "--min-occupancy=0.9"}), 0);
    for (const char* other : {"void b(float* p, int threads) { k<<<1, threads>>>(p); }",
                              "void b(float* p) { auto f = k; f<<<1, 32>>>(p); }"}) {
        scratch.write("src/k.cu", first + other);
        EXPECT_EQ(check({"src", "--arch=sm_90", "--min-occupancy=0.9"}), 1) << other;
    }
    scratch.write("src/k.cu", first);
    scratch.write("src/main.cu", "__global__ void k(float* p);\nvoid b(float* p) { k<<<1, 32>>>(p); }\n");
    EXPECT_EQ(check({"src", "--arch=sm_90", "--min-occupancy=0.9"}), 1);
}

TEST_F(Gate, AnArchitectureThatIsNotBuiltIsJudgedByTheCodeThatRunsThere) {
    write_guarded("k.cu", "__CUDA_ARCH__ < 900");
    write_database({{"k.cu", "nvcc -arch=sm_80 -c k.cu"}});
    EXPECT_EQ(check({"k.cu", "--max-local=0", "--arch=sm_90"}), 1);
    expect_keys(report.at("messages").at(0), {{"arch", "sm_90"}, {"value", 1024}});
    EXPECT_EQ(check({"k.cu", "--max-local=4096", "--arch=sm_75"}), 1);
    EXPECT_THAT(reasons(), HasSubstr("builds nothing of it that runs there"));
}

TEST_F(Gate, PtxInABinaryIsAssembledAndOtherCodeWithoutSassIsNotJudged) {
    scratch.write("a.cu", clean_kernel());
    scratch.write("b.cu", offending_kernel());
    shell(
        fmt("{0} -arch=sm_90 -c a.cu; {0} -arch=compute_80 -c b.cu; {0} -gencode=arch=compute_90,code=lto_90 -dc b.cu "
            "-o lto.o;"
            "{0} -lib a.o b.o -o ptx.a; {0} -lib a.o lto.o -o lto.a",
            nvcc()));
    EXPECT_EQ(check({"ptx.a", "--arch=sm_90", "--max-local=0"}), 1);
    expect_keys(report.at("messages").at(0), {{"kernel", "bad"}, {"arch", "sm_90"}, {"value", 1024}});
    EXPECT_EQ(spillway({"inspect", "ptx.a", "--kernel=bad", "--sass"}), 0);
    EXPECT_THAT(output, HasSubstr("STL"));
    EXPECT_EQ(check({"lto.a", "--max-local=0"}), 1);
    EXPECT_THAT(reasons(), HasSubstr("lto.o holds LTO code"));
    EXPECT_EQ(check({"a.o", "--arch=sm_80,sm_90", "--max-local=0"}), 1);
    EXPECT_EQ(report.at("not_judged").at(0).at("arch"), "sm_80");
}

TEST_F(Gate, AllocaAndRecursionInABinaryHaveNoBound) {
    scratch.write("k.cu", fmt(R"(#include <alloca.h>
        __global__ void grows(int* p, int n) {{ int* a = (int*)alloca(n * 4); for (int i = 0; i < n; i++) a[i] = p[i]; p[0] = a[p[1]]; }}
        __device__ __noinline__ int fib(int n) {{ return n < 2 ? n : fib(n - 1) + fib(n - 2); }}
        __global__ void recurses(float* p) {{ {0} p[2] = fib(p[3]); }}
        __device__ __noinline__ void leaf(float* p) {{ {0} }}
        __global__ void calls(float* p) {{ leaf(p); p[5] = sin(double(p[6])) / p[7]; }})",
                              local_array));
    shell(nvcc() +
          " -fatbin k.cu -gencode=arch=compute_75,code=[sm_75,sm_86] -gencode=arch=compute_90,code=[sm_90,sm_120]");
    EXPECT_EQ(check({"k.fatbin", "--max-local=4096"}), 1);
    EXPECT_EQ(report.at("kernels").size(), 12U);
    for (const json& kernel : report.at("kernels"))
        EXPECT_EQ(kernel.at("unbounded_stack"), kernel.at("name") != "calls") << kernel;
}

TEST_F(Gate, AFunctionThatTwoProgramsDefineIsAnAmbiguousLink) {
    scratch.write("k.cu", "__device__ void f(float*);\n__global__ void k(float* p) { f(p); }\n");
    scratch.write("mock.cu", "__device__ void f(float* p) { p[0] = 1; }\n");
    scratch.write("real.cu", fmt("__device__ void f(float* p) {{ {} }}\n", local_array));
    write_database({{"k.cu", "nvcc -arch=sm_90 -dc k.cu"},
                    {"mock.cu", "nvcc -arch=sm_90 -dc mock.cu"},
                    {"real.cu", "nvcc -arch=sm_90 -dc real.cu"}});
    EXPECT_EQ(check({"k.cu", "--max-local=0"}), 1);
    EXPECT_THAT(output, HasSubstr("defined in both mock.o and real.o"));
    EXPECT_EQ(report.at("not_judged").at(0).at("kernel"), "k");
}

TEST_F(Gate, AKernelKeepsItsBaselineWhenItMovesOrItsArchitectureGainsASuffix) {
    scratch.write("src/a.cu", clean_kernel("a") + clean_kernel("hot"));
    scratch.write("src/b.cu", clean_kernel("b"));
    ASSERT_EQ(check({"src", "--arch=sm_90", "--save-baseline=b.json"}), 0);
    EXPECT_EQ(check({"src", "--arch=sm_90a", "--baseline=b.json"}), 0);
    EXPECT_THAT(report.at("messages"), IsEmpty());
    scratch.write("src/a.cu", clean_kernel("a"));
    scratch.write("src/b.cu", clean_kernel("b") + offending_kernel("hot"));
    EXPECT_EQ(check({"src", "--baseline=b.json"}), 1);
    EXPECT_THAT(output, AllOf(HasSubstr("hot has moved here from src/a.cu"), HasSubstr("baseline-local")));
}

TEST_F(Gate, AnArchitectureThatVanishesFailsUntilTheBaselineIsSavedAgain) {
    scratch.write("k.cu", clean_kernel());
    shell(nvcc() + " -fatbin k.cu -gencode=arch=compute_80,code=[sm_80,sm_90]");
    ASSERT_EQ(check({"k.fatbin", "--save-baseline=b.json"}), 0);
    shell(nvcc() + " -fatbin k.cu -gencode=arch=compute_80,code=sm_90");
    EXPECT_EQ(check({"k.fatbin", "--baseline=b.json"}), 1);
    EXPECT_THAT(reasons(), HasSubstr("no longer built"));
    EXPECT_EQ(check({"k.fatbin", "--baseline=b.json", "--arch=sm_90"}), 0);
    ASSERT_EQ(check({"k.fatbin", "--save-baseline=b.json"}), 0);
    EXPECT_EQ(check({"k.fatbin", "--baseline=b.json"}), 0);
}

TEST_F(Gate, ALambdaIsKnownByItsTextAndNamedByItsLine) {
    const auto write = [&](const std::vector<std::string>& bodies) {
        std::string text = "template <class F> __global__ void each(F f) { f(); }\nvoid run(float* p) {\n";
        for (const std::string& body : bodies) text += fmt("each<<<1, 32>>>([=] __device__() {{ {} }});\n", body);
        scratch.write("k.cu", text + "}\n");
    };
    const auto compare = [&](const std::string& option) {
        return check({"k.cu", "--flag=--extended-lambda", option, "--sarif=o.sarif"});
    };
    write({"p[0] = 1;", local_array});
    ASSERT_EQ(compare("--save-baseline=b.json"), 0);
    write({"p[0] = sinf(p[1]);", "p[0] = 1;", local_array});
    EXPECT_EQ(compare("--baseline=b.json"), 0) << output;
    EXPECT_THAT(output, HasSubstr("lambda at k.cu:3 is not in the baseline"));
    write({"p[0] = 2;", fmt("{} p[9] = 1;", local_array), local_array});
    EXPECT_EQ(compare("--baseline=b.json"), 1) << output;
}

TEST_F(Gate, ParallelSavesKeepEveryEntry) {
    scratch.write("k.cu", clean_kernel());
    shell(
        fmt("{} -arch=sm_90 -cubin k.cu; for i in 1 2 3 4 5 6; do cp k.cubin $i.cubin; {} check $i.cubin "
            "--save-baseline b.json & done; wait",
            nvcc(), (program_folder() / "spillway").string()));
    EXPECT_EQ(json::parse(scratch.read("b.json")).at("files").size(), 6U);
}

TEST_F(Gate, AFilePatternDoesNotSeeTheFoldersAboveTheProject) {
    scratch.write("tests/repo/src/k.cu", offending_kernel());
    scratch.write("tests/repo/limits.toml",
                  "[[limit]]\nmax_local = 0\n[[limit]]\nfile = 'tests/*.cu'\nmax_local = 4096\n");
    EXPECT_THAT(
        shell(fmt("cd tests/repo; ! {} check src --limits limits.toml", (program_folder() / "spillway").string())),
        HasSubstr("the limit is 0"));
}

TEST_F(Gate, AHeaderThatASystemHeaderAsksAboutIsNoticed) {
    scratch.write("sys/lib.h", "#if __has_include(<option.h>)\n#define BIG\n#endif\n");
    write_guarded("k.cu", "defined(BIG)");
    scratch.write("k.cu", "#include <lib.h>\n" + scratch.read("k.cu"));
    write_database({{"k.cu", "nvcc -arch=sm_90 -isystem sys -c k.cu"}});
    ASSERT_EQ(check({"k.cu", "--max-local=0"}), 0);
    EXPECT_EQ(check({"k.cu", "--max-local=0", "--markdown=sys/lib.h"}), 2);
    scratch.write("sys/option.h", "");
    EXPECT_EQ(check({"k.cu", "--max-local=0"}), 1);
}

TEST_F(Gate, ATuningDescriptionKeepsItsValuesItsTypesAndItsSizeMacros) {
    scratch.write(
        "t.cu",
        "template <int A, int B> struct Tile {};\n__global__ void k(void* p) {\n"
        "static_assert(ONLY == 4 && block_size_x == 32 && grid_size_x == 4 && sizeof(SHAPE) == 1, \"\"); }\n");
    scratch.write("t1.json",
                  R"x({"ConfigurationSpace": {"TuningParameters": [{"Name": "ONLY", "Values": "[4]", "Default": 8},
        {"Name": "SHAPE", "Values": "['Tile<1, 2>', 'Tile<3, 4>']"}]},
        "KernelSpecification": {"Language": "CUDA", "KernelName": "k", "KernelFile": "t.cu", "LocalSize": {"X": 32}, "ProblemSize": [100],
        "Arguments": [{"MemoryType": "Vector", "Type": "float4", "Size": 25}]}})x");
    ASSERT_EQ(spillway({"sweep", "t1.json", "--no-launch", "--caps=none", "--no-throttle", "--json"}), 0) << errors;
    const json results = json::parse(output);
    ASSERT_EQ(results.at("points").size(), 2U);
    expect_keys(results.at("points").at(1), {{"status", "not_launched"}, {"variant", {{"SHAPE", "Tile<3, 4>"}}}});
    EXPECT_THAT(results.at("experiment").get<std::string>(), AllOf(HasSubstr("\"float\""), HasSubstr("(25) * 4")));
}

TEST_F(Gate, AKernelOfTheSameNameOrAMacroHidesNoDefinition) {
    scratch.write(
        "one/k.cu",
        "namespace a { __global__ void k(float*) {} } namespace b { template <class T> __global__ void k(T*) {} }\n"
        "template <class T> __global__ void over(T*) {}\ntemplate <class T> __global__ void over(T*, int) {}\n"
        "template __global__ void over(int*);\n#include \"used.cuh\"\n");
    scratch.write("one/macros.h", "#define G __global__\n#define KERNEL G void\n#define MAKE(n) KERNEL n() {}\n");
    scratch.write("one/used.cuh", "#include \"macros.h\"\nKERNEL seen() {}\nMAKE(made)\n");
    scratch.write("one/unused.cuh", "KERNEL k(int*) {}\nMAKE(other)\n");
    EXPECT_EQ(check({"one", "--arch=sm_90", "--max-local=0"}), 1);
    std::vector<std::string> names;
    for (const json& each : report.at("not_judged")) names.push_back(each.at("kernel"));
    EXPECT_THAT(names, testing::UnorderedElementsAre("b::k", "over", "k", "MAKE"));
}

TEST_F(Gate, ABaselineSeesSwappedFiguresAndTheSharedMemoryOfALaunchWithAnyBlock) {
    const auto build = [&](const std::string& first, const std::string& second) {
        for (const auto& [name, body] : {std::pair("a", first), {"b", second}})
            scratch.write(
                fmt("{}.cu", name),
                fmt("static __global__ void k(float* p) {{ {} }}\nvoid {}() {{ k<<<1, 1>>>(0); }}\n", body, name));
        shell(nvcc() + " -arch=sm_90 -c a.cu b.cu && rm -f both.a && ar rc both.a a.o b.o");
    };
    build(std::string(local_array), "");
    ASSERT_EQ(check({"both.a", "--save-baseline=swap.json"}), 0);
    build("", std::string(local_array));
    EXPECT_EQ(check({"both.a", "--baseline=swap.json"}), 1);

    const auto launch = [&](const std::string& how) {
        scratch.write("k.cu", fmt("__global__ void k(float* p) {{ extern __shared__ float s[]; *p = *s; }}\n"
                                  "void run(float* p, int n) {{ k<<<1, {}>>>(p); }}\n",
                                  how));
        return check({"k.cu", is_file(scratch / "k.json") ? "--baseline=k.json" : "--save-baseline=k.json"});
    };
    ASSERT_EQ(launch("256, 64"), 0);
    EXPECT_EQ(launch("n, 64"), 0);
    EXPECT_EQ(launch("n, 48000"), 1);
    EXPECT_EQ(launch("256, n"), 1);
    EXPECT_THAT(reasons(), HasSubstr("no longer known"));
}

TEST_F(Gate, ALimitsFileKnowsAKernelsHeaderAndAFolderItsLaunchingCppFiles) {
    scratch.write("src/vendor/t.cuh", offending_kernel());
    scratch.write("src/k.cu", "#include \"vendor/t.cuh\"\n" + clean_kernel());
    scratch.write("limit.toml", "[[limit]]\nfile = 't.cuh'\nmax_local = 0\n");
    scratch.write("exclude.toml", "[[exclude]]\nfile = 'vendor/*'\n");
    EXPECT_EQ(check({"src", "--arch=sm_90", "--max-regs=255", "--limits=limit.toml"}), 1);
    EXPECT_EQ(check({"src", "--arch=sm_90", "--max-local=0", "--limits=exclude.toml"}), 0);
    scratch.write("src/m.cpp", "void run(float* p) { t<2><<<1, 32>>>(p); }\n");
    EXPECT_EQ(check({"src", "--arch=sm_90", "--max-local=0", "--limits=exclude.toml"}), 1);
    EXPECT_THAT(reasons(), HasSubstr("It launches kernels"));
}

TEST_F(Gate, ALinkWithAnotherCopyOfAFunctionOrWithAnotherProgramIsNotJudged) {
    const auto entry = [](const char* target, const std::string& name, const char* flag = "") {
        return std::pair(
            name, fmt("nvcc -arch=sm_90 -rdc=true {} -c {} -o CMakeFiles/{}.dir/{}.o", flag, name, target, name));
    };
    const std::string inlined = "inline __device__ __noinline__ void f(float* p) { *p = N; }\n";
    scratch.write("k.cu", inlined + "__global__ void k(float* p) { f(p); }\n");
    scratch.write("other.cu", inlined + "__device__ void g(float* p) { f(p); }\n");
    write_database({entry("app", "k.cu", "-DN=1"), entry("app", "other.cu", "-DN=1 -DMORE")});
    EXPECT_EQ(check({"k.cu", "--max-local=0"}), 0);
    write_database({entry("app", "k.cu", "-DN=1"), entry("app", "other.cu", "-DN=2")});
    EXPECT_EQ(check({"k.cu", "--max-local=0"}), 1);
    EXPECT_THAT(output, HasSubstr("may keep either copy"));

    scratch.write("k.cu", "__device__ void h(float*);\n__global__ void k(float* p) { h(p); }\n");
    scratch.write("mock.cu", "__device__ void h(float*) {}\nint main() {}\n");
    write_database({entry("app", "k.cu"), entry("unit", "mock.cu")});
    EXPECT_EQ(check({"k.cu", "--max-local=0"}), 1);
    EXPECT_THAT(output, HasSubstr("belongs to another program"));
}

TEST_F(Gate, ReportsFollowTheirSpecifications) {
    scratch.write("k.cu", offending_kernel() + "__global__ void bad(int* p) { *p = 1; }\n");
    shell(nvcc() + " -arch=sm_90 -cubin k.cu");
    const std::string name = "a\xEF\xBF\xBF\nb.cubin";
    fs::rename(scratch / "k.cubin", scratch / name);
    scratch.write("{x}.cu", "template <class T> " + clean_kernel());
    EXPECT_EQ(check({name, "{x}.cu", "--arch=sm_90", "--max-local=0", "--junit=o.xml", "--sarif=o.sarif"}), 1);
    EXPECT_THAT(scratch.read("o.xml"), AllOf(HasSubstr(R"x(name="bad(float*)")x"), HasSubstr(R"x(name="bad(int*)")x"),
                                             HasSubstr("a\\uffff&#10;b.cubin"), Not(HasSubstr("\xEF\xBF\xBF"))));
    const json sarif = json::parse(scratch.read("o.sarif")).at("runs").at(0);
    for (const json& rule : sarif.at("tool").at("driver").at("rules"))
        for (const char* key : {"shortDescription", "fullDescription", "help"}) EXPECT_NE(rule.at(key).at("text"), "");
    ASSERT_EQ(sarif.at("results").size(), 2U);
    for (const json& result : sarif.at("results")) {
        EXPECT_EQ(result.at("locations").at(0).at("physicalLocation").at("region").size(), 4U);
        EXPECT_TRUE(result.at("partialFingerprints").contains("primaryLocationLineHash"));
    }
}

}  // namespace
}  // namespace spillway::test
