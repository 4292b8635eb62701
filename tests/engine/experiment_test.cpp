#include "engine/experiment/editing.hpp"
#include "engine/experiment/npy.hpp"
#include "engine/launch/fill.hpp"
#include "tests/support/support.hpp"

namespace spillway::test {
namespace {

using namespace std::string_literals;

TEST(Expression, FollowsCUnlessFractionsAreAskedFor) {
    Scope scope;
    scope.define("n", "m + 1");
    scope.define("m", "999");
    for (const auto& [text, value] : std::vector<std::pair<std::string, double>>{{"(n + 255) / 256 * 256", 1024},
                                                                                 {"n / 16.0", 62.5},
                                                                                 {"ceil(n / 256)", 4},
                                                                                 {"ceil_div(n, 256)", 4},
                                                                                 {"1 << 20", 1048576},
                                                                                 {"1 << 2 + 1", 8},
                                                                                 {"n >> 3", 125},
                                                                                 {"n % 7", 6},
                                                                                 {"2 * n^3", 2e9},
                                                                                 {"0x10u + 2.5f", 18.5},
                                                                                 {"n < 5 ? 1 : max(2, 3)", 3},
                                                                                 {"-n / 3", -333}})
        EXPECT_EQ(must(scope.evaluate(text)), value) << text;
    EXPECT_EQ(must(scope.evaluate("1 / 4", Arithmetic::real)), 0.25);
}

TEST(Expression, ErrorsNameTheCause) {
    Scope scope;
    scope.define("width", "height");
    scope.define("height", "width");
    EXPECT_THAT(error_of(scope.evaluate("widht")), HasSubstr("Did you mean 'width'?"));
    EXPECT_THAT(error_of(scope.evaluate("width")), HasSubstr("in terms of itself"));
    EXPECT_THAT(error_of(scope.evaluate("1 / 0")), HasSubstr("divide by zero"));
    EXPECT_THAT(error_of(scope.evaluate("1,024")), HasSubstr("without commas"));
    for (const char* bad : {"", "2 +", "8 // 2", "1 2", "f(1)", "(1"})
        EXPECT_THAT(error_of(scope.evaluate(bad)), HasSubstr("not an expression")) << bad;
}

std::string refusal(const std::string& text) {
    return error_of(parse_experiment(text, "/x/a.spillway.toml"));
}

TEST(Experiment, RefusalsNameTheLineAndTheNearestKey) {
    EXPECT_EQ(refusal("\n[launch]\nblok = 1"),
              "a.spillway.toml:3: Unknown key 'launch.blok'. Did you mean 'launch.block'?");
    EXPECT_THAT(refusal("flops = 1"), HasSubstr("'work.flops'"));
    EXPECT_THAT(refusal("[launch]\nflops = 1"), HasSubstr("'work.flops'"));
    EXPECT_THAT(refusal("[arg]\nn = 1"), HasSubstr("'args.n'"));
    EXPECT_THAT(refusal("\n\nkernel = sgemm"), HasSubstr(":3: this is not valid TOML"));
    EXPECT_THAT(refusal("format = 2\nfuture = 1"), HasSubstr("newer Spillway"));
}

TEST(Experiment, TheFirstFormatStillPlansTheSameLaunch) {
    Job job = job_of_file(sgemm_path());
    job.experiment = must(read_experiment(test_file("fixtures/experiment-1.spillway.toml")));
    const LaunchPlan plan = must(planning_of(job).plan);
    EXPECT_EQ(plan.call.config, (LaunchConfig{.grid = {32, 32}, .block = {256}}));
    EXPECT_EQ(plan.call.arguments.at(0).bytes, "\0\x10\0\0"s);
    EXPECT_EQ(plan.workload.buffers.at(1).bytes(), 4U * 4096 * 4096);
    EXPECT_EQ(plan.workload.buffers[1].fill.kind, FillKind::uniform);
    EXPECT_EQ(plan.work.flops, 2.0 * 4096 * 4096 * 4096);
    EXPECT_EQ(plan.timing, (Timing{CacheMode::warm, 11, 20}));
}

std::string edited(const std::string& text, const Edit& edit) {
    return must(apply_edit(must(parse_experiment(text, "a.toml")), edit)).text;
}

TEST(Editing, ChangesOneValueAndKeepsEveryComment) {
    const std::string text =
        "# caf\u00E9\n[values] # sizes\nn = 4096  # big\n\n[args]\n'\u00E9' = 1\nA = { count = \"n\" } # "
        "in\n\n[args.B]\ncount = 2\n";
    EXPECT_EQ(edited(text, {"values.n", {"2 * 512"}}), replace_all(text, "4096", "\"2 * 512\""));
    EXPECT_EQ(edited(text, {"args.\u00E9", {"25"}}), replace_all(text, "= 1", "= 25"));
    EXPECT_EQ(edited(text, {"values.m", {"0.5"}}), replace_all(text, "# big\n", "# big\nm = 0.5\n"));
    EXPECT_EQ(edited(text, {"args.A.fill", {"iota"}}), replace_all(text, "\"n\" }", "\"n\", fill = \"iota\" }"));
    EXPECT_EQ(edited(text, {"args.B.fill", {"iota"}}), text + "fill = \"iota\"\n");
    EXPECT_EQ(edited(text, {"args.C.count", {"3"}}), replace_all(text, "# in\n", "# in\nC = { count = 3 }\n"));
    EXPECT_EQ(edited(text, {"launch.block", {"64"}, true}), text + "\n[launch]\nblock = [64]\n");
    EXPECT_EQ(edited(text, {"values.n"}), replace_all(text, "n = 4096  ", ""));
    EXPECT_EQ(edited("", {"kernel", {"a\"b"}}), "format = 1\nkernel = \"a\\\"b\"\n");
}

TEST(Editing, WarnsRatherThanLoseAComment) {
    const Experiment experiment = must(parse_experiment("[launch]\nblock = [\n 8, # x\n 4]\n", "a.toml"));
    EXPECT_THAT(error_of(apply_edit(experiment, {"launch.block", {"1"}, true})), HasSubstr("comments inside it"));
}

std::string npy_with(const std::string& header, const std::string& data) {
    return "\x93NUMPY\x01\0"s + static_cast<char>(header.size()) + '\0' + header + data;
}

TEST(Npy, ReadsEitherByteOrderAndFortranOrder) {
    const NpyArray array = must(
        parse_npy(npy_with("{'descr': '>i2', 'fortran_order': True, 'shape': (2, 3), }", "\0\1\0\4\0\2\0\5\0\3\0\6"s)));
    EXPECT_EQ(must(convert_numbers(array, Scalar::u8)), "\1\2\3\4\5\6");
}

TEST(Npy, RefusalsNameTheCause) {
    EXPECT_THAT(error_of(parse_npy("PK\3\4")), HasSubstr(".npz"));
    EXPECT_THAT(error_of(parse_npy(npy_with("{'descr': '|O', 'shape': (1,)}", "x"))), HasSubstr("not a plain number"));
    EXPECT_THAT(error_of(parse_npy(npy_with("{'descr': '<f4', 'shape': (2,)}", "1234"))),
                HasSubstr("calls for 8 bytes"));
    EXPECT_THAT(error_of(convert_numbers({Scalar::i16, "\0\1"s}, Scalar::u8)), HasSubstr("is 256"));
}

std::vector<double> filled(Fill fill, Scalar scalar, std::uint64_t count, std::uint64_t seed = 1) {
    const std::string bytes = fill_bytes(
        {.name = "x", .element_bytes = size_of(scalar), .runs = {{0, scalar}}, .count = count, .fill = std::move(fill)},
        seed);
    std::vector<double> values(count);
    for (std::size_t i = 0; i < count; ++i) values[i] = static_cast<double>(load(scalar, &bytes[i * size_of(scalar)]));
    return values;
}

TEST(Fill, EachKindGivesWhatItSays) {
    EXPECT_THAT(filled({FillKind::iota}, Scalar::bf16, 3), ElementsAre(0, 1, 2));
    EXPECT_THAT(filled({FillKind::constant, -2.5}, Scalar::f16, 2), ElementsAre(-2.5, -2.5));
    EXPECT_THAT(filled({FillKind::permutation}, Scalar::u16, 6),
                AllOf(testing::UnorderedElementsAre(0, 1, 2, 3, 4, 5), Not(ElementsAre(0, 1, 2, 3, 4, 5))));
    for (const Scalar scalar : {Scalar::f16, Scalar::bf16, Scalar::f32})
        EXPECT_THAT(filled({FillKind::uniform}, scalar, 20000),
                    AllOf(testing::SizeIs(20000), testing::Each(AllOf(testing::Ge(0), testing::Lt(1)))));
    const auto dice = filled({.kind = FillKind::uniform, .min = -1, .max = 1}, Scalar::i8, 100);
    EXPECT_THAT(std::set(dice.begin(), dice.end()), ElementsAre(-1, 0, 1));

    const auto runs = filled({.kind = FillKind::sorted, .run_length = 50}, Scalar::f32, 100);
    EXPECT_EQ(std::ranges::is_sorted_until(runs) - runs.begin(), 50);
    EXPECT_TRUE(std::is_sorted(runs.begin() + 50, runs.end()));

    double squares = 0;
    for (const double value : filled({FillKind::normal, 10, 2}, Scalar::f64, 20000))
        squares += (value - 10) * (value - 10);
    EXPECT_NEAR(squares / 20000, 4, 0.15);
}

TEST(Fill, DependsOnTheSeedAlone) {
    EXPECT_EQ(filled({FillKind::uniform}, Scalar::f32, 9), filled({FillKind::uniform}, Scalar::f32, 9));
    EXPECT_NE(filled({FillKind::uniform}, Scalar::f32, 9), filled({FillKind::uniform}, Scalar::f32, 9, 2));
}

}  // namespace
}  // namespace spillway::test
