#include "tests/cli/cli.hpp"

namespace spillway::test {
namespace {

class Report : public Cli {
protected:
    static fs::path recorded(const std::string& sample) { return sample_path(sample).replace_filename("results.json"); }

    static std::size_t count(std::string_view text, std::string_view part) {
        return (text.size() - replace_all(text, part, "").size()) / part.size();
    }
};

TEST_F(Report, APageHasEveryPartAndNeedsNothingElse) {
    ASSERT_EQ(spillway({"report", recorded("sgemm"), "-o", "r.html"}), 0) << errors;
    const json results = json::parse(must(read_file(recorded("sgemm"))));
    const std::string page = scratch.read("r.html");
    EXPECT_THAT(page, AllOf(HasSubstr(before(results.at("summary").get<std::string>(), " than ")),
                            HasSubstr(results.at("device").get<std::string>()), HasSubstr("GFLOP/s against occupancy"),
                            HasSubstr("Spill stores (bytes)"), HasSubstr("<h2>Findings"), HasSubstr(">__global__<"),
                            HasSubstr("sgemm.spillway.toml"), HasSubstr("@media print")));
    EXPECT_EQ(count(before(after(page, "<tbody>"), "</tbody>"), "<tr"), results.at("points").size());
    EXPECT_EQ(count(page, "<svg "), 2 * count(page, "<figure>"));
    for (const char* outside : {"<script", "<link", "src=", "url(", "@import", "://"})
        EXPECT_EQ(count(page, outside), 0) << outside;
}

TEST_F(Report, FindingsNeedNoGpuAndLeadToTheirLine) {
    scratch.write("k.cu", "__global__ void k(float* x) {\n  x[threadIdx.x] = x[threadIdx.x] * 0.1 + 0.3;\n}\n");
    ASSERT_EQ(spillway({"sweep", "k.cu", "--no-launch", "--caps", "32,64", "--out", "r.json"}), 0);
    fs::remove(scratch / "k.cu");
    ASSERT_EQ(spillway({"report", "r.json", "-o", "r.html"}), 0);
    EXPECT_THAT(scratch.read("r.html"), AllOf(HasSubstr("Unintended double precision</b> <a href=\"#L2\">"),
                                              HasSubstr("marked\" id=\"L2\""), HasSubstr("nothing was launched")));
    ASSERT_EQ(spillway({"report", "r.json", "--markdown"}), 0);
    EXPECT_THAT(output, AllOf(HasSubstr("- **Unintended double precision**, line 2."), HasSubstr("\n| 32 | "),
                              HasSubstr("```cpp\n__global__"), Not(HasSubstr((scratch / "").string()))));

    ASSERT_EQ(spillway({"report", "r.json", "-o", "r.md", "--toolkit", "."}), 0);
    EXPECT_THAT(errors, HasSubstr("neither NVRTC nor nvcc"));
    EXPECT_THAT(scratch.read("r.md"), AllOf(HasSubstr("neither NVRTC nor nvcc"), Not(HasSubstr("No findings"))));
}

TEST_F(Report, MeasuredTimesAreNotReplacedByASweepThatFoundNoGpu) {
    const std::string timed = must(read_file(recorded("sgemm")));
    scratch.write("r.json", timed);
    EXPECT_EQ(spillway({"sweep", sgemm, "--caps", "none", "--out", "r.json"}), 3);
    EXPECT_THAT(errors, HasSubstr("r.json holds measured times"));
    EXPECT_TRUE(scratch.read("r.json") == timed);
}

TEST_F(Report, TextStaysText) {
    const std::string text = "</pre></style></svg><script>\"&amp; | *a* [b](c)\n```\n# d\x01";
    json results = json::parse(must(read_file(recorded("sgemm"))));
    results["kernel"] = results["experiment"] = results["source"]["text"] = results["created"] = text;
    results["gpu"]["name"] = results["compiler_version"] = text;
    results["guesses"] = results["remarks"] = json::array({text, "1. item"});
    for (json& point : results["points"]) point["kernel"] = point["variant_name"] = point["cause"] = text;
    scratch.write("r.json", results.dump());

    ASSERT_EQ(spillway({"report", "r.json", "-o", "r.html"}), 0) << errors;
    const std::string page = scratch.read("r.html");
    EXPECT_THAT(page, HasSubstr("&lt;script&gt;&quot;&amp;amp;"));
    EXPECT_EQ(count(page, "<script") + count(page, "\x01"), 0);
    for (const char* tag : {"pre", "style", "svg"})
        EXPECT_EQ(count(page, fmt("<{}", tag)), count(page, fmt("</{}>", tag))) << tag;

    ASSERT_EQ(spillway({"report", "r.json", "--markdown", "--no-findings"}), 0);
    const std::string prose(before(output, "\n``````cpp\n" + replace_all(text, "\x01", "\\u0001") + "\n``````\n"));
    EXPECT_THAT(prose, AllOf(HasSubstr(R"(\<script\>"\&amp; \| \*a\* \[b\](c) \`\`\` \# d)"),
                             HasSubstr("\n1\\. item\n"), Not(HasSubstr("<script>")), Not(HasSubstr("Findings"))));
}

TEST_F(Report, ALongPostKeepsTheFastestPoints) {
    json results = json::parse(must(read_file(recorded("sgemm"))));
    json& points = results["points"];
    const json slow = points.at(0);
    while (points.size() < 200) points.push_back(slow);
    points.push_back(slow);
    points.back().update({{"cap", 201}, {"samples_ms", {0.5, 0.5, 0.5}}});
    scratch.write("r.json", results.dump());
    ASSERT_EQ(spillway({"report", "r.json", "--markdown", "--no-findings"}), 0) << errors;
    EXPECT_THAT(output, AllOf(HasSubstr("\n| **201** |"), HasSubstr("the fastest 50 of 201 points")));
    EXPECT_EQ(count(output, "\n| "), 51);
}

TEST_F(Report, BadInputWritesNothing) {
    const std::string results = must(read_file(recorded("sgemm")));
    scratch.write("r.json", results);
    EXPECT_EQ(spillway({"report", "r.json"}), 2);
    EXPECT_EQ(spillway({"report", "r.json", "-o", "r.pdf"}), 2);
    EXPECT_THAT(errors, HasSubstr("FILE.html"));
    EXPECT_EQ(spillway({"report", "r.json", "--markdown", "-o", "r.json"}), 2);
    EXPECT_EQ(scratch.read("r.json"), results);
    EXPECT_EQ(spillway({"report", sgemm, "-o", "r.html"}), 2);
    EXPECT_FALSE(is_file(scratch / "r.html"));
}

}  // namespace
}  // namespace spillway::test
