#include "tests/support/mcp.hpp"

#include "tests/gpu/gpu_test.hpp"

namespace spillway::test {
namespace {

using McpOnGpu = GpuTest;

TEST_F(McpOnGpu, ARightEditAWrongOneAndOneThatDoesNotCompileEachGetTheirVerdict) {
    if (mcp_python().empty()) GTEST_SKIP() << "The mcp package for Python is not installed.";
    const Scratch folder;
    const std::string source = R"(__global__ void k(float* out, const float* in, int n) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    for (int repeat = 0; repeat < 64; ++repeat) static_cast<volatile float*>(out)[i] = in[i] + 1;
}
)";
    folder.write("project/k.cu", source);
    const std::string program = must(pool().build_program({folder / "main.cu", source + R"(int main() {
    const int n = 1000000;
    float *in, *out;
    cudaMalloc(&in, 4 * n), cudaMalloc(&out, 4 * n), cudaMemset(in, 1, 4 * n);
    for (int i = 0; i < 5; ++i) k<<<(n + 255) / 256, 256>>>(out, in, n);
    return cudaDeviceSynchronize();
})"},
                                                          {.arch = {gpu().capability}}));
    fs::permissions(folder.write("project/app", program), fs::perms::owner_all);
    const nlohmann::json answers =
        mcp_session(folder,
                    {{{"tool", "capture"}, {"arguments", nlohmann::json::object()}},
                     edit_call("repeat < 64", "repeat < 1"),
                     edit_call("in[i] + 1", "in[i] + 2"),
                     edit_call("in[i] + 1", "in[i] + one"),
                     edit_call("in[i] + 1", "in[0] + 1"),  // right only for the captured data
                     edit_call("i >= n", "i > n"),
                     edit_call("repeat < 64", "repeat < 256"),
                     edit_call("in[i] + 1", "1 + in[i]")},
                    {"--", "./app"})
            .at("answers");
    std::vector<std::string> verdicts;
    for (const auto& answer : answers | std::views::drop(1))
        verdicts.push_back(answer["error"].is_null() ? answer["answer"]["verdict"] : answer["error"]);
    EXPECT_THAT(verdicts,
                ElementsAre("faster", "wrong", "does_not_compile", "wrong", "wrong", "slower", "no_clear_difference"))
        << answers.dump(1);
    EXPECT_EQ(folder.read("project/k.cu"), source);
}

}  // namespace
}  // namespace spillway::test
