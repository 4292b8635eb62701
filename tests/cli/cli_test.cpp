#include "tests/cli/cli.hpp"

#include "engine/source/text_file.hpp"

namespace spillway::test {
namespace {

TEST_F(Cli, InspectPrintsTheContractsKeys) {
    ASSERT_EQ(spillway({"inspect", sgemm, "--cap", "080", "--block", "0128", "--json"}), 0) << errors;
    const json result = json::parse(output);
    expect_keys(result, {{"format", 1}, {"compiler", "nvrtc"}, {"arch", "sm_90"}, {"diagnostics", json::array()}});
    EXPECT_THAT(result.at("compiler_version").get<std::string>(), testing::StartsWith("13.0."));
    expect_keys(result.at("kernels").at(0), {{"name", "sgemm"},
                                             {"symbol", "sgemm"},
                                             {"registers", 80},
                                             {"stack_bytes", 104},
                                             {"spill_store_bytes", 424},
                                             {"spill_load_bytes", 372},
                                             {"shared_bytes", 8192},
                                             {"barriers", 1},
                                             {"block", 128},
                                             {"blocks_per_sm", 6}});
}

TEST_F(Cli, InspectPrintsListings) {
    ASSERT_EQ(spillway({"inspect", sgemm, "--ptx", "--arch", "sm_80"}), 0);
    EXPECT_THAT(output, HasSubstr("fma.rn.f32"));
    ASSERT_EQ(spillway({"inspect", sgemm, "--sass", "--compiler", "nvcc"}), 0);
    EXPECT_THAT(output, HasSubstr("FFMA"));
}

TEST_F(Cli, ACompileErrorExitsWithOne) {
    const auto path = scratch.write("bad.cu", "__global__ void k() {\n  nope();\n}");
    ASSERT_EQ(spillway({"inspect", "bad.cu", "--json"}), 1);
    expect_keys(json::parse(output).at("diagnostics").at(0),
                {{"severity", "error"}, {"file", path}, {"line", 2}, {"message", "identifier \"nope\" is undefined"}});
    ASSERT_EQ(spillway({"sweep", "bad.cu", "--caps", "32,64", "--json"}), 1);
    expect_keys(json::parse(output).at("points").at(1),
                {{"cap", 64}, {"status", "compile_error"}, {"registers", nullptr}, {"occupancy", nullptr}});
}

TEST_F(Cli, DefinesAndIncludesAreWrittenAsForACompiler) {
    scratch.write("inc/h.cuh", "#define TYPE float");
    scratch.write("a.cu",
                  "#include <h.cuh>\n__global__ void NAME() { __shared__ volatile TYPE s[N]; s[threadIdx.x] = 1; }");
    ASSERT_EQ(spillway({"inspect", "-DNAME=f", "-D", "N=10", "-Iinc", "a.cu", "--json"}), 0) << errors;
    expect_keys(json::parse(output).at("kernels").at(0), {{"name", "f"}, {"shared_bytes", 40}});
}

TEST_F(Cli, EveryEncodingGivesTheCleanFilesResult) {
    const std::string text = "// caf\u00E9\n" + must(read_file(sgemm));
    const std::string name = "d\u00E9j\u00E0 vu/my kernel.cu";
    for (const TextFormat format : {TextFormat{Encoding::utf8, true},
                                    {Encoding::utf16_le, true, LineEnd::crlf},
                                    {Encoding::latin1, false, LineEnd::crlf}}) {
        scratch.write(name, must(encode_text(text, format)));
        scratch.write(experiment_path(name), must(encode_text("[launch]\nblock = 64 # \u00E9\n", format)));
        ASSERT_EQ(spillway({"inspect", name, "--json"}), 0) << errors;
        expect_keys(json::parse(output).at("kernels").at(0), {{"registers", 102}, {"block", 64}});
    }
}

TEST_F(Cli, ASweepWithoutLaunchesWritesEveryOutput) {
    ASSERT_EQ(spillway({"sweep", sgemm, "--no-launch", "--caps", "64,none", "--json", "--out", "r.json", "--csv",
                        "r.csv", "--chart", "r.svg"}),
              0)
        << errors;
    EXPECT_EQ(output, scratch.read("r.json"));
    const json result = json::parse(output);
    expect_keys(result, {{"format", 1}, {"kernel", "sgemm"}, {"device", nullptr}});
    expect_keys(result.at("points").at(1), {{"cap", nullptr},
                                            {"block", 256},
                                            {"registers", 102},
                                            {"occupancy", 0.25},
                                            {"status", "not_launched"},
                                            {"time_ms", nullptr},
                                            {"gflops", nullptr}});
    EXPECT_THAT(scratch.read("r.csv"), HasSubstr("\nsgemm,,64,256,64,432,1492,1344,8192,1,0.5,not_launched,"));
    EXPECT_THAT(scratch.read("r.svg"), AllOf(HasSubstr("Spill stores (bytes)"), HasSubstr("not launched")));
}

TEST_F(Cli, ASweepWithNoGpuGivesCountsAndExitsWithThree) {
    EXPECT_EQ(spillway({"sweep", sgemm, "--caps", "64"}), 3);
    EXPECT_THAT(output, AllOf(HasSubstr("1,492"), HasSubstr("No times: ")));
    EXPECT_THAT(errors, HasSubstr("--no-launch"));
}

TEST_F(Cli, RecordedResultsAreChartedWithNoGpu) {
    const std::string results = test_file("fixtures/results-1.json");
    for (const char* name : {"c.png", "c.svg", "c.pdf"})
        ASSERT_EQ(spillway({"chart", results, "-o", name}), 0) << errors;
    EXPECT_THAT(scratch.read("c.png"), testing::StartsWith("\x89PNG"));
    EXPECT_THAT(scratch.read("c.pdf"), AllOf(testing::StartsWith("%PDF"), Not(HasSubstr("/Subtype /Image"))));
    EXPECT_THAT(scratch.read("c.svg"),
                AllOf(HasSubstr("sgemm: GFLOP/s against occupancy"), HasSubstr("NVRTC 13.0"), HasSubstr("L2 flushed"),
                      HasSubstr("sans-serif"), Not(HasSubstr("<image")), Not(HasSubstr("clip-path"))));
    ASSERT_EQ(spillway({"chart", results, "-o", "c.svg", "--x", "registers", "--y", "time"}), 0);
    EXPECT_THAT(scratch.read("c.svg"), HasSubstr("Time (ms)"));
}

TEST_F(Cli, OccupancyGivesTheThreadsFigures) {
    ASSERT_EQ(spillway({"occupancy", "--arch", "sm_11", "--regs", "11", "--block", "256", "--smem", "3120", "--json"}),
              0)
        << errors;
    expect_keys(json::parse(output), {{"format", 1},
                                      {"blocks_per_sm", 2},
                                      {"warps_per_sm", 16},
                                      {"occupancy", 2.0 / 3},
                                      {"limiters", {"registers"}}});
    expect_keys(json::parse(output).at("next_steps").at(0), {{"registers", 10}, {"occupancy", 1}});
    ASSERT_EQ(spillway({"occupancy", "--arch", "1.1", "--regs", "10", "--block", "256", "--smem", "3120", "--chart",
                        "c.svg"}),
              0);
    EXPECT_THAT(output, testing::StartsWith("100% occupancy"));
    EXPECT_THAT(scratch.read("c.svg"), HasSubstr("Shared (KiB)"));
    ASSERT_EQ(spillway({"occupancy", "--regs", "82", "--block", "256"}), 0);
    EXPECT_THAT(output, HasSubstr("2 registers fewer gives 37.5%"));
}

TEST_F(Cli, DiffComparesTwoFilesOrTwoBuildsOfOne) {
    scratch.write("a.cu", "__global__ void k(float* p) { p[threadIdx.x] += p[0]; }");
    scratch.write("b.cu",
                  "#include <vector>\n__global__ void other(float* p) { p[threadIdx.x] += p[0]; __syncthreads(); }");
    ASSERT_EQ(spillway({"diff", "a.cu", "b.cu", "--ptx"}), 0) << errors;
    EXPECT_THAT(output, AllOf(HasSubstr("nvcc"), HasSubstr("PTX instructions: 1 added"), HasSubstr("+ bar.sync"),
                              HasSubstr("not measured")));

    ASSERT_EQ(spillway({"diff", sgemm, "--cap-b", "80", "--json"}), 0) << errors;
    const json result = json::parse(output);
    expect_keys(result.at("a"), {{"registers", 102}, {"time_ms", nullptr}});
    expect_keys(result.at("b"), {{"registers", 80}, {"spill_store_bytes", 424}});
    expect_keys(result.at("mix").at(0), {{"kind", "STL"}, {"a", 0}});
    scratch.write("bad.cu", "oops");
    EXPECT_EQ(spillway({"diff", "a.cu", "bad.cu"}), 1);
}

TEST_F(Cli, VariantsBlocksPressureAndSpillsHaveTheirFlags) {
    const std::string field = sample_path("field-update");
    ASSERT_EQ(spillway({"inspect", field, "--variant", "8 cells", "--cap", "40", "--pressure", "--json"}), 0) << errors;
    const json kernel = json::parse(output).at("kernels").at(0);
    EXPECT_THAT(kernel.at("peak_live_registers").get<int>(), AllOf(testing::Gt(32), testing::Le(40)));
    EXPECT_EQ(kernel.at("local_uses").at(0).at("cause"), "spill");

    ASSERT_EQ(spillway({"sweep", field, "--no-launch", "--variant", "8 cells", "--variant", "constant", "--blocks",
                        "64,128", "--caps", "40,none", "--no-throttle", "--spill-map", "--chart", "c.svg"}),
              0)
        << errors;
    EXPECT_THAT(errors, HasSubstr("Sweeping 8 points: 2 variants"));
    EXPECT_THAT(output, HasSubstr("Local loads and stores in the code of 8 cells"));
    EXPECT_THAT(scratch.read("c.svg"), AllOf(HasSubstr("by block size"), HasSubstr("8 cells, cap 40")));

    ASSERT_EQ(spillway({"sweep", sgemm, "--no-launch", "--caps", "none", "--throttle", "--json"}), 0);
    expect_keys(json::parse(output).at("points").at(1),
                {{"cap", nullptr}, {"registers", 102}, {"occupancy", 0.125}, {"padding_bytes", 107'521}});
}

TEST_F(Cli, ProfileWithNoGpuHasFindingsButNoCounts) {
    const std::vector<std::string> careless{"profile", sample_path("field-update"), "--variant", "careless"};
    ASSERT_EQ(spillway(careless), 3);
    EXPECT_THAT(output, HasSubstr("field-update.cu:34: Unintended double precision."));
    EXPECT_THAT(errors, HasSubstr("--no-launch"));
    ASSERT_EQ(spillway({"profile", sgemm, "--cap", "64", "--no-launch", "--json"}), 0) << errors;
    const json result = json::parse(output);
    expect_keys(result, {{"format", 1}, {"flops", nullptr}, {"lines", json::array()}});
    expect_keys(result.at("findings").at(0), {{"kind", "spills"}, {"line", 24}});
}

TEST_F(Cli, BadInputExitsWithTwoAndNamesTheRemedy) {
    scratch.write("two.cu", "__global__ void a() {}\n__global__ void b() {}");
    scratch.write("typo.toml", "[launch]\nblok = 1");
    const std::vector<std::pair<std::vector<std::string>, std::string>> cases{
        {{"inspect"}, "Name a file or a folder"},
        {{"inspect", "absent.cu"}, "Check the path"},
        {{"inspcet"}, "neither a file nor a subcommand"},
        {{"inspect", sgemm, "--arch", "hopper"}, "such as sm_80"},
        {{"inspect", sgemm, "--kernel", "dgemm"}, "The file has: sgemm"},
        {{"inspect", sgemm, "--cap", "0"}, "1 or more"},
        {{"inspect", sgemm, "--experiment", "typo.toml"}, "Did you mean 'launch.block'"},
        {{"sweep", "two.cu", "--no-launch"}, "--kernel: a; b"},
        {{"sweep", "two.cu", "--out", "two.cu"}, "is the source"},
        {{"sweep", sgemm, "--out", "same", "--csv", "same"}, "two outputs"},
        {{"sweep", sgemm, "--caps", "9:1"}, "backwards"},
        {{"sweep", sgemm, "--vary", "MODE"}, "TILE=8,16,32"},
        {{"sweep", sgemm, "--chart", "c.gif"}, ".png, .svg or .pdf"},
        {{"sweep", sgemm, "--out", "absent/r.json"}, "folder that exists"},
        {{"sweep", sgemm, "--blocks", "big"}, "is not a block"},
        {{"inspect", sgemm, "--variant", "v"}, "[variants.NAME]"},
        {{"diff", sgemm}, "Name a second file"},
        {{"occupancy", "--arch", "sm_35", "--regs", "8", "--block", "32"}, "It has: sm_10"},
        {{"occupancy", "--arch", "1.3", "--regs", "8", "--block", "1024"}, "The limit is 512"},
        {{"chart", sgemm, "-o", "c.png"}, "not a results file"}};
    for (const auto& [arguments, message] : cases) {
        EXPECT_EQ(spillway(arguments), 2) << join(arguments, " ");
        EXPECT_THAT(errors, HasSubstr(message));
        EXPECT_EQ(output, "");
    }
}

TEST_F(Cli, AMissingToolExitsWithThree) {
    EXPECT_EQ(spillway({"inspect", sgemm, "--toolkit", "."}), 3);
    EXPECT_EQ(spillway({"doctor", "--toolkit", "."}), 3);
    EXPECT_THAT(output, HasSubstr("neither NVRTC nor nvcc"));
    EXPECT_EQ(spillway({}), 3);
    EXPECT_THAT(errors, HasSubstr("needs a display"));
}

TEST_F(Cli, DoctorReportsEachPart) {
    ASSERT_EQ(spillway({"doctor", "--json"}), 0);
    const json result = json::parse(output);
    std::vector<std::string> parts;
    for (const json& check : result.at("checks"))
        parts.push_back(check.at("part").get<std::string>() + " " + check.at("status").get<std::string>());
    EXPECT_THAT(parts, ElementsAre("NVRTC ok", "nvcc ok", "nvdisasm ok", "headers ok", "CUPTI ok",
                                   testing::StartsWith("sanitizer "), "cuobjdump ok", "GPU limited"));
}

}  // namespace
}  // namespace spillway::test
