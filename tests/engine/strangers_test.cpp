// Files that somebody else wrote: by other tools, or to do harm.

#include "engine/experiment/npy.hpp"
#include "engine/results/json.hpp"
#include "engine/results/results_file.hpp"
#include "engine/source/text_file.hpp"
#include "tests/support/support.hpp"

namespace spillway::test {
namespace {

using namespace std::string_literals;

TEST(SavedElsewhere, AnExperimentReadsAlikeInEveryEncodingAndLineEnd) {
    const Scratch scratch;
    const std::string text =
        "# caf\u00E9\nformat = 1\n[args]\nA = { file = \"\u00E9.npy\" }\nn = \"\"\"\n2 * 3\"\"\"\n";
    for (const Encoding encoding : {Encoding::utf8, Encoding::utf16_le, Encoding::utf16_be, Encoding::latin1})
        for (const LineEnd line_end : {LineEnd::lf, LineEnd::crlf, LineEnd::cr})
            for (const bool mark : {false, encoding != Encoding::latin1}) {
                const Experiment experiment =
                    must(read_experiment(scratch.write("a.toml", must(encode_text(text, {encoding, mark, line_end})))));
                EXPECT_EQ(experiment.text_of("args.A.file"), "\u00E9.npy");
                EXPECT_EQ(experiment.text_of("args.n"), "2 * 3");
            }
    EXPECT_THAT(error_of(parse_experiment("kernel = \u201Ck\u201D", "a.toml")), HasSubstr("curly quotes"));
    EXPECT_THAT(error_of(parse_experiment("args.A.file = \"C:\\data\\a.npy\"", "a.toml")), HasSubstr("a path with /"));
}

/// NumPy wrote these. Each that can be read holds [[1, 2, 3], [4, 5, 6]].
Result<std::string> numbers_in(const std::string& name) {
    SPILLWAY_LET(array, parse_npy(must(read_file(test_file("arrays/" + name)))));
    return convert_numbers(array, Scalar::u8);
}

TEST(SavedElsewhere, NumPysOwnFilesAreReadOrRefusedByCause) {
    for (const char* name :
         {"version-1.npy", "version-2-big-endian.npy", "version-3-fortran.npy", "complex-big-endian.npy"})
        EXPECT_EQ(must(numbers_in(name)), "\1\2\3\4\5\6") << name;
    EXPECT_THAT(error_of(numbers_in("archive.npz")), HasSubstr(".npz archive"));
    EXPECT_THAT(error_of(numbers_in("fields.npy")), HasSubstr("named fields"));
}

TEST(SavedElsewhere, ADamagedArrayIsNeverTakenForAnother) {
    const std::string good = must(read_file(test_file("arrays/version-1.npy")));
    for (const auto& [file, cause] : std::vector<std::pair<std::string, std::string>>{
             {good + good, "several arrays"},
             {good.substr(0, good.size() - 1), "calls for 24 bytes, but the file has 23"},
             {good.substr(0, 60), "cut short"},
             {replace_all(good, "(2, 3)", "(2, x)"), "damaged"},
             {replace_all(good, "shape", "shame"), "damaged"},
             {replace_all(good, "NUMPY\1", "NUMPY\4"), "version 4"},
             {replace_all(good, "\x93", "\xC2\x93"), "as if it were text"},
             {"\x1F\x8B\x08", "gzip"},
             {"\x80\x04\x95", "pickle"},
             {"1.0 2.0 3.0\n", "savetxt"}})
        EXPECT_THAT(error_of(parse_npy(file)), HasSubstr(cause));
}

/// Every attack tries to make a file in `markers`.
class Hostile : public testing::TestWithParam<Compiler> {
protected:
    void SetUp() override { fs::create_directory(markers); }
    void TearDown() override { EXPECT_TRUE(fs::is_empty(markers)); }

    /// What would work if a shell, or a compiler's own splitting of its options, got to read it.
    [[nodiscard]] std::string payload() const {
        return fmt(
            "$(touch {0}) `touch {0}` ;touch {0}; --time={0} ,--fdevice-time-trace={0} --create-pch={0} -Xptxas -o={0}",
            (markers / "m").string());
    }

    Scratch scratch;
    fs::path markers = scratch / "markers";
    std::string kernel = "template <int N> __global__ void t() {}\n__global__ void k() {}\n";
};

TEST_P(Hostile, TextInAnyOptionStaysText) {
    const std::string quoted = "\" " + payload() + " \"";
    const Source source{scratch / ("' " + payload()) / "\"$(touch m)`touch m`;.cu", kernel};
    const CompileOptions options{
        .compiler = GetParam(),
        .defines = {{"A", "1 " + payload()}, {"B", quoted}},
        .include_folders = {"/a " + payload(), "/a" + quoted, "--time=" + (markers / "m").string()},
        .instance = fmt("t<sizeof({})>", quoted)};
    const Build build = must(pool().compile(source, options));
    EXPECT_TRUE(build.succeeded) << first_error(build);
    EXPECT_EQ(must(pool().describe(source, build)).kernels.size(), 2U);
}

TEST_P(Hostile, ASourceThatIncludesItselfIsNotWrittenOverItsFile) {
    const fs::path victim = scratch.write("real/victim.cu", "untouched");
    fs::create_directory_symlink(scratch / "real", scratch / "link");
    const std::string text = "#ifndef ONCE\n#define ONCE\n#include \"victim.cu\"\n" + kernel + "#endif\n";
    EXPECT_TRUE(must(pool().compile({scratch / "link/../link/victim.cu", text}, {.compiler = GetParam()})).succeeded);
    EXPECT_EQ(must(read_file(victim)), "untouched");
}

INSTANTIATE_TEST_SUITE_P(Compilers, Hostile, testing::Values(Compiler::nvrtc, Compiler::nvcc),
                         [](const auto& each) { return compiler_names[each.param]; });

TEST(HostileFile, NoDangerousFlagPassesByAnyRoute) {
    const Json good = Json::parse(must(read_file(test_file("fixtures/results-1.json"))));
    for (const std::string flag : {"-ccbin=/a",
                                   "--compiler-bindir=/a",
                                   "--run",
                                   "-Xcompiler=-wrapper,a",
                                   "-Xcompiler=-fplugin=a",
                                   "-Xcicc=a",
                                   "-Xcudafe=a",
                                   "-Xfatbin=a",
                                   "-Xlinker=a",
                                   "--options-file=a",
                                   "@a",
                                   "-o=a",
                                   "--keep-dir=a",
                                   "-MF=a",
                                   "--time=a",
                                   "--fdevice-time-trace=a",
                                   "--create-pch=a",
                                   "--pch-dir=a",
                                   "-Xptxas",
                                   "-Xptxas=-o=a",
                                   "-Xptxas=-O2,-optf=a",
                                   "-Xptxas=-O2 -o a",
                                   "-Xptxas=-dlcm=$(a)",
                                   "-Xptxas=-O2;a",
                                   "--fmad=true --run",
                                   "--fmad=`a`",
                                   "-UA;a",
                                   "-U",

                                   "a.cu",
                                   ""}) {
        const auto job = [&](const std::string& table) {
            return make_job({}, must(parse_experiment(fmt("{}compile.flags = ['{}']", table, flag), "a.toml")), {}, "");
        };
        Json results = good;
        results["options"]["flags"] = {flag};
        for (const std::string& error :
             {error_of(job("")), error_of(with_configuration(must(job("[variants.v]\n")), {.variant = "v"})),
              error_of(parse_results(results.dump())), error_of(pool().compile({"/nowhere/a.cu"}, {.flags = {flag}}))})
            EXPECT_THAT(error, HasSubstr("not one that Spillway passes on")) << flag;
    }
}

TEST(HostileFile, ResultsHoldOnlyWhatSpillwayCouldHaveWritten) {
    const Json good = Json::parse(must(read_file(test_file("fixtures/results-1.json"))));
    for (const auto& [place, value, cause] : std::vector<std::tuple<std::string, Json, std::string>>{
             {"/arch", "sm_90;a", "not an architecture"},
             {"/options/standard", "c++17 --run", "not a language standard"},
             {"/options/defines", {{"A", "1\n#include \"a\""}}, "a define"},
             {"/points/0/variant", {{"A --run", "1"}}, "a define"},
             {"/points/0/attribute", "__maxnreg__(32) a() { system(\"a\"); } void b(1)", "an attribute"},
             {"/source/path", "/a\0/b.cu"s, "null character"}}) {
        Json results = good;
        results[Json::json_pointer(place)] = value;
        EXPECT_THAT(error_of(parse_results(results.dump())), HasSubstr(cause)) << place;
    }
    Json results = good;
    results["points"][0]["attribute"] = "__launch_bounds__(256, 2)";
    EXPECT_EQ(must(parse_results(results.dump())).points[0].configuration.edit.attribute, "__launch_bounds__(256, 2)");
}

}  // namespace
}  // namespace spillway::test
