// Nothing is lost, and no failure is silent.

#include <sys/stat.h>

#include "tests/cli/cli.hpp"

namespace spillway::test {
namespace {

class Outputs : public Cli {
protected:
    void SetUp() override {
        for (const auto& [name, text] : inputs) scratch.write(name, text);
    }

    int shell(const std::string& line) {
        const Finished finished = must(run(
            {{"/bin/sh", "-c", "CUDA_VISIBLE_DEVICES= \"$0\" " + line, program_folder() / "spillway"}, scratch / ""},
            Seconds(120)));
        errors = finished.output;
        return finished.status;
    }

    std::map<std::string, std::string> inputs{{"k.cu", "#include \"h.cuh\"\n#define MORE \"m.cuh\"\n#include MORE\n"},
                                              {"h.cuh", "__global__ void k(int* p) { *p = 1; }\n"},
                                              {"m.cuh", "\n"},
                                              {"k.spillway.toml", "launch.block = 32\n"}};
};

TEST_F(Outputs, AFullDiskFailsEverySubcommand) {
    for (const char* line : {"inspect k.cu --json", "inspect k.cu", "check k.cu --max-regs 99", "--help", "--version",
                             "sweep k.cu --no-launch --caps none", "profile k.cu --no-launch --json"}) {
        EXPECT_EQ(shell(fmt("{} >/dev/full", line)), 2) << line;
        EXPECT_THAT(errors, HasSubstr("No space left on device")) << line;
    }
}

TEST_F(Outputs, NoneReplacesAnInputUnderAnyName) {
    fs::create_symlink("h.cuh", scratch / "link.json");
    fs::create_hard_link(scratch / "k.cu", scratch / "hard.json");
    for (const char* name : {"k.cu", "h.cuh", "m.cuh", "./k.spillway.toml", "link.json", "hard.json"}) {
        for (const char* line : {"sweep k.cu --no-launch --caps none --csv", "sweep k.cu --no-launch --caps none --out",
                                 "check k.cu --save-baseline"}) {
            EXPECT_EQ(shell(fmt("{} {}", line, name)), 2) << line << " " << name;
            EXPECT_THAT(errors, HasSubstr(fs::path(name).filename().string()));
        }
    }
    for (const auto& [name, text] : inputs) EXPECT_EQ(scratch.read(name), text);
}

TEST_F(Outputs, MeasuredTimesAreBackedUpBeforeResultsWithNoneReplaceThem) {
    const std::string measured = must(read_file(test_file("fixtures/results-1.json")));
    scratch.write("r.json", measured);
    ASSERT_EQ(shell("sweep k.cu --no-launch --caps none --out r.json"), 0);
    EXPECT_THAT(errors, HasSubstr("r.backup.json"));
    ASSERT_EQ(shell("sweep k.cu --no-launch --caps none --out r.json"), 0);
    EXPECT_THAT(errors, Not(HasSubstr("backup")));
    EXPECT_EQ(scratch.read("r.backup.json"), measured);
    EXPECT_EQ(json::parse(scratch.read("r.json")).at("points").size(), 1U);
}

TEST_F(Outputs, AnInputThatIsNoFileIsNamed) {
    fs::remove(scratch / "h.cuh");
    ASSERT_EQ(mkfifo((scratch / "h.cuh").c_str(), 0600), 0);
    EXPECT_EQ(spillway({"inspect", "k.cu"}), 2);
    EXPECT_THAT(errors, AllOf(HasSubstr("h.cuh"), HasSubstr("not a regular file")));
    fs::remove(scratch / "k.spillway.toml");
    fs::create_symlink("gone.toml", scratch / "k.spillway.toml");
    EXPECT_EQ(spillway({"inspect", "k.cu"}), 2);
    EXPECT_THAT(errors, AllOf(HasSubstr("link"), HasSubstr("gone.toml")));
}

TEST_F(Outputs, ControlCharactersDoNotReachTheTerminal) {
    scratch.write("k.spillway.toml", "[variants.\"a\\u001b[2J\\u009bb\"]\nlaunch.block = 64\n");
    spillway({"sweep", "k.cu", "--no-launch", "--caps=none"});
    EXPECT_THAT(output + errors, AllOf(HasSubstr("[2J"), Not(HasSubstr("\x1b")), Not(HasSubstr("\u009b"))));
}

TEST_F(Outputs, TheLogHasOnlyTheCategoriesThatAreAskedFor) {
    const auto log_of = [&](const std::string& categories) {
        return must(run({{"/usr/bin/env", "SPILLWAY_CACHE=off", "SPILLWAY_LOG=" + categories,
                          program_folder() / "spillway", "inspect", "k.spillway.toml", "--arch=sm_90"},
                         scratch / ""},
                        Seconds(120)))
            .output;
    };
    EXPECT_THAT(log_of("compile,cache"),
                AllOf(HasSubstr(" compile] nvrtc "), HasSubstr(" cache] miss"), Not(HasSubstr(" process] "))));
    EXPECT_THAT(log_of("all"), AllOf(HasSubstr(" process] "), HasSubstr(" worker] spillway::CompileJob took ")));
    EXPECT_THAT(log_of(""), testing::StartsWith("NVRTC"));
}

TEST_F(Outputs, AStackWithNoBoundIsCalledThatInEveryTable) {
    const std::string source =
        scratch.write("recursive.cu",
                      "__device__ int f(int* p, int n) { return n < 2 ? *p : f(p, n - 1) + f(p + 1, n - 2); }\n"
                      "__global__ void k(int* p) { p[0] = f(p, p[1]); }\n");
    ASSERT_EQ(spillway({"inspect", source, "--arch=sm_90"}), 0) << errors;
    EXPECT_THAT(output, HasSubstr(" unbounded "));
    ASSERT_EQ(spillway({"sweep", source, "--arch=sm_90", "--no-launch", "--caps=none"}), 0) << errors;
    EXPECT_THAT(output, HasSubstr(" unbounded "));
}

TEST_F(Outputs, ARelativeXdgPathIsIgnored) {
    const Finished finished = must(
        run({{"/usr/bin/env", "-u", "SPILLWAY_CACHE", "XDG_CACHE_HOME=relative", "HOME=" + (scratch / "home").string(),
              program_folder() / "spillway", "inspect", "k.cu", "--arch=sm_90"},
             scratch / ""},
            Seconds(120)));
    EXPECT_EQ(finished.status, 0);
    EXPECT_FALSE(fs::exists(scratch / "relative"));
    EXPECT_TRUE(fs::exists(scratch / "home/.cache/spillway"));
}

}  // namespace
}  // namespace spillway::test
