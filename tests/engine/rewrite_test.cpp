#include <random>

#include "engine/base/text.hpp"
#include "engine/optimize/candidate_builder.hpp"
#include "tests/support/support.hpp"

namespace spillway::test {
namespace {

constexpr const char* scaling_program = R"(#include <vector>
__global__ void k(const float* in, float* out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) out[i] = 2 * in[i];
}
void run(std::vector<float*> data, int n) {
    dim3 grid((n + 255) / 256), block(256);
    k<<<grid, block>>>(data[0], data[1], n);
}
)";

/// The kernel k, launched with 65,536 blocks of 256 threads, two separate pointers and n = 2^24.
class Rewriting : public testing::Test {
protected:
    void read(const std::string& text) {
        job_ = job_of(text);
        kernel_.syntax = must(read_kernel_syntax(job_.source, {}, "k", {}));
        kernel_.rewrites = rewrites_for(kernel_.syntax, observed());
    }

    void read_with(const std::string& from, const std::string& to) {
        ASSERT_THAT(scaling_program, HasSubstr(from));
        read(replace_all(scaling_program, from, to));
    }

    ObservedLaunches& observed() { return kernel_.observed; }

    [[nodiscard]] bool offers(RewriteKind kind) const {
        return std::ranges::contains(kernel_.rewrites, kind, &Rewrite::kind);
    }

    [[nodiscard]] bool offers(const std::string& label) const { return !combination_of({label}).empty(); }

    /// The source with those values, which nvcc must accept.
    std::string patched(const std::vector<std::string>& labels) {
        const RewriteSet combination = combination_of(labels);
        EXPECT_EQ(combination.size(), labels.size());
        built_ = must(build_candidate(pool(), job_, kernel_, combination, KeptHeaders::cuda, {}));
        return must(with_edits(job_.source, built_.edits)).text;
    }

    void expect_whole_file_compiles(const std::vector<std::string>& labels) {
        EXPECT_EQ(error_of(build_candidate(pool(), job_, kernel_, combination_of(labels), none, {})), "(no error)");
    }

    [[nodiscard]] const BuiltCandidate& built() const { return built_; }
    [[nodiscard]] LaunchConfig launch() const { return config_for(built_.draft, kernel_.observed.recorded[0]); }

private:
    [[nodiscard]] RewriteSet combination_of(const std::vector<std::string>& labels) const {
        RewriteSet combination;
        for (std::size_t i = 0; i < kernel_.rewrites.size(); ++i)
            for (std::size_t value = 0; value < kernel_.rewrites[i].values.size(); ++value)
                if (std::ranges::contains(labels, kernel_.rewrites[i].values[value].label)) combination[i] = value;
        return combination;
    }

    Job job_;
    RewritableKernel kernel_{.observed = {.recorded = {{.grid = {65536}, .block = {256}}},
                                          .has_steady_block = true,
                                          .has_steady_grid = true,
                                          .most_threads = 256,
                                          .scalars = {{"n", 2, Scalar::i32, {1 << 24}, true}},
                                          .pointers = {{0, false}, {1, false}},
                                          .instance = "k",
                                          .capability = 90,
                                          .multiprocessors = 100,
                                          .registers = 32}};
    BuiltCandidate built_;
};

TEST_F(Rewriting, RestrictIsStatedAndLeavesOutWhatMayAlias) {
    read(scaling_program);
    EXPECT_THAT(patched({"__restrict__"}), AllOf(HasSubstr("// __restrict__: No other pointer"),
                                                 HasSubstr("(const float* __restrict__ in, float* __restrict__ out,")));
    read_with("data[1]", "data[0] + 4");
    EXPECT_FALSE(offers(RewriteKind::restrict_pointers));
    read_with("if (i < n)", "__syncthreads(); if (i < n)");
    EXPECT_THAT(patched({"__restrict__"}), HasSubstr("__restrict__ in, float* out,"));
    observed().pointers = {{0, true}, {1, true}};
    read(scaling_program);
    EXPECT_FALSE(offers(RewriteKind::restrict_pointers));
}

TEST_F(Rewriting, ConstantsGoIntoAFastPathBesideTheGeneralOne) {
    read(scaling_program);
    EXPECT_THAT(patched({"n = 16777216", "constant block"}),
                AllOf(HasSubstr("if (n == 16777216 && blockDim.x == 256) {"),
                      HasSubstr("k_body(dim3(256), in, out, 16777216);"),
                      HasSubstr("} else {\n        k_body(blockDim, in, out, n);")));
}

TEST_F(Rewriting, EachRecordedLaunchGetsItsPathAndAZeroFloatNone) {
    observed().recorded.push_back(observed().recorded[0]);
    observed().scalars[0].values = {7, 9};
    read(scaling_program);
    EXPECT_THAT(patched({"n = 7 or 9"}), HasSubstr("} else if (n == 9) {"));
    observed().scalars = {{"n", 2, Scalar::f32, {0, 0}, true}};
    read_with("float* out, int n", "float* out, float n");
    EXPECT_FALSE(offers(RewriteKind::constant_argument));
}

TEST_F(Rewriting, AChanging64BitSizeIsNarrowedBehindATest) {
    observed().scalars = {{"n", 2, Scalar::i64, {5}, false}};
    read_with("float* out, int n", "float* out, long n");
    EXPECT_THAT(patched({"32-bit n"}), HasSubstr("if ((unsigned long long)n <= 0x7fffffff) {"));
}

TEST_F(Rewriting, CoarseningByThreadsOfAlignedPointersGivesVectorLoads) {
    read(scaling_program);
    const std::vector<std::string> labels{"coarsening by 4 threads", "aligned pointers", "__restrict__", "n = 16777216",
                                          "constant grid"};
    EXPECT_THAT(patched(labels), HasSubstr("k<<<(grid.x + 3) / 4, block>>>(data[0], data[1], n, grid.x);"));
    EXPECT_THAT(built().build->ptx, HasSubstr(".v4.f32"));
    EXPECT_EQ(launch().grid.x, 16384U);
    expect_whole_file_compiles(labels);
}

TEST_F(Rewriting, CoarseningIsRefusedWhereItWouldChangeTheResult) {
    for (const auto& [from, to] : std::to_array<std::pair<std::string, std::string>>({
             {"if (i < n)", "if (i >= n) return; __syncthreads();"},
             {"if (i < n)", "if (i >= n) return; n = __shfl_sync(~0u, n, 0);"},
             {"if (i < n)", "__threadfence(); if (i < n)"},
             {"void run(", "void* address = (void*)k;\nvoid run("},
             {"void run(", "#define LAUNCH k<<<1, 1>>>(0, 0, 0)\nvoid run("},
             {"<<<grid,", "<<<n++,"},
             {"__global__ void k(const float* in, float* out, int n) {",
              "__device__ int row() { return blockIdx.x; }\n__global__ void k(const float* in, float* out, int n) { n "
              "+= row();"},
         })) {
        read_with(from, to);
        EXPECT_FALSE(offers(RewriteKind::coarsening)) << to;
    }
    read_with("2 * in[i]", "__shfl_xor_sync(~0u, in[i], 1)");
    EXPECT_TRUE(offers("coarsening by 4 blocks"));
    EXPECT_FALSE(offers("coarsening by 4 threads"));
}

TEST_F(Rewriting, AnotherBlockKeepsTheNumberOfThreads) {
    read(scaling_program);
    EXPECT_THAT(patched({"block 128"}), HasSubstr("k<<<grid.x * 2, block.x / 2>>>"));
    EXPECT_THAT(
        patched({"block 512"}),
        HasSubstr("k<<<(grid.x % 2 == 0 ? dim3(grid.x / 2) : grid), (grid.x % 2 == 0 ? dim3(block.x * 2) : block)>>>"));
    EXPECT_EQ(launch(), (LaunchConfig{.grid = {32768}, .block = {512}}));
    read_with("2 * in[i]", "in[threadIdx.x]");
    EXPECT_FALSE(offers(RewriteKind::block_size));
}

TEST_F(Rewriting, OnlyAPureGridStrideLoopGetsAnotherGrid) {
    const std::string loop = "for (; i < n; i += gridDim.x * blockDim.x)";
    read_with("if (i < n)", loop);
    EXPECT_THAT(patched({"grid ÷ 4"}), HasSubstr("k<<<(grid.x + 3) / 4, block>>>(data[0], data[1], n);"));
    read_with("if (i < n)", "out[blockIdx.x] = 0; " + loop);
    EXPECT_FALSE(offers(RewriteKind::grid_size));
    read_with("if (i < n)", "out[i] = 0; " + loop);
    EXPECT_FALSE(offers(RewriteKind::grid_size));
}

TEST_F(Rewriting, LaunchBoundsAreWrittenOnlyWhereTheSourceFixesTheBlock) {
    read(scaling_program);
    EXPECT_THAT(patched({"up to 64 registers"}), HasSubstr("void __launch_bounds__(256, 4) k("));
    for (const char* launch : {"block.x = n; k<<<", "k<<<1, n>>>(0, 0, 0); k<<<"}) {
        read_with("k<<<", launch);
        EXPECT_THAT(patched({"up to 64 registers"}), HasSubstr("void __maxnreg__(64) k("));
        EXPECT_FALSE(offers("up to 255 registers"));
    }
}

TEST_F(Rewriting, PaddingLowersTheOccupancyAtTheLaunch) {
    read(scaling_program);
    EXPECT_THAT(patched({"32 KiB of shared memory padding"}), HasSubstr("<<<grid, block, 32768 /* unused"));
    EXPECT_EQ(launch().shared_bytes, 32768);
}

TEST_F(Rewriting, TheHotLoopIsUnrolledAndItsSumKeptInARegister) {
    observed().lines = {{{4}, 1}, {{6}, 1000}};
    read_with("    if (i < n) out[i] = 2 * in[i];",
              "    for (int j = 0; j < n; ++j) out[j] = 0;\n    #pragma unroll 2\n    for (int j = 1; j < n; ++j) "
              "out[i] += in[j];");
    EXPECT_FALSE(offers("unroll 8 at line 4"));
    EXPECT_THAT(patched({"unroll 8 at line 6"}), HasSubstr("    #pragma unroll 8\n    for (int j = 1;"));
    EXPECT_THAT(patched({"unroll 8 at line 6", "out[i] in a register at line 6"}),
                AllOf(HasSubstr("if (1 < n) {"), HasSubstr("auto out_sum = out[i];\n    #pragma unroll 8\n    for"),
                      HasSubstr("out_sum += in[j];")));
    read_with("if (i < n) out[i] = 2 * in[i];", "for (int j = 0; j < n; ++j) out[i + j] += in[j];");
    EXPECT_FALSE(offers(RewriteKind::accumulator));
}

TEST_F(Rewriting, ASharedArrayIsPaddedOnlyIfItHasConflictsAndIsIndexedInFull) {
    const std::string tile = "__shared__ float t[32][32]; t[i % 32][1] = in[i]; __syncthreads(); out[i] = ";
    read_with("if (i < n) out[i] = 2 * in[i];", tile + "t[1][i % 32];");
    EXPECT_THAT(patched({"t padded by 1"}), HasSubstr("t[32][32 + 1];"));
    read_with("if (i < n) out[i] = 2 * in[i];", tile + "(&t[0][0])[i];");
    EXPECT_FALSE(offers(RewriteKind::shared_padding));
    observed().lines = {{{4}, 100, false}};
    read_with("if (i < n) out[i] = 2 * in[i];", tile + "t[1][i % 32];");
    EXPECT_FALSE(offers(RewriteKind::shared_padding));
}

TEST_F(Rewriting, ATileChangesWithItsGridAndTemplateArgumentUnlessTheHostUsesIt) {
    const std::string program = R"(#define TILE 256
template <int T> __global__ void k(const float* in, float* out, int n) {
    __shared__ float t[T];
    t[threadIdx.x] = in[blockIdx.x * T + threadIdx.x];
    out[blockIdx.x * T + threadIdx.x] = t[threadIdx.x];
}
void run(float* a, float* b, int n) { k<TILE><<<n / TILE, TILE>>>(a, b, n); }
)";
    observed().instance = "k<256>";
    read(program);
    EXPECT_THAT(patched({"TILE = 128"}), testing::StartsWith("#define TILE 128\n"));
    EXPECT_EQ(built().kernel->name, "k<128>");
    EXPECT_EQ(launch(), (LaunchConfig{.grid = {131072}, .block = {128}}));
    EXPECT_FALSE(offers("TILE = 512"));  // n need not be a multiple of that
    read(program + "int bytes() { return 4 * TILE; }");
    EXPECT_FALSE(offers(RewriteKind::tile));
}

TEST_F(Rewriting, ArithmeticIsRewrittenInCalleesToo) {
    read(replace_all(
        std::string("__device__ float f(float x) { return powf(x + 1, 2) * exp(x) * 0.1; }\n") + scaling_program,
        "2 * in[i]", "f(in[i])"));
    EXPECT_THAT(patched({"x * x for pow(x, 2)"}), HasSubstr("((float)(x + 1) * (float)(x + 1)) * exp(x)"));
    EXPECT_THAT(patched({"fast intrinsics", "single-precision constants"}),
                HasSubstr("__powf(x + 1, 2) * __expf(x) * 0.1f;"));
    read_with("2 * in[i]", "exp((double)in[i]) * 0.1");
    EXPECT_FALSE(offers(RewriteKind::fast_intrinsics) || offers(RewriteKind::single_precision));
}

TEST(SyntaxTrees, AnyTextCanBeReadAndSearchedForRewrites) {
    const std::string text = scaling_program;
    std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): the same cases each time
    const ObservedLaunches observed{.recorded = {{.grid = {4096}, .block = {256}}},
                                    .has_steady_block = true,
                                    .pointers = {{0, false}},
                                    .capability = 90,
                                    .registers = 32};
    int read = 0;
    for (int round = 0; round < 500; ++round) {
        std::string damaged = text;
        damaged.replace(random() % text.size(), random() % 6, text.substr(random() % text.size(), random() % 12));
        const Source source{"/k.cu", damaged};
        const auto kernel = read_kernel_syntax(source, {}, "k", {});
        if (!kernel) continue;
        ++read;
        for (const Rewrite& rewrite : rewrites_for(*kernel, observed)) {
            PatchDraft draft = empty_draft(*kernel, observed);
            rewrite.values.front().apply(draft);
            const auto edits = must(edits_for(draft, *kernel, observed));
            EXPECT_NE(must(with_edits(source, edits)).text, damaged);
            EXPECT_FALSE(have_conflict(within_slice(device_slice(*kernel, "k", KeptHeaders::cuda), edits))) << damaged;
        }
    }
    EXPECT_GT(read, 300);
}

}  // namespace
}  // namespace spillway::test
