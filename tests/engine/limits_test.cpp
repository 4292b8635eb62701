#include "engine/compile/limits.hpp"

#include "engine/compile/compile_commands.hpp"
#include "engine/compile/diagnostics.hpp"
#include "engine/results/results_file.hpp"
#include "engine/source/expansion.hpp"
#include "engine/source/text_file.hpp"
#include "tests/support/support.hpp"

namespace spillway::test {
namespace {

/// `pattern` with each number from 1 to `count` in place of '@', and the one before in place of '~'.
std::string numbered(std::string_view pattern, int count) {
    std::string text;
    for (int i = 1; i <= count; ++i)
        text += replace_all(replace_all(pattern, "@", std::to_string(i)), "~", std::to_string(i - 1));
    return text;
}

std::string doubling(int steps) {
    return "#define A0 x++;\n" + numbered("#define A@ A~ A~\n", steps);
}

std::string refusal_of(const std::string& text, const std::vector<Constant>& defined = {}) {
    return error_of(check_expansion({"/nowhere/a.cu", text}, defined, {}));
}

TEST(Limits, AMacroBombIsRefusedByNameWithEitherCompiler) {
    const Source source{"/nowhere/a.cu", doubling(40) + "__global__ void k(int x) { A40 }"};
    for (const Compiler compiler : {Compiler::automatic, Compiler::nvcc})
        EXPECT_THAT(error_of(pool().compile(source, {.compiler = compiler})),
                    HasSubstr("a.cu:42: 'A40' takes the file's macros past the limit of 4,000,000 tokens"));
}

TEST(Limits, EveryKindOfMacroBombIsSeen) {
    const std::string nested = numbered("D(", 40) + "y" + numbered(")", 40);
    for (const std::string& bomb :
         {"#define F0(a) a a\n" + numbered("#define F@(a) F~(F~(a))\n", 8) + "F8(x)",
          "#define C(a) a##a\n#define D(a) C(a)\n" + nested, "#define C(a) #a #a\n#define D(a) C(a)\n" + nested,
          "#define TWICE(...) __VA_ARGS__, __VA_ARGS__\n#define D TWICE\n" + nested,
          "#define JOIN(a, b) a##b\n" + doubling(40) + "#ifdef __CUDA_ARCH__\nJOIN(A, 40)\n#endif",
          doubling(40) + "#if A40\n#endif"})
        EXPECT_THAT(refusal_of(bomb), HasSubstr("limit of 4,000,000 tokens")) << bomb;
    EXPECT_THAT(refusal_of(numbered("#define A@ A~\n", 2000) + "A2000"), HasSubstr("deeper than the limit of 1,000"));
}

TEST(Limits, MacrosThatTheCompilerWouldTakeAreLetThrough) {
    for (const std::string& text : std::vector<std::string>{
             doubling(16) + "A16", doubling(40), doubling(40) + "// A40\n\"A40\"", doubling(40) + "#undef A40\nA40",
             doubling(40) + "#if 0\nA40\n#endif", doubling(40) + "#if LEVEL > 3\nA40\n#endif",
             doubling(40) + "#if 1\n#else\nA40\n#endif", doubling(40) + "#if defined(A40)\n#endif",
             doubling(40) + "#define NAME(a) #a\n#define DROP(a)\nNAME(A40) DROP(A40)",
             doubling(40) + "#if X\n#define SAFE\n#endif\n#ifndef SAFE\nA40\n#endif",
             std::string("#define a a b\n#define b b a\n#define f(x) f(x) f(x)\na f(f(1))")})
        EXPECT_EQ(refusal_of(text), "(no error)") << text;
    const std::string optional = doubling(40) + "#ifdef STRESS\nA40\n#endif";
    EXPECT_EQ(refusal_of(optional), "(no error)");
    EXPECT_THAT(refusal_of(optional, {{"STRESS", "1"}}), HasSubstr("limit"));
}

TEST(Limits, IncludesThatRunAwayAreRefused) {
    const Scratch scratch;
    const auto refusal = [&](const std::string& header) {
        return error_of(check_expansion({scratch / "a.cu", fmt("#include \"{}\"", header)}, {}, {}));
    };
    scratch.write("loop.h", "#include \"loop.h\"\n#include \"loop.h\"\n");
    EXPECT_THAT(refusal("loop.h"), HasSubstr("loop.h:1: includes nest deeper than the limit of 200"));
    for (int i = 1; i <= 30; ++i) scratch.write(fmt("{}.h", i), numbered(fmt("#include \"{}.h\"\n", i + 1), 2));
    EXPECT_THAT(refusal("1.h"), HasSubstr("limit of 20,000 times"));
    scratch.write("once.h", "#pragma once\n#include \"once.h\"\n#include \"guarded.h\"\n");
    scratch.write("guarded.h", "#ifndef G\n#define G\n#include \"guarded.h\"\n#include \"once.h\"\n#endif\n");
    EXPECT_EQ(refusal("once.h"), "(no error)");
}

TEST(Limits, ACompilerThatRunsOutOfMemoryNamesTheLimit) {
    const Source source{"/nowhere/a.cu", R"(template <int N, class T> struct P {};
        template <int N, class T> struct B { static constexpr int v = B<N - 1, P<0, T>>::v + B<N - 1, P<1, T>>::v; };
        template <class T> struct B<0, T> { static constexpr int v = 1; };
        __global__ void k(int* p) { *p = B<40, int>::v; })"};
    CompilePool capped(pool().toolchain(),
                       {"/bin/sh", "-c", "ulimit -d 204800; exec \"$0\"", local_worker_command().front()});
    for (const Compiler compiler : {Compiler::nvrtc, Compiler::nvcc})
        EXPECT_THAT(error_of(capped.compile(source, {.compiler = compiler})),
                    HasSubstr("out of memory at its limit of 200 MiB"));
    EXPECT_FALSE(
        build_of("__global__ void k() { printf(\"std::bad_alloc\") }", {.compiler = Compiler::nvrtc}).succeeded);
}

TEST(Limits, HugeInputIsRefusedUnread) {
    const Scratch scratch;
    const fs::path huge = scratch.write("huge", "");
    fs::resize_file(huge, std::uintmax_t{64} << 30U);
    EXPECT_THAT(error_of(read_text_file(huge)), HasSubstr("is 64 GiB, over the limit of 8 MiB"));
    EXPECT_THAT(error_of(read_experiment(huge)), HasSubstr("limit of 1 MiB"));
    EXPECT_THAT(error_of(read_results(huge)), HasSubstr("limit of 64 MiB"));
    EXPECT_THAT(error_of(pool().compile({"/nowhere/a.cu", std::string(max_text_bytes + 1, ' ')}, {})),
                HasSubstr("over the limit of 8 MiB"));
    EXPECT_THAT(error_of(parse_experiment(std::string(2'000'000, ' '), "a.toml")), HasSubstr("limit of 1 MiB"));
    EXPECT_THAT(error_of(check_ptx_size(std::string(70'000'000, ' '))), HasSubstr("limit of 64 MiB"));
}

TEST(Limits, AFloodOfMessagesIsCutAndSaysSo) {
    const auto many = parse_diagnostics(numbered("a.cu(@): error: no\n", 5000), {}, "");
    ASSERT_EQ(many.size(), max_diagnostics + 1);
    EXPECT_THAT(many.back().message, HasSubstr("limit of 200"));
    const auto long_one =
        parse_diagnostics("a.cu(1): error: no\n" + numbered("  instantiation of T<@>\n", 5000), {}, "");
    EXPECT_LT(long_one.at(0).message.size(), 17'000U);
    EXPECT_THAT(long_one.at(0).message, testing::EndsWith("[cut at the limit of 16 KiB]"));
}

TEST(Limits, DeepTomlIsRefusedWhereverItHides) {
    const std::string parts = numbered("a.", 200'000) + "a";
    for (const std::string& text : std::vector<std::string>{
             parts + " = 1", "[" + parts + "]", "x = { " + parts + " = 1 }", "'='." + parts + " = 1",
             "x = ['''#'''', \"\\\"\", { " + parts + " = 1 }]", "x = " + std::string(200'000, '['),
             "x = " + numbered("{ a = ", 100'000), "[a.a.a.a.a.a.a.a.a.a]\na.a.a.a.a.a.a.a.a.a = 1"})
        EXPECT_THAT(error_of(parse_experiment(text, "a.toml")), HasSubstr("deeper than the limit of 16"))
            << text.substr(0, 40);
    const std::string many =
        fmt("# {0}\nkernel = '{0}'\nargs.a = [\n{1}]", numbered("[.", 50), numbered("@.5, ", 2000));
    EXPECT_EQ(must(parse_experiment(many, "a.toml")).settings.at("args.a").items.size(), 2000U);
    EXPECT_THAT(error_of(parse_experiment(numbered("values.a@ = 1\n", 10'001), "a.toml")),
                HasSubstr("limit of 10,000 keys"));
}

TEST(Limits, DeepOrWideJsonIsRefused) {
    EXPECT_THAT(error_of(parse_results(numbered("{\"a\":", 100'000))), HasSubstr("limit of 32"));
    EXPECT_THAT(error_of(parse_results("{" + numbered("\"@\":0,", 100'000))), HasSubstr("limit of 1,000 keys"));
    EXPECT_THAT(error_of(parse_results("[" + std::string(5'000'000, ','))), HasSubstr("limit of 4,000,000 values"));
    EXPECT_THAT(error_of(parse_results(fmt(R"({{"a": "\"{}", "format": 2}})", std::string(99, '[')))),
                HasSubstr("newer"));
    const Scratch scratch;
    EXPECT_THAT(error_of(read_compile_commands(scratch.write("c.json", std::string(100'000, '[')), "a.cu")),
                HasSubstr("limit of 32"));
}

TEST(Limits, ADeepOrCrowdedFrameIsRefused) {
    EXPECT_THAT(error_of(decode_reply(std::string(1'000'000, '\x91'))), HasSubstr("256 deep"));
    EXPECT_THAT(error_of(decode_reply(numbered("\x81\xA1k", 300'000))), HasSubstr("unknown kind"));
    EXPECT_THAT(error_of(decode_request("\xDD\xFF\xFF\xFF\xFF" + std::string(16'000'001, '\1'))),
                HasSubstr("16,000,000 values"));
}

TEST(Limits, AFrameWithARealNumberForAWholeOneIsRefused) {
    std::string payload = encode(Request(OpenGpu{7}));
    ASSERT_EQ(payload.back(), 7);
    payload.replace(payload.size() - 1, 1, "\xCA\xFE\x01\x01\x01");
    EXPECT_THAT(error_of(decode_request(payload)), HasSubstr("a real number"));
}

TEST(Limits, ExpressionsHaveALengthAndADepth) {
    Scope scope;
    scope.define("a0", "1");
    for (int i = 1; i < 100; ++i) scope.define(fmt("a{}", i), fmt("a{0} + a{0}", i - 1));
    EXPECT_EQ(must(scope.evaluate("a50")), 0x1p50);
    EXPECT_THAT(error_of(scope.evaluate("a99")), HasSubstr("deeper than the limit of 64"));
    EXPECT_EQ(must(scope.evaluate(numbered("(", 900) + "1" + numbered(")", 900))), 1);
    EXPECT_THAT(error_of(scope.evaluate(std::string(100'000, '('))), HasSubstr("limit of 2,000 characters"));
}

TEST(Limits, TooManyPointsAreRefusedBeforeAnyCompile) {
    const std::string values = numbered("@,", 999) + "0";
    for (const AxesText& text :
         std::vector<AxesText>{{.caps = "1:9000000000000000000"},
                               {.caps = numbered("1:2000,", 100'000) + "1"},
                               {.blocks = numbered("1:1024:1,", 100'000) + "1"},
                               {.caps = "1:1000", .blocks = "1:1000:1"},
                               {.caps = "32", .vary = {"A=" + values, "B=" + values, "C=" + values}},
                               {.vary = {"A=" + values}},
                               {.variants = std::vector<std::string>(100'000, "a")}})
        EXPECT_THAT(error_of(parse_axes(text, {}).and_then(programs_of)), HasSubstr("limit of 2000 points"));
}

TEST(Limits, ANewerExperimentIsCalledThatWhateverItHolds) {
    EXPECT_THAT(error_of(parse_experiment("format = 2\nwhen = 2030-01-01\n[[variants]]\nname = 'a'", "a.toml")),
                HasSubstr("has format 2, and this Spillway reads format 1"));
    EXPECT_THAT(error_of(parse_experiment("format = 'toml'", "a.toml")), HasSubstr("Write format = 1"));
}

}  // namespace
}  // namespace spillway::test
