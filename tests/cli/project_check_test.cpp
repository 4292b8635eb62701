#include "tests/cli/cli.hpp"

namespace spillway::test {
namespace {

class ProjectCheck : public Cli {
protected:
    void SetUp() override {
        fs::create_directories(scratch / "src/deep");
        scratch.write("src/size.h", "#define SIZE 1\n");
        scratch.write("src/table.cu",
                      "#include \"size.h\"\n"
                      "__global__ void table(float* p, int i) {\n"
                      "    float a[SIZE] = {};\n"
                      "    for (int j = 0; j < i; ++j) a[int(p[j]) % SIZE] += 1;\n"
                      "    p[0] = a[i % SIZE];\n"
                      "}\n");
        scratch.write("src/deep/fill & <co>.cu", "__global__ void fill(float* p) { p[0] = 1; }\n");
        scratch.write("src/no_kernel.cu", "__device__ int unused;\n");
    }

    void grow_table() { scratch.write("src/size.h", "#define SIZE 64\n"); }
};

TEST_F(ProjectCheck, ABrokenFileFailsItAndTheOthersAreStillChecked) {
    grow_table();
    scratch.write("src/broken.cu", "__global__ void k() { nonsense }");
    EXPECT_EQ(spillway({"check", "src", "--arch=sm_80,sm_90", "--max-local=0", "--sarif=o.sarif", "--junit=o.xml",
                        "--markdown=o.md"}),
              1);
    EXPECT_THAT(errors, AllOf(HasSubstr("broken.cu:1: error"), HasSubstr("[8/8]")));
    EXPECT_THAT(output,
                AllOf(HasSubstr("table.cu:2: error: sm_80: table uses 256 bytes"),
                      HasSubstr("fails with 2 errors and 1 broken file (4 kernels in 4 files, for sm_80, sm_90)")));

    const json results = json::parse(scratch.read("o.sarif")).at("runs").at(0).at("results");
    EXPECT_EQ(results.front().at("ruleId"), "broken-file");
    expect_keys(results.back(), {{"ruleId", "max-local"}, {"level", "error"}});
    EXPECT_EQ(results.back().at("locations").at(0).at("physicalLocation"),
              json::parse(R"({"artifactLocation": {"uri": "src/table.cu"},
                              "region": {"startLine": 2, "startColumn": 1, "endLine": 3, "endColumn": 1}})"));
    EXPECT_THAT(scratch.read("o.xml"),
                AllOf(HasSubstr(R"(tests="6" failures="4")"), HasSubstr("deep/fill &amp; &lt;co&gt;.cu (sm_80)")));
    EXPECT_THAT(scratch.read("o.md"), AllOf(HasSubstr("the check fails"), HasSubstr("| error | src/table.cu:2 |")));
}

TEST_F(ProjectCheck, ItsBaselineSeesAHeaderChangeAndSurvivesAMove) {
    ASSERT_EQ(spillway({"check", "src", "--arch=sm_80", "--arch=sm_89", "--save-baseline=src/b.json"}), 0) << errors;
    EXPECT_EQ(spillway({"check", "src", "--baseline=src/b.json"}), 0);
    EXPECT_EQ(errors, "");  // nothing is compiled again
    EXPECT_THAT(output, AllOf(testing::StartsWith("Judged: 4 kernels with NVRTC 1"),
                              testing::EndsWith(".\nThe check passes (4 kernels in 3 files, for sm_80, sm_89)\n")));
    grow_table();
    EXPECT_EQ(spillway({"check", "src", "--baseline=src/b.json"}), 1);
    EXPECT_THAT(errors, AllOf(HasSubstr("table.cu"), Not(HasSubstr("fill"))));
    fs::rename(scratch / "src", scratch / "moved");
    fs::rename(scratch / "moved/table.cu", scratch / "moved/renamed.cu");
    EXPECT_EQ(spillway({"check", "moved", "--baseline=moved/b.json"}), 1);
    EXPECT_THAT(output, HasSubstr("table uses 256 bytes of local memory; the baseline has 0."));
}

TEST_F(ProjectCheck, SavingOneFileKeepsTheOthersInTheBaseline) {
    ASSERT_EQ(spillway({"check", "src", "--save-baseline=b.json"}), 0);
    grow_table();
    ASSERT_EQ(spillway({"check", "src/table.cu", "--save-baseline=b.json"}), 0) << errors;
    EXPECT_EQ(spillway({"check", "src", "--baseline=b.json", "--json"}), 0);
    EXPECT_THAT(json::parse(output).at("messages"), IsEmpty());
}

TEST_F(ProjectCheck, ADatabaseGivesTheFilesTheirOptionsAndArchitectures) {
    scratch.write("src/size.h", "");
    const auto entry = [&](const char* file, const char* command) {
        return json{{"directory", scratch / "src"}, {"file", file}, {"command", command}};
    };
    scratch.write("compile_commands.json",
                  json{entry("table.cu", "nvcc -DSIZE=32 -gencode arch=compute_80,code=[sm_80,sm_86] -c table.cu"),
                       entry("main.cpp", "g++ -c main.cpp")}
                      .dump());
    ASSERT_EQ(spillway({"inspect", "--compile-commands=compile_commands.json", "--json"}), 0) << errors;
    const json kernels = json::parse(output).at("kernels");
    ASSERT_EQ(kernels.size(), 2U);
    expect_keys(kernels[1], {{"arch", "sm_86"}, {"stack_bytes", 128}, {"file", real_path(scratch / "src/table.cu")}});
}

TEST_F(ProjectCheck, ADiffOfFoldersPointsOutAnOccupancyStep) {
    fs::copy(scratch / "src", scratch / "old", fs::copy_options::recursive);
    scratch.write("src/deep/fill & <co>.cu",
                  "__global__ void fill(float* p) { __shared__ volatile float s[12000]; p[0] = s[threadIdx.x]; }");
    grow_table();
    ASSERT_EQ(spillway({"diff", "old", "src", "--arch=sm_86"}), 0) << errors;
    EXPECT_THAT(output, AllOf(HasSubstr("2 worse"), HasSubstr("100% \u2192 33.3%  lower occupancy step")));
    EXPECT_LT(output.find("fill"), output.find("table"));
}

TEST_F(ProjectCheck, NoReportTakesThePlaceOfAnInput) {
    for (const char* option : {"--sarif=src/table.cu", "--markdown=src/table.spillway.toml"})
        EXPECT_EQ(spillway({"check", "src", "--max-local=0", option}), 2) << option;
    EXPECT_THAT(scratch.read("src/table.cu"), HasSubstr("__global__"));
    EXPECT_EQ(spillway({"check", "--max-local=0"}), 2);
}

}  // namespace
}  // namespace spillway::test
