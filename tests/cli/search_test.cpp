#include "tests/cli/cli.hpp"

namespace spillway::test {
namespace {

class SearchCommand : public Cli {
protected:
    SearchCommand() {
        scratch.write("scale.cu", R"(__global__ void scale(float* out, const float* in, int n) {
                                         for (int i = 0; i < work; ++i) {
                                             const int at = (blockIdx.x * work + i) * threads + threadIdx.x;
                                             if (at < n) out[at] = 2 * in[at];
                                         }
                                     })");
    }

    json description = json::parse(R"t1({
        "ConfigurationSpace": {
            "TuningParameters": [{"Name": "threads", "Type": "int", "Values": "[32 * i for i in range(1, 5)]"},
                                 {"Name": "work", "Type": "int", "Values": "[1, 2, 4]", "Default": 2}],
            "Conditions": [{"Expression": "64 < threads * work <= 128", "Parameters": ["threads", "work"]}]},
        "Search": {"Name": "MCMC"},
        "KernelSpecification": {
            "Language": "CUDA", "KernelName": "scale", "KernelFile": "scale.cu", "GlobalSizeType": "CUDA",
            "LocalSize": {"X": "threads"}, "GlobalSize": {"X": "6144 // (threads * work)"},
            "Arguments": [{"MemoryType": "Vector", "Type": "float", "Size": 6144},
                          {"MemoryType": "Vector", "Type": "float", "Size": 6144, "FillType": "Random"},
                          {"MemoryType": "Scalar", "Type": "int32", "FillValue": 6144}]}})t1");
};

TEST_F(SearchCommand, CountsWhatIsExcludedAndListsOnlyWhatIsTried) {
    const std::vector<std::string> space{"sweep",
                                         "scale.cu",
                                         "--no-launch",
                                         "--json",
                                         "--vary=work=1:40",
                                         "--vary=threads=32:1024:32",
                                         "--where",
                                         "work * threads <= 256"};
    const auto with = [&](std::vector<std::string> more) {
        more.insert(more.begin(), space.begin(), space.end());
        return spillway(more);
    };
    ASSERT_EQ(with({"--budget=5", "--seed=3"}), 0) << errors;
    const json first = json::parse(output);
    expect_keys(first.at("space"), {{"size", 1280}, {"allowed", 20}, {"tried", 5}});
    ASSERT_EQ(first.at("points").size(), 5U);
    ASSERT_EQ(with({"--budget=5", "--seed=3"}), 0);
    for (std::size_t i = 0; i < 5; ++i)
        EXPECT_EQ(json::parse(output)["points"][i]["variant"], first["points"][i].at("variant"));

    for (const auto& [option, cause] : {std::pair{"--where=work > 8", "'work > 8' excludes every point"},
                                        {"--where=wrok > 8", "wrok"},
                                        {"--budget=soon", "'soon' is not a budget"},
                                        {"--budget=10001", "limit of 10000 points in a search"},
                                        {"--seed=x", "'x' is not a seed"}}) {
        EXPECT_EQ(with({option}), 2) << option;
        EXPECT_THAT(errors, HasSubstr(cause));
    }
}

TEST_F(SearchCommand, OpensAT1DescriptionAndNamesWhatItLeavesOut) {
    ASSERT_EQ(spillway({"sweep", scratch.write("t1.json", description.dump()), "--no-launch", "--json"}), 0) << errors;
    EXPECT_THAT(errors, HasSubstr("left out: Search"));
    const json results = json::parse(output);
    expect_keys(results.at("space"), {{"size", 12}, {"allowed", 4}, {"tried", 4}});
    std::vector<int> blocks;
    for (const json& point : results.at("points")) blocks.push_back(point.at("block"));
    EXPECT_THAT(blocks, testing::UnorderedElementsAre(32, 64, 96, 128));

    description["ConfigurationSpace"]["Conditions"][0]["Expression"] = "open('made', 'w')";
    EXPECT_EQ(spillway({"sweep", scratch.write("t1.json", description.dump()), "--no-launch"}), 2);
    EXPECT_THAT(errors, HasSubstr("does not translate"));
    description["KernelSpecification"]["Language"] = "OpenCL";
    EXPECT_EQ(spillway({"sweep", scratch.write("t1.json", description.dump()), "--no-launch"}), 2);
    EXPECT_THAT(errors, HasSubstr("takes only CUDA"));
}

}  // namespace
}  // namespace spillway::test
