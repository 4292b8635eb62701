#include "tests/support/mcp.hpp"

#include "engine/results/attempts.hpp"
#include "tests/cli/cli.hpp"

namespace spillway::test {
namespace {

class Mcp : public Cli {
protected:
    void SetUp() override {
        if (mcp_python().empty()) GTEST_SKIP() << "The mcp package for Python is not installed.";
        scratch.write("project/k.cu", source_);
    }

    std::string source_ = "__global__ void k(float* p) {\n    p[threadIdx.x] *= 2;\n}\n";
};

TEST_F(Mcp, AnswersTheOfficialClientAndKeepsAFailedTry) {
    json slow = edit_call("*= 2;", "*= 2;\n#pragma unroll\nfor (int i = 0; i < 9000; ++i) p[i] = sinf(p[i]);");
    slow["cancel"] = true;
    const json session =
        mcp_session(scratch, {{{"tool", "inspect"}, {"arguments", {{"file", "k.cu"}, {"arch", "A100"}}}},
                              slow,
                              edit_call("*= 2", "*= two"),
                              edit_call("float* p", "double* p"),
                              edit_call("nowhere", ""),
                              {{"tool", "compare"}, {"arguments", {{"file", "k.cu"}, {"arch_b", "sm_75"}}}},
                              {{"tool", "inspect"}, {"arguments", {{"file", 3}}}}});
    EXPECT_THAT(session.at("tools"), ElementsAre("inspect", "capture", "profile", "compare", "try_edit", "optimize"));
    const json& answers = session.at("answers");
    expect_keys(answers[0]["answer"], {{"compiles", true}, {"arch", "sm_80"}});
    expect_keys(answers[0]["answer"]["kernels"][0], {{"name", "k"}, {"spill_bytes", 0}, {"block_guessed", true}});
    EXPECT_EQ(answers[1]["answered"], false);
    expect_keys(answers[2]["answer"], {{"verdict", "does_not_compile"}, {"speedup", nullptr}});
    EXPECT_THAT(answers[2]["answer"]["reason"].get<std::string>(), HasSubstr("two"));
    EXPECT_THAT(answers[2]["progress"], Not(IsEmpty()));
    EXPECT_EQ(answers[3]["answer"]["verdict"], "not_checked");
    EXPECT_THAT(answers[4]["error"].get<std::string>(), HasSubstr("exactly once"));
    EXPECT_THAT(answers[5]["answer"]["b"]["registers"].get<int>(), testing::Gt(0));
    EXPECT_THAT(answers[6]["error"].get<std::string>(), HasSubstr("schema"));

    EXPECT_EQ(scratch.read("project/k.cu"), source_);
    const auto attempts =
        read_attempts(scratch / "state/spillway/attempts" / attempts_folder(scratch / "project/k.cu").filename());
    ASSERT_EQ(attempts.size(), 2);
    EXPECT_THAT(attempts[0].results->source.text, HasSubstr("*= two"));
    EXPECT_FALSE(attempts[0].has_passed());
}

TEST_F(Mcp, ReadsOnlyInItsFoldersAndRunsOnlyItsOwnProgram) {
    const fs::path outside = scratch.write("outside.cu", "secret words\n");
    fs::create_symlink(outside, scratch / "project/link.h");
    json calls{{{"tool", "inspect"}, {"arguments", {{"file", "../outside.cu"}}}},
               {{"tool", "capture"}, {"arguments", json::object()}}};
    for (const std::string& line :
         {fmt("#include \"{}\"", outside.string()), fmt("#include <{}>", outside.string()),
          std::string("#include \"link.h\""), std::string("#define F \"../outside.cu\"\n#include F")})
        calls.push_back(edit_call("__global__", line + "\n__global__"));
    const json answers = mcp_session(scratch, calls).at("answers");
    for (const json& answer : answers) EXPECT_THAT(answer["error"].dump(), HasSubstr("server")) << answer;
    EXPECT_THAT(answers.dump(), Not(HasSubstr("secret")));
}

TEST_F(Cli, TheCommandLineLoadsNoQtAndNamesItsVersion) {
    EXPECT_THAT(must(run({{"ldd", program_folder() / "spillway"}}, Seconds(20))).output,
                AllOf(HasSubstr("libc.so"), Not(HasSubstr("Qt"))));
    EXPECT_EQ(spillway({"--version"}), 0);
    const std::string version(trim(after(output, " ")));
    EXPECT_THAT(version, testing::MatchesRegex("[0-9]+\\.[0-9]+\\.[0-9]+.*"));
    EXPECT_EQ(spillway({"sweep", sgemm, "--no-launch", "--caps=none", "--json"}), 0);
    EXPECT_EQ(json::parse(output).at("spillway_version"), version);
}

TEST_F(Cli, CodeThatNeedsTheDeviceAsItsDefaultGetsThatOneHint) {
    scratch.write(
        "k.cu",
        "typedef int int64_t;\nint twice(int a) { return 2 * a; }\n__global__ void k(int* p) { *p = twice(*p); }\n");
    EXPECT_EQ(spillway({"inspect", "k.cu"}), 1);
    EXPECT_THAT(errors, HasSubstr("--flag=-default-device"));
    EXPECT_EQ(std::ranges::count(errors, '\n'), 2) << errors;
    EXPECT_EQ(spillway({"inspect", "k.cu", "--flag=-default-device"}), 0) << errors;
}

TEST_F(Cli, LibraryKernelsAreLeftOutOfATableAndLongNamesAreShortened) {
    const std::string name(120, 'a');
    scratch.write(
        "k.cu",
        fmt("namespace cub {{ __global__ void theirs() {{}} }}\n__global__ void {}(int* p) {{ *p = 1; }}\n", name));
    for (const char* input : {"k.cu", "."}) {
        EXPECT_EQ(spillway({"inspect", input}), 0) << errors;
        EXPECT_THAT(output, AllOf(HasSubstr("Not listed: 1 kernel"), Not(HasSubstr("theirs")), HasSubstr("a...a")));
        EXPECT_EQ(spillway({"inspect", input, "--json"}), 0);
        EXPECT_THAT(output, AllOf(HasSubstr("theirs"), HasSubstr(name)));
    }
}

}  // namespace
}  // namespace spillway::test
