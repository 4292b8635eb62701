#include "engine/results/measures.hpp"
#include "engine/results/results_file.hpp"
#include "tests/cli/cli.hpp"

namespace spillway::test {
namespace {

class CalleeSpills : public Cli {
protected:
    int run_on_case(std::vector<std::string> arguments) {
        arguments.insert(arguments.begin() + 1, {case_file("callee-spills/main.cu"), "--compile-commands",
                                                 case_file("callee-spills/compile_commands.json")});
        return spillway(arguments);
    }
};

TEST_F(CalleeSpills, AreInEveryFormOfASweep) {
    ASSERT_EQ(run_on_case({"sweep", "--caps", "32,64", "--no-launch", "--csv", "o.csv", "--out", "o.json"}), 0)
        << errors;
    EXPECT_THAT(output, AllOf(testing::ContainsRegex("336 +584 +604"), testing::ContainsRegex("200 +244 +264")));
    EXPECT_THAT(scratch.read("o.csv"), AllOf(HasSubstr(",336,584,604,"), HasSubstr(",200,244,264,")));

    json file = json::parse(scratch.read("o.json"));
    json& point = file["points"][1];
    const json own{{"stack_bytes", 0}, {"spill_store_bytes", 0}, {"spill_load_bytes", 0}};
    expect_keys(point,
                {{"stack_bytes", 200}, {"spill_store_bytes", 244}, {"spill_load_bytes", 264}, {"own_frame", own}});

    const auto charted = [&] {
        const Point read = must(parse_results(file.dump())).points.at(1);
        return std::vector{value_of(read, Measure::stack), value_of(read, Measure::spill_stores),
                           value_of(read, Measure::spill_loads)};
    };
    EXPECT_THAT(charted(), ElementsAre(200, 244, 264));
    point.erase("own_frame");  // as an older release wrote it
    point.update(own);
    EXPECT_THAT(charted(), ElementsAre(200, 244, 264));
}

TEST_F(CalleeSpills, AreInADiff) {
    ASSERT_EQ(run_on_case({"diff", "--cap", "64", "--cap-b", "32"}), 0) << errors;
    EXPECT_THAT(output, testing::ContainsRegex("spill stores +244 B +584 B"));
}

}  // namespace
}  // namespace spillway::test
