#include "tests/cli/cli.hpp"

namespace spillway::test {
namespace {

class Usage : public Cli {
protected:
    /// The kind of completion, then the words.
    std::vector<std::string> complete(std::vector<std::string> words) {
        words.insert(words.begin(), "--complete");
        EXPECT_EQ(spillway(words), 0) << errors;
        std::vector<std::string> replies;
        for (const std::string_view line : split(trim(output), '\n')) replies.emplace_back(before(line, "\t"));
        return replies;
    }

    /// The long options that --help lists.
    std::vector<std::string> options_of(const std::string& subcommand) {
        EXPECT_EQ(spillway({subcommand, "--help"}), 0);
        std::vector<std::string> options;
        for (const std::string_view line : split(output, '\n')) {
            if (line.find("--") > 12) continue;  // further right, it is in a description
            const std::string_view rest = line.substr(line.find("--"));
            options.emplace_back(rest.substr(0, rest.find_first_of(" ,{")));
        }
        return options;
    }
};

TEST_F(Usage, CompletionKnowsWhatEachPlaceTakes) {
    EXPECT_THAT(complete({""}), testing::IsSupersetOf({"words", "sweep", "check", "report"}));
    EXPECT_THAT(complete({"ch"}), ElementsAre("files", "check", "chart"));
    EXPECT_THAT(complete({"check", ""}), ElementsAre("files"));
    EXPECT_THAT(complete({"check", "--kernel", "sweep", "k.cu", "--max-l"}), ElementsAre("words", "--max-local"));
    EXPECT_THAT(complete({"sweep", "k.cu", ""}), Contains("--caps"));
    EXPECT_THAT(complete({"check", "--max-regs", ""}), ElementsAre("words"));
    EXPECT_THAT(complete({"sweep", "--compiler", "nv"}), ElementsAre("words", "nvrtc", "nvcc"));
    EXPECT_THAT(complete({"sweep", "--arch=sm_9"}), ElementsAre("words", "sm_90"));
    EXPECT_THAT(complete({"sweep", "--no-th"}), ElementsAre("words", "--no-throttle"));
    EXPECT_THAT(complete({"sweep", "--json", "-I", ""}), ElementsAre("folders"));
    EXPECT_THAT(complete({"report", "r.json", "-o", ""}), ElementsAre("files"));
}

TEST_F(Usage, TheManualPageAndCompletionHaveEveryOption) {
    scratch.write("page.in", "@SYNOPSIS@\n@OPTIONS@\n");
    ASSERT_EQ(spillway({"--manual", "page.in"}), 0) << errors;
    const std::string page = replace_all(output, "\\-", "-");
    const std::string shared(after(page, ".SH \"COMPILING\""));
    EXPECT_THAT(page, HasSubstr(R"(\fBspillway diff\fR \fIFILE\fR [\fIFILE_B\fR])"));
    for (const std::string& subcommand : complete({""})) {
        if (subcommand == "words") continue;
        const auto options = options_of(subcommand);
        ASSERT_THAT(options, Contains("--help"));
        EXPECT_THAT(complete({subcommand, "--"}), testing::IsSupersetOf(options));
        std::string section(before(after(page, fmt(".SS \"spillway {}\"", subcommand)), "\n.S"));
        if (section.contains("under \\fBCOMPILING")) section += shared;
        for (const std::string& option : options) EXPECT_THAT(section, HasSubstr(fmt("\\fB{}\\fR", option)));
    }
}

}  // namespace
}  // namespace spillway::test
