#include <thread>

#include <rapidcheck.h>

#include "engine/compile/preamble.hpp"
#include "tests/support/support.hpp"

namespace spillway::test {
namespace {

TEST(Preamble, EndsAtTheBlankLineOrTheCodeAfterTheLastInclude) {
    const auto ending = [](std::string_view text) {
        const auto preamble = preamble_of(text);
        return preamble ? fmt("{} {}", preamble->last_line, preamble->blank_line ? "blank" : "code") : "none";
    };
    EXPECT_EQ(ending("// a\n#include <a>\n\n#include <b>\n\n#define N 1\nint x;\n#include <c>"), "4 blank");
    EXPECT_EQ(ending("#include <a>\n#define N 1\nint x;"), "2 code");
    EXPECT_EQ(ending("#if A\n#include <a>\n\n#endif\n\nint x;"), "4 blank");
    EXPECT_EQ(ending("#ifndef GUARD\n#include <a>\n\nint x;\n#endif"), "none");
    EXPECT_EQ(ending("int x;\n#include <a>"), "none");
}

TEST(Preamble, ItsBlankLineIsOneInAnyText) {
    const auto piece =
        rc::gen::element<std::string>("#include <a>", "#if", "#endif", "#", "\n", "\n\n", "/*", "*/", "\\", "x");
    EXPECT_TRUE(rc::check([&] {
        const std::string text = join(*rc::gen::container<std::vector<std::string>>(piece), "");
        if (const auto offset = preamble_of(text).value_or(Preamble{}).blank_line)
            RC_ASSERT(text.substr(*offset - 1, 2) == "\n\n");
    }));
}

TEST(Preamble, OnlySlowHeadersArePrecompiledAndNeitherCodeNorCapsMatter) {
    const auto identity = [](const std::string& text, const CompileOptions& options = {}) {
        return precompiled_identity({{}, {"/nowhere/a.cu", text}, options});
    };
    const std::string head = "#include <cuda/atomic>\n\n";
    EXPECT_EQ(identity("#include <cuda_fp16.h>\nint x;"), "");
    EXPECT_EQ(identity(head, {.compiler = Compiler::nvcc}), "");
    EXPECT_EQ(identity(head + "#define N 1\nint x;"), identity(head + "#define N 2\nint y;", {.cap = 32}));
    EXPECT_NE(identity(head), identity(head, {.defines = {{"A", "1"}}}));
}

/// Its workers keep their files in the scratch folder, where the tests can see them.
class Precompiled : public testing::Test {
protected:
    Build compile(const std::string& text, Cap cap = {}, const std::stop_token& stop = {}) {
        return compilers.compile({scratch / "a.cu", text}, {.compiler = Compiler::nvrtc, .cap = cap}, stop)
            .value_or(Build{});
    }

    [[nodiscard]] std::vector<std::string> precompiled_files() const {
        std::vector<std::string> files;
        for (const auto& entry : fs::recursive_directory_iterator(scratch / ""))
            if (entry.path().extension() == ".pch") files.push_back(entry.path());
        return files;
    }

    Scratch scratch;
    CompilePool compilers{pool().toolchain(),
                          {"/bin/sh", "-c", "cd \"$(mktemp -d -p \"$1\")\" && exec \"$0\"",
                           local_worker_command().front(), scratch / ""}};
};

TEST_F(Precompiled, GiveTheSameCodeAfterAnEditACapAndAStoppedCompile) {
    const auto text = [](int count) {
        return fmt(R"(#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>

#define COUNT {}
using namespace cooperative_groups;
__global__ void k(float* p) {{
    float v[COUNT], unused;
    _Pragma("unroll") for (int i = 0; i < COUNT; ++i) v[i] = p[threadIdx.x + 32 * i];
    const auto warp = tiled_partition<32>(this_thread_block());
    warp.sync();
    _Pragma("unroll") for (int i = 0; i < COUNT; ++i) p[i] = reduce(warp, v[i], plus<float>());
}})",
                   count);
    };
    ASSERT_TRUE(compile(text(2)).succeeded);
    const auto files = precompiled_files();
    ASSERT_EQ(files.size(), 1U);
    {
        const std::jthread stale([&](const std::stop_token& stop) { compile(text(100), {}, stop); });
        while (compilers.compiles_run() < 2) std::this_thread::yield();
        std::this_thread::sleep_for(std::chrono::milliseconds(50));
    }
    const Build quick = compile(text(40), 32);
    EXPECT_EQ(precompiled_files(), files);

    const CompileJob job{pool().toolchain(), {scratch / "a.cu", text(40)}, quick.options};
    const Build plain = must(Worker(local_worker_command()).call<Traced<Build>>(job, Seconds(120), {})).value;
    ASSERT_TRUE(plain.kernels.at(0).resources.spills());
    EXPECT_TRUE(quick.cubin == plain.cubin);
    EXPECT_TRUE(quick.ptx == plain.ptx);
    EXPECT_EQ(quick.diagnostics, plain.diagnostics);
    EXPECT_EQ(quick.diagnostics.at(0).line, 7);
}

TEST_F(Precompiled, AHeaderMayDefineThePreludesMacrosAgainAsCcclDoes) {
    scratch.write("cuda/own.h", "#define INFINITY 16\n");
    const Build build = compile(
        "#include \"cuda/own.h\"\n__global__ void k(int* p) { __shared__ volatile char s[INFINITY]; s[*p] = 1; }");
    EXPECT_EQ(build.kernels.at(0).resources.shared_bytes, 16);
    EXPECT_THAT(build.diagnostics, Not(Contains(testing::Field(&Diagnostic::message, HasSubstr("INFINITY")))));
    EXPECT_EQ(precompiled_files().size(), 1U);
    EXPECT_FALSE(compile("#include \"cuda/own.h\"\n__global__ void k() { oops; }").succeeded);
    EXPECT_EQ(precompiled_files().size(), 1U);
}

TEST_F(Precompiled, FollowTheirHeadersAndLoseNoMessage) {
    const auto text = [](int edit) {
        return fmt(
            "#include \"cuda/own.h\"\n\n__global__ void k(int* p) {{ __shared__ volatile char s[N]; s[*p] = {}; }}",
            edit);
    };
    scratch.write("cuda/own.h", "#define N 16\n");
    EXPECT_EQ(compile(text(1)).kernels.at(0).resources.shared_bytes, 16);
    EXPECT_EQ(compile(text(2)).kernels.at(0).resources.shared_bytes, 16);
    EXPECT_EQ(precompiled_files().size(), 1U);
    EXPECT_THAT(first_error(compile(text(2) + "oops")), HasSubstr("a.cu:3"));

    scratch.write("cuda/own.h", "#define N 16\n#define N 32\n");
    for (const int edit : {2, 3}) {
        const Build build = compile(text(edit));
        EXPECT_EQ(build.kernels.at(0).resources.shared_bytes, 32);
        EXPECT_THAT(build.diagnostics.at(0).message, HasSubstr("redefinition"));
    }
    scratch.write("cuda/own.h", "#define N 48\nnonsense here;\n");
    for (const int edit : {2, 3}) EXPECT_THAT(first_error(compile(text(edit))), HasSubstr("own.h:2"));
    scratch.write("cuda/own.h", "#define N 64\ntypedef char uint;\n");  // clashes with the prelude
    for (const int edit : {2, 3}) EXPECT_EQ(compile(text(edit)).kernels.at(0).resources.shared_bytes, 64);
}

}  // namespace
}  // namespace spillway::test
