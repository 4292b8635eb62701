#include "tests/cli/cli.hpp"

namespace spillway::test {
namespace {

std::string lean(const std::string& name) {
    return fmt("__global__ void {}(const int* in, float* out) {{ *out = *in; }}\n", name);
}

/// It has 256 bytes of local memory.
std::string heavy(const std::string& name) {
    return fmt(
        "__global__ void {}(const int* in, float* out) {{ "
        "volatile float a[64]; a[in[0]] = 1; *out = a[in[1]]; }}\n",
        name);
}

class CheckCommand : public Cli {
protected:
    /// Checks them as k.cu.
    int check(const std::string& kernels, std::vector<std::string> arguments) {
        scratch.write("k.cu", kernels);
        arguments.insert(arguments.begin(), {"check", "k.cu", "--json"});
        return spillway(arguments);
    }

    /// "error max-regs k 1": the severity, the rule, the kernel and the line of each.
    [[nodiscard]] std::vector<std::string> messages() const {
        std::vector<std::string> lines;
        const json result = json::parse(output);
        for (const json& each : result.at("messages"))
            lines.push_back(replace_all(fmt("{} {} {} {}", each.at("severity").dump(), each.at("rule").dump(),
                                            each.at("kernel").dump(), each.at("line").dump()),
                                        "\"", ""));
        return lines;
    }
};

TEST_F(CheckCommand, ALimitIsMetExactlyAndBrokenByOne) {
    EXPECT_EQ(spillway({"check", sgemm, "--max-regs", "102", "--max-local", "0", "--min-occupancy", "0.25"}), 0);
    EXPECT_THAT(output, testing::StartsWith("sgemm.cu passes (1 kernel, NVRTC 13.0"));

    ASSERT_EQ(spillway({"check", sgemm, "--max-regs", "101", "--min-occupancy", "0.26"}), 1);
    const std::string place(before(output, ": error: "));
    EXPECT_THAT(line_of(must(read_file(before(place, ":"))), leading_integer(after(place, ":")).value_or(0)),
                HasSubstr("sgemm("));
    EXPECT_THAT(output, AllOf(HasSubstr("sgemm uses 102 registers; the limit is 101. [max-regs]\n"),
                              HasSubstr("25% occupancy with 256 threads per block (limited by registers)"),
                              HasSubstr("fails with 2 errors")));

    EXPECT_EQ(spillway({"check", sgemm, "--cap", "80", "--max-local", "104"}), 0);
    ASSERT_EQ(spillway({"check", sgemm, "--cap", "80", "--max-local", "103", "--json"}), 1);
    const json result = json::parse(output);
    expect_keys(result, {{"format", 1}, {"passed", false}, {"arch", "sm_90"}});
    expect_keys(result.at("kernels").at(0), {{"local_bytes", 104}, {"spill_bytes", 796}, {"launch_guessed", false}});
    expect_keys(result.at("messages").at(0), {{"rule", "max-local"}, {"value", 104}, {"limit", 103}});
}

TEST_F(CheckCommand, ABlockPastTheLaunchBoundsHasNoOccupancyAnywhere) {
    scratch.write("l.cu", "__global__ void __launch_bounds__(128) k(int* p) { *p = 1; }");
    const auto names_the_bounds = HasSubstr("__launch_bounds__ allow 128");
    EXPECT_EQ(spillway({"check", "l.cu", "--min-occupancy", "1", "--block", "128"}), 0);
    EXPECT_EQ(spillway({"check", "l.cu", "--min-occupancy", "1", "--block", "512"}), 1);
    EXPECT_THAT(output, names_the_bounds);
    ASSERT_EQ(spillway({"inspect", "l.cu", "--block", "512", "--json"}), 0);
    EXPECT_EQ(json::parse(output).at("kernels").at(0).at("occupancy"), 0);
    EXPECT_THAT(errors, names_the_bounds);
    spillway({"sweep", "l.cu", "--blocks", "512", "--caps", "none", "--no-launch", "--json"});
    expect_keys(json::parse(output).at("points").at(0), {{"status", "invalid_launch"}, {"occupancy", 0}});
    EXPECT_THAT(output, names_the_bounds);
}

TEST_F(CheckCommand, EveryKernelIsFoundWhereItIsDefined) {
    const fs::path header = scratch.write("inc/h.cuh", "\n" + heavy("in_header"));
    const std::string kernels = "#include \"inc/h.cuh\"\n__global__ void twice(int*) {}\n" + heavy("twice") +
                                "template <class T> __global__ void never(T*) {}\n";
    scratch.write("k.spillway.toml", "kernel = 'in_header'");
    ASSERT_EQ(check(kernels, {"--max-local", "0"}), 1);
    EXPECT_THAT(messages(), ElementsAre("error max-local in_header 2", "error max-local twice(int const*, float*) 3",
                                        "error not-judged never 4"));
    EXPECT_EQ(json::parse(output).at("messages").at(0).at("file"), header.string());
    EXPECT_EQ(check(kernels, {"--max-local", "0", "--kernel", "never<int>"}), 0);
    EXPECT_EQ(json::parse(output).at("kernels").size(), 1);
}

TEST_F(CheckCommand, LocalMemoryIsThatOfTheDeepestChainOfCalls) {
    const std::string kernels = R"(template <int N> __device__ float pick(const int* in) {
  float a[N];
  for (int i = 0; i < N; ++i) a[i] = in[i];
  return a[in[threadIdx.x]];
}
__device__ __noinline__ float leaf(const int* in) { return pick<16>(in); }
__device__ __noinline__ float middle(const int* in) { return pick<32>(in) + leaf(in + 1); }
__device__ __noinline__ float other(const int* in) { return pick<40>(in); }
__global__ void chain(const int* in, float* out) { *out = middle(in) + other(in); }
__device__ float (*table[2])(const int*) = {leaf, other};
__global__ void indirect(const int* in, float* out) { *out = table[*in](in); }
__device__ int fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }
__global__ void recursive(int* p) { *p = fib(*p); }
__global__ void talks(int* p) { printf("%d", *p); }
)";
    ASSERT_EQ(check(kernels, {"--max-local", "100000"}), 1);
    EXPECT_THAT(messages(), ElementsAre("error max-local indirect 11", "warning coverage indirect 11",
                                        "error max-local recursive 13"));
    const json result = json::parse(output);
    EXPECT_EQ(result.at("kernels").at(0).at("local_bytes"), 296);  // ptxas's "cumulative stack size"
    EXPECT_EQ(result.at("kernels").at(2).at("local_bytes"), nullptr);
}

TEST_F(CheckCommand, AGuessedOrUnknownBlockFails) {
    EXPECT_EQ(check(lean("a"), {"--min-occupancy", "1"}), 1);
    EXPECT_THAT(messages(), ElementsAre("error not-judged a 1"));
    EXPECT_EQ(check(lean("a"), {"--min-occupancy", "1", "--block", "32"}), 1);
    EXPECT_THAT(messages(), ElementsAre("error min-occupancy a 1"));
    EXPECT_EQ(check(lean("a"), {"--min-occupancy", "0.667", "--block", "1024", "--arch", "sm_86"}), 0);
    scratch.write("k.spillway.toml", "[launch]\nblock = 'nowhere'");
    EXPECT_EQ(check(lean("a"), {"--min-occupancy", "0.1"}), 1);
    EXPECT_THAT(output, HasSubstr("unknown occupancy"));
}

TEST_F(CheckCommand, ABaselineFailsWhatIsWorseAndFollowsWhatIsBetter) {
    const std::vector<std::string> ratchet{"check",           sgemm,    "--baseline", "b.json",
                                           "--save-baseline", "b.json", "--json"};
    ASSERT_EQ(spillway({"check", sgemm, "--save-baseline", "b.json", "--cap", "80"}), 0) << errors;
    const std::string saved = scratch.read("b.json");
    ASSERT_EQ(spillway(ratchet), 1);
    EXPECT_THAT(messages(), ElementsAre(HasSubstr("warning baseline-build"), HasSubstr("error baseline-regs"),
                                        HasSubstr("note baseline-local"), HasSubstr("note baseline-spills"),
                                        HasSubstr("error baseline-occupancy")));
    EXPECT_EQ(scratch.read("b.json"), saved);

    ASSERT_EQ(check(heavy("a"), {"--save-baseline", "k.json"}), 0);
    ASSERT_EQ(check(lean("a"), {"--baseline", "k.json", "--save-baseline", "k.json"}), 0);
    EXPECT_EQ(check(heavy("a"), {"--baseline", "k.json"}), 1);
    EXPECT_THAT(messages(), Contains("error baseline-local a 1"));
    EXPECT_EQ(check(lean("a"), {"--baseline", "k.json", "--block", "32"}), 0) << "the baseline's block was a guess";
}

TEST_F(CheckCommand, NoKernelLeavesItsBaselineByANewName) {
    ASSERT_EQ(check(lean("a") + lean("b"), {"--save-baseline", "k.json", "--arch", "sm_80"}), 0);
    const std::vector<std::string> compare{"--baseline", "k.json"};
    EXPECT_EQ(check(lean("a") + lean("b") + heavy("c"), compare), 0);
    EXPECT_THAT(messages(), ElementsAre("warning baseline-kernels c 3"));
    EXPECT_EQ(json::parse(output).at("arch"), "sm_80");
    EXPECT_EQ(check(lean("a"), compare), 0);
    EXPECT_THAT(messages(), ElementsAre("warning baseline-kernels b 1"));
    EXPECT_EQ(check(lean("a") + lean("c"), compare), 0);
    EXPECT_EQ(check(lean("a") + heavy("c"), compare), 1);
    EXPECT_THAT(messages(), Contains("error baseline-local c 2"));
    EXPECT_EQ(check(lean("c") + lean("d"), compare), 1);
    EXPECT_THAT(messages(), Contains("error baseline-kernels d 2"));

    const std::string three = lean("a") + lean("b") + heavy("c");
    EXPECT_EQ(check(three, {"--baseline", "k.json", "--kernel", "c"}), 1) << "nothing was compared";
    EXPECT_EQ(check(three, {"--save-baseline", "k.json", "--kernel", "c", "--arch", "sm_80"}), 0);
    EXPECT_EQ(check(three, compare), 0);
    EXPECT_THAT(messages(), IsEmpty());
}

TEST_F(CheckCommand, ReadsTheFirstFormatOfBaseline) {
    const std::string fixture = must(read_file(test_file("fixtures/baseline-1.json")));
    scratch.write("b.json", replace_all(fixture, "NVRTC 13.0", "NVRTC 12.4"));
    EXPECT_EQ(spillway({"check", sgemm, "--baseline", "b.json", "--json"}), 0) << errors;
    EXPECT_THAT(messages(), ElementsAre("warning baseline-build null 1"));
    EXPECT_EQ(spillway({"check", sgemm, "--baseline", "b.json", "--cap", "80"}), 1);
    EXPECT_THAT(output, HasSubstr("uses 104 bytes of local memory; the baseline has 0."));
}

TEST_F(CheckCommand, WhatCannotBeCheckedDoesNotPass) {
    const std::string fixture = must(read_file(test_file("fixtures/baseline-1.json")));
    scratch.write("b.json", fixture);
    scratch.write("newer.json", replace_all(fixture, "\"format\": 1", "\"format\": 2"));
    scratch.write("negative.json", replace_all(fixture, "102", "-102"));
    scratch.write("deep.json", std::string(100'000, '['));
    const std::vector<std::pair<std::vector<std::string>, std::string>> cases{
        {{}, "nothing to check"},
        {{"--min-occupancy", "50"}, "write 0.5"},
        {{"--min-occupancy", "nan"}, "not a fraction"},
        {{"--max-regs", "64", "--baseline", ""}, "is empty"},
        {{"--max-regs", "64", "--max-local", ""}, "not a plain whole number"},
        {{"--max-regs", "64", "--kernel", "z"}, "The file has: a"},
        {{"--baseline", "absent.json"}, "Check the path"},
        {{"--baseline", "newer.json"}, "newer Spillway"},
        {{"--baseline", "negative.json"}, "'registers' is not"},
        {{"--baseline", "deep.json"}, "nests deeper"},
        {{"--baseline", "b.json", "--arch", "sm_80"}, "each architecture"},
        {{"--save-baseline", "k.cu"}, "k.cu is the source"},
        {{"--save-baseline", "b.json"}, "baseline of sgemm.cu"}};
    for (const auto& [arguments, message] : cases) {
        EXPECT_EQ(check(lean("a"), arguments), 2) << join(arguments, " ");
        EXPECT_THAT(errors, HasSubstr(message));
    }
    EXPECT_EQ(scratch.read("b.json"), fixture);
    EXPECT_EQ(check("", {"--max-regs", "64"}), 2);
    EXPECT_EQ(check("nonsense", {"--save-baseline", "new.json", "--compiler", "nvrtc"}), 1);
    EXPECT_FALSE(is_file(scratch / "new.json"));
}

}  // namespace
}  // namespace spillway::test
