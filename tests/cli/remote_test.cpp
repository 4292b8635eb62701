#include "engine/results/results_file.hpp"
#include "tests/cli/cli.hpp"
#include "tests/support/remotes.hpp"

namespace spillway::test {
namespace {

class RemoteCli : public Cli {
protected:
    void SetUp() override {
        setenv("XDG_CONFIG_HOME", (scratch / "config").c_str(), 1);
        scratch.write("k.cu", mode_kernel);
        scratch.write("k.spillway.toml", mode_experiment);
        // A shell that adds the test double to the relay's arguments.
        scratch.write("double.sh", fmt(R"sh(eval "$(sed '/^exec /{{s|$| {} {}; }}|;q}}')")sh", fake_worker().front(),
                                       (scratch / "log").string()));
        command = remote_in(scratch).command + " sh " + (scratch / "double.sh").string();
    }

    std::string command;
};

TEST_F(RemoteCli, RemotesAreAddedListedTriedAndRemoved) {
    ASSERT_EQ(spillway({"remote", "add", "box", command}), 0) << errors;
    ASSERT_EQ(spillway({"remote", "list", "--json"}), 0);
    EXPECT_EQ(json::parse(output).at("remotes"), json::array({{{"name", "box"}, {"command", command}}}));
    EXPECT_EQ(spillway({"doctor", "--remote", "box"}), 0) << errors;
    EXPECT_THAT(output, HasSubstr("Test <GPU> & co"));
    EXPECT_THAT(errors, HasSubstr("Copying the worker to box"));
    EXPECT_EQ(spillway({"remote", "remove", "box"}), 0);
    EXPECT_EQ(spillway({"remote", "remove", "box"}), 2);
}

TEST_F(RemoteCli, ARemoteThatCannotBeReachedIsAMissingGpu) {
    for (const char* subcommand : {"sweep", "profile", "inspect"}) {
        EXPECT_EQ(spillway({subcommand, "k.cu", "--remote", "sh -c 'echo No route >&2'"}), 3) << subcommand;
        EXPECT_THAT(errors, HasSubstr("No route"));
    }
    EXPECT_EQ(spillway({"doctor", "--remote", "sh -c 'echo No route >&2'"}), 3);
    EXPECT_EQ(spillway({"sweep", "k.cu", "--remote", command, "--ncu"}), 2);
}

TEST_F(RemoteCli, FinishedPointsSurviveKillAndTheSweepResumes) {
    std::optional<Process> sweep =
        must(Process::start({{program_folder() / "spillway", "sweep", "k.cu", "--remote", command, "--caps=none",
                              "--vary=MODE=1000,3000,5", "-DOTHER=1", "--out=run.json"},
                             scratch / ""}));
    eventually([this] { return read_file(scratch / "log").value_or("").contains("launch 5"); });
    sweep.reset();
    eventually([this] { return !is_alive(ids_in(scratch / "connections").front()); });
    Results cut = must(read_results(scratch / "run.json"));
    EXPECT_THAT(statuses_of(cut), ElementsAre(Status::ok, Status::ok, Status::not_launched));

    cut.points[2].configuration.defines = {{"MODE", "5000"}};  // in place of the kernel that hangs
    scratch.write("run.json", to_json(cut));
    scratch.write("log", "");
    ASSERT_EQ(spillway({"sweep", "k.cu", "--remote", command, "--resume", "run.json", "--out", "run.json"}), 0)
        << errors;
    EXPECT_EQ(launches_in(scratch.read("log")), "prepare; launch 1000; launch 5000; ");
    const Results whole = must(read_results(scratch / "run.json"));
    EXPECT_THAT(statuses_of(whole), testing::Each(Status::ok));
    EXPECT_EQ(whole.options.defines, cut.options.defines);
    EXPECT_EQ(spillway({"sweep", "k.cu", "--remote", command, "--resume", "run.json"}), 2);
}

TEST_F(RemoteCli, ChartOverlaysSeveralResults) {
    ASSERT_EQ(spillway({"chart", sgemm_path().parent_path() / "results.json", test_file("fixtures/results-1.json"),
                        "-o", "both.svg"}),
              0)
        << errors;
    EXPECT_THAT(scratch.read("both.svg"), AllOf(HasSubstr(">NVIDIA H200<"), HasSubstr(">NVIDIA H100")));
}

}  // namespace
}  // namespace spillway::test
