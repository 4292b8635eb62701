#include "tests/cli/cli.hpp"

namespace spillway::test {
namespace {

class Explaining : public Cli {
protected:
    static std::string path_of(const std::string& name) { return case_file("explain/" + name + ".cu"); }

    /// The kinds of the static findings, in their order.
    std::vector<std::string> findings(const std::string& name, std::vector<std::string> arguments = {}) {
        arguments.insert(arguments.begin(), {"profile", path_of(name), "--no-launch", "--json"});
        EXPECT_EQ(spillway(arguments), 0) << errors;
        const json report = json::parse(output);
        std::vector<std::string> kinds;
        for (const json& finding : report.at("findings")) kinds.push_back(finding.at("kind"));
        return kinds;
    }

    json variables(const std::vector<std::string>& more) {
        std::vector<std::string> arguments{"inspect", "--pressure", "--json"};
        arguments.insert(arguments.end(), more.begin(), more.end());
        EXPECT_EQ(spillway(arguments), 0) << errors;
        return json::parse(output).at("kernels").at(0).at("variables");
    }
};

TEST_F(Explaining, ABlockWithTooManyRegistersIsTheFirstFindingAndFailsACheck) {
    EXPECT_EQ(findings("too-many", {"--kernel=lattice<double>"}).at(0), "cannot_launch");
    EXPECT_THAT(output,
                AllOf(HasSubstr("73,728"), HasSubstr("at most 80 registers"), HasSubstr("__launch_bounds__(768)")));
    EXPECT_THAT(findings("too-many", {"--kernel=lattice<float>"}), Not(Contains("cannot_launch")));
    EXPECT_EQ(spillway({"check", path_of("too-many"), "--max-regs=255"}), 1);
    EXPECT_THAT(output, AllOf(HasSubstr("lattice<double> cannot be launched"), Not(HasSubstr("lattice<float>"))));
}

TEST_F(Explaining, BoundsFlagsAndStacksAreNamed) {
    EXPECT_THAT(findings("min-blocks", {"--arch=RTX 5090"}), Contains("launch_bounds"));
    EXPECT_THAT(output, HasSubstr("2,048 threads on a multiprocessor, and one of sm_120 holds 1,536"));
    EXPECT_THAT(findings("min-blocks", {"--arch=9.0"}), Not(Contains("launch_bounds")));
    EXPECT_THAT(findings("rdc-bounds", {"--rdc"}), AllOf(Contains("build_flag"), Not(Contains("occupancy_step"))));
    EXPECT_THAT(findings("rdc-bounds"), Not(Contains("build_flag")));
    EXPECT_THAT(findings("stack-budget", {"--arch=90"}), Contains("large_stack"));
    EXPECT_THAT(output, AllOf(HasSubstr("16.5 GiB"), HasSubstr("'trail', by the index")));
}

TEST_F(Explaining, SlowPathsAreFoundAndTheirRemediesEndThem) {
    EXPECT_THAT(findings("div64"), Contains("wide_division"));
    EXPECT_THAT(findings("div64", {"-DINDEX=unsigned"}), Not(Contains("wide_division")));
    EXPECT_THAT(findings("generic-shared"), Contains("generic_shared"));
    EXPECT_THAT(findings("generic-shared", {"-DOFFSET"}), Not(Contains("generic_shared")));
    EXPECT_THAT(findings("narrow-loads", {"--kernel=by_reference"}), Contains("narrow_access"));
    EXPECT_THAT(findings("narrow-loads", {"--kernel=by_copy"}), Not(Contains("narrow_access")));
    for (const char* kernel : {"int_power", "named", "compare"})
        EXPECT_THAT(findings("fp64", {"--kernel", kernel}), Contains("accidental_double")) << kernel;
}

TEST_F(Explaining, SlowPathsAreCountedInABinaryOfEveryGenerationAndCanBeLimited) {
    const auto count = [&](const char* file, const char* kernel, const char* key, const Arch& arch, const char* macro) {
        scratch.write(
            "k.cubin",
            build_of(must(read_file(path_of(file))), {.arch = arch, .defines = {must(parse_define(macro))}}).cubin);
        EXPECT_EQ(spillway({"inspect", "k.cubin", "--json", "--kernel", kernel}), 0) << errors;
        return json::parse(output).at("kernels").at(0).at(key).get<int>();
    };
    for (const Arch& arch : {Arch{80}, Arch{120}}) {
        SCOPED_TRACE(arch.name());
        EXPECT_GT(count("div64", "*", "div64_instructions", arch, "A"), 0);
        EXPECT_EQ(count("div64", "*", "div64_instructions", arch, "INDEX=unsigned"), 0);
        EXPECT_GT(count("generic-shared", "*", "generic_instructions", arch, "A"), 0);
        EXPECT_EQ(count("generic-shared", "*", "generic_instructions", arch, "OFFSET"), 0);
        EXPECT_EQ(count("narrow-loads", "by_reference", "narrow_instructions", arch, "A"), 16);
        EXPECT_EQ(count("narrow-loads", "by_copy", "narrow_instructions", arch, "A"), 0);
        EXPECT_GT(count("fp64", "compare", "fp64_instructions", arch, "A"), 0);
    }
    EXPECT_EQ(spillway({"check", "k.cubin", "--max-fp64=0"}), 1);
    EXPECT_THAT(output, HasSubstr("double-precision instructions"));
    scratch.write("limits.toml", "[[limit]]\nmax_div64 = 0\n");
    EXPECT_EQ(spillway({"check", path_of("div64"), "--limits=limits.toml"}), 1);
    EXPECT_EQ(spillway({"check", path_of("div64"), "--limits=limits.toml", "-DINDEX=unsigned"}), 0) << output;
}

TEST_F(Explaining, DoublesThatAreMeantAndStoresThatExcludeEachOtherAreNoSlowPaths) {
    scratch.write("k.cu", R"(typedef double real;
extern "C" __global__ void mixed(double* p, float* q) { p[threadIdx.x] += q[threadIdx.x]; }
__global__ void either(float* p, int k) {
    p += threadIdx.x * 4;
    if (k == 0) p[0] = 1;
    if (k == 5) p[1] = 2;
    if (k == 9) p[2] = 3;
    if (k == 77) p[3] = 4;
})");
    EXPECT_EQ(spillway({"check", "k.cu", "--max-fp64=0", "--max-narrow=0", "--arch=NVIDIA H100 80GB HBM3"}), 0)
        << output;
    scratch.write("k.cu",
                  "typedef double real;\n__global__ void k(float* p, int n) {\n real s = 0;\n for (int i = 0; i < n; "
                  "++i) s += p[i] * 0.1;\n *p = s;\n}");
    EXPECT_EQ(spillway({"profile", "k.cu", "--no-launch"}), 0);
    EXPECT_THAT(output, Not(HasSubstr("Unintended")));
}

TEST_F(Explaining, FragmentsAndObjectsAreNamedAndAScalarHasOneRegister) {
    scratch.write("k.cu", R"(#include <mma.h>
using namespace nvcuda::wmma;
struct Table {
    int words[40];
    __device__ void add(int i, int value) {
        words[i] += value;
    }
};
__global__ void product(float* out, const half* in, int n, float scale) {
    fragment<accumulator, 16, 16, 16, float> sums[6];
    fragment<matrix_a, 16, 16, 16, half, row_major> a;
    fragment<matrix_b, 16, 16, 16, half, row_major> b;
    for (int j = 0; j < 6; ++j)
        fill_fragment(sums[j], scale);
    for (int i = 0; i < n; ++i)
        for (int j = 0; j < 6; ++j) {
            load_matrix_sync(a, in + 256 * i, 16);
            load_matrix_sync(b, in + 256 * (i + j), 16);
            mma_sync(sums[j], a, b, sums[j]);
        }
    for (int j = 0; j < 6; ++j)
        store_matrix_sync(out + 256 * j, sums[j], 16, mem_row_major);
}
__global__ void count(int* p, int n) {
    Table table{};
    for (int i = 0; i < n; ++i)
        table.add(p[i], i);
    *p = table.words[n];
})");
    expect_keys(variables({"k.cu", "--kernel=product"}).at(0), {{"name", "sums"}});
    expect_keys(variables({"k.cu", "--kernel=count"}).at(0), {{"name", "table"}});
}

TEST_F(Explaining, ASpillNamesItsVariableAndADebugBuildItsFlag) {
    EXPECT_EQ(spillway({"profile", sgemm, "--cap=64", "--no-launch"}), 0) << errors;
    EXPECT_THAT(output, HasSubstr("the largest spills are of 'acc'"));
    EXPECT_THAT(findings("div64", {"--flag=-G"}), Contains("build_flag"));
}

TEST_F(Explaining, RegistersAndLocalMemoryAreGivenByVariable) {
    const json tile = variables({sgemm});
    expect_keys(tile.at(0), {{"name", "acc"}, {"line", 8}, {"registers", 64}, {"local_bytes", 0}});
    EXPECT_TRUE(tile.back().at("name").is_null());
    expect_keys(variables({path_of("stack-budget")}).at(0), {{"name", "trail"}, {"local_bytes", 65536}});
    scratch.write("k.cu", R"(__device__ void step(float (&to)[48], float x) {
#pragma unroll
    for (int i = 0; i < 48; ++i) to[i] = to[i] * to[(i + 1) % 48] + x;
}
__global__ void k(float* p, int n) {
    float state[48];
#pragma unroll
    for (int i = 0; i < 48; ++i) state[i] = p[i * 256 + threadIdx.x];
#pragma unroll 1
    for (int t = 0; t < n; ++t) step(state, 1);
#pragma unroll
    for (int i = 0; i < 48; ++i) p[i * 256 + threadIdx.x] = state[i];
}
)");
    const json spilled = variables({"k.cu", "--cap=32"});
    EXPECT_EQ(spilled.at(0).at("name"), "state");
    EXPECT_GT(spilled.at(0).at("local_bytes"), 60);
    EXPECT_THAT(output, Not(HasSubstr("\"to\"")));
}

TEST_F(Explaining, BinariesWithEqualFiguresAndOtherCodeAreNotCalledUnchanged) {
    for (const char* work : {"1", "200"})
        ASSERT_EQ(must(run({{pool().toolchain().nvcc, "-arch=sm_90", "-cubin", fmt("-DWORK={}", work),
                             path_of("same-figures"), "-o", scratch / fmt("{}.cubin", work)}},
                           Seconds(60)))
                      .status,
                  0);
    EXPECT_EQ(spillway({"diff", "1.cubin", "200.cubin", "--json"}), 0);
    expect_keys(json::parse(output).at("counts"), {{"code_differs", 1}, {"unchanged", 0}});
    EXPECT_EQ(spillway({"diff", "1.cubin", "200.cubin", "--kernel=mix", "--sass"}), 0);
    EXPECT_THAT(output, HasSubstr("199 added"));
}

TEST_F(Explaining, ADiffTakesAnotherArchitectureFlagOrRevision) {
    EXPECT_EQ(spillway({"diff", path_of("rdc-bounds"), "--flag-b=-rdc=true", "--arch=A100", "--arch-b=h100", "--json"}),
              0)
        << errors;
    expect_keys(json::parse(output).at("a"), {{"arch", "sm_80"}});
    expect_keys(json::parse(output).at("b"), {{"arch", "sm_90"}, {"registers", 50}});

    if (!find_on_path("git")) GTEST_SKIP() << "There is no git.";
    scratch.write("k.cu",
                  "#include \"size.h\"\n__global__ void k(int* p) { __shared__ int s[N]; s[*p] = 1; *p = s[p[1]]; }\n");
    scratch.write("size.h", "#define N 8\n");
    scratch.write("gone.cu", "__global__ void gone() {}\n");
    ASSERT_EQ(
        must(run({{"sh", "-c",
                   "git init -q && git add k.cu size.h gone.cu && git -c user.name=t -c user.email=t@t.invalid commit "
                   "-qm first"},
                  scratch / ""},
                 Seconds(30)))
            .status,
        0);
    scratch.write("size.h", "#define N 16\n");
    EXPECT_EQ(spillway({"diff", "k.cu", "--rev=HEAD", "--json"}), 0) << errors;
    EXPECT_EQ(json::parse(output).at("a").at("shared_bytes"), 32);
    EXPECT_EQ(json::parse(output).at("b").at("shared_bytes"), 64);
    EXPECT_EQ(spillway({"diff", ".", "--rev=HEAD", "--json"}), 0) << errors;
    EXPECT_EQ(json::parse(output).at("counts").at("worse"), 1);
    EXPECT_EQ(scratch.read("size.h"), "#define N 16\n");
    EXPECT_EQ(spillway({"diff", ".", "--rev=HEAD", "--kernel=k", "--sass"}), 2);
    EXPECT_THAT(errors, HasSubstr("name the kernel's source file"));
    EXPECT_EQ(spillway({"diff", "k.cu", "--rev=HEAD", "--flag=--pre-include=" + (scratch / "size.h").string()}), 2);
    EXPECT_THAT(errors, HasSubstr("pre-included"));
    EXPECT_EQ(spillway({"diff", "k.cu", "--rev=--all"}), 2);
    EXPECT_THAT(errors, HasSubstr("is no revision"));

    fs::remove(scratch / "gone.cu");
    scratch.write("built.cubin", build_of("__global__ void built() {}").cubin);
    EXPECT_EQ(spillway({"diff", ".", "--rev=HEAD"}), 0) << errors;
    EXPECT_THAT(errors, HasSubstr("It is in HEAD, but is not on disk now."));
    EXPECT_THAT(errors, HasSubstr("only sources are read from a revision"));
    EXPECT_THAT(output, testing::Not(HasSubstr("1 unchanged")));
}

}  // namespace
}  // namespace spillway::test
