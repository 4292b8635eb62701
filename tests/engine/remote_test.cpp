#include <future>

#include "engine/results/results_file.hpp"
#include "engine/sweep/resuming.hpp"
#include "tests/support/remotes.hpp"

namespace spillway::test {
namespace {

TEST(Remotes, AreSavedChangedAndRemoved) {
    const Scratch scratch;
    const fs::path path = scratch / "settings/remotes.toml";
    const Remote odd{"b", R"(ssh -o 'ProxyCommand=a "b" \c' host)"};
    EXPECT_THAT(must(read_remotes(path)), IsEmpty());
    for (const Remote& remote : {Remote{"a", "ssh old"}, odd, Remote{"a", "ssh new"}}) must(save_remote(remote, path));
    EXPECT_THAT(must(read_remotes(path)), ElementsAre(Remote{"a", "ssh new"}, odd));
    must(remove_remote("a", path));
    EXPECT_THAT(must(read_remotes(path)), ElementsAre(odd));
    EXPECT_THAT(error_of(remove_remote("a", path)), HasSubstr("No remote is called 'a'"));
}

TEST(Remotes, AWordIsASavedNameOrElseAHost) {
    const fs::path path = test_file("fixtures/remotes-1.toml");
    EXPECT_EQ(must(find_remote("cluster", path)).command, "ssh login srun -p gpu --gres=gpu:1");
    EXPECT_EQ(must(find_remote("me@other", path)), (Remote{"me@other", "ssh -T me@other"}));
    for (const char* prefix : {"srun", "./wrapper", "ssh -p 2222 other"})
        EXPECT_EQ(must(find_remote(prefix, path)).command, prefix);
    for (const char* bad : {"", "-oProxyCommand=x", "ssh a\nb", "ssh", "sh -c 'x"})
        EXPECT_FALSE(find_remote(bad, path)) << bad;
}

TEST(Remotes, AFileThatCannotBeReadIsNotWrittenOver) {
    const Scratch scratch;
    for (const auto& [text, cause] :
         {std::pair{"format = 2", "newer Spillway"}, {"[[remote]\n", "Line 1"}, {"remote = 3", "[[remote]]"}}) {
        EXPECT_THAT(error_of(save_remote({"a", "ssh a"}, scratch.write("remotes.toml", text))), HasSubstr(cause));
        EXPECT_EQ(scratch.read("remotes.toml"), text);
    }
}

/// The real relay, with the test double as its launch worker.
class RemoteGpu : public testing::Test {
protected:
    Launcher connect() {
        const auto observer = [this](ConnectionStage stage) {
            const std::scoped_lock lock(mutex_);
            stages_.push_back(stage);
        };
        if (!host) host = std::make_shared<RemoteHost>(remote_in(scratch, prefix), observer, options);
        return host->launcher();
    }

    Result<Results> sweep(const std::string& modes, const std::shared_ptr<const Results>& earlier = nullptr) {
        Launcher launcher = connect();
        SPILLWAY_LET(gpus, launcher.gpus());
        const SweepRequest fresh{job_of(mode_kernel, mode_experiment),
                                 must(parse_axes({"none", {"MODE=" + modes}}, {})), gpus.front()};
        SPILLWAY_LET(request, earlier ? resuming(fresh, earlier) : fresh);
        return run_sweep(pool(), launcher, request, stop.get_token());
    }

    /// Returns once the sweep's third point hangs.
    std::future<Result<Results>> sweep_until_it_hangs() {
        auto running = std::async(std::launch::async, [this] { return sweep("1000,3,5,1001"); });
        eventually([this] { return read_file(scratch / "log").value_or("").contains("launch 5"); });
        return running;
    }

    void expect_no_worker() const {
        ASSERT_THAT(ids_in(scratch / "workers"), Not(IsEmpty()));
        eventually([this] { return std::ranges::none_of(ids_in(scratch / "workers"), is_alive); });
    }

    std::vector<ConnectionStage> stages() {
        const std::scoped_lock lock(mutex_);
        return stages_;
    }

    Scratch scratch;
    std::optional<SshServer> server;
    std::vector<std::string> prefix;
    RemoteOptions options{.launch_command = noting_id(scratch / "workers", fake_worker(scratch / "log"))};
    std::stop_source stop;

private:
    std::mutex mutex_;
    std::vector<ConnectionStage> stages_;

protected:
    std::shared_ptr<RemoteHost> host;
};

class EachRoute : public RemoteGpu, public testing::WithParamInterface<std::string> {
protected:
    void SetUp() override {
        if (GetParam() == "ssh" && !is_file(SshServer::program)) GTEST_SKIP() << "OpenSSH's server is not installed.";
        if (GetParam() == "ssh") prefix = server.emplace(scratch).command();
        if (GetParam() != "slurm") return;
        if (!environment_variable("SPILLWAY_TEST_SLURM")) GTEST_SKIP() << "scripts/try-slurm.sh runs this.";
        prefix = {"srun"};
    }
};

INSTANTIATE_TEST_SUITE_P(Remote, EachRoute, testing::Values("prefix", "ssh", "slurm"),
                         [](const auto& route) { return route.param; });

TEST_P(EachRoute, OneConnectionOutlivesFaultsAndSweeps) {
    EXPECT_THAT(statuses_of(must(sweep("0,1,2,4,9"))),
                ElementsAre(Status::ok, Status::fault, Status::timeout, Status::fault, Status::ok));
    EXPECT_EQ(launches_in(scratch.read("log")),
              "prepare; launch 0; launch 1; prepare; untimed 0; launch 2; prepare; "
              "untimed 0; launch 4; prepare; untimed 0; launch 9; ");
    EXPECT_THAT(statuses_of(must(sweep("0"))), ElementsAre(Status::ok));
    EXPECT_EQ(ids_in(scratch / "connections").size(), 1U);
    expect_no_worker();
    host.reset();
    EXPECT_FALSE(is_alive(ids_in(scratch / "connections").front()));
}

TEST_P(EachRoute, EveryByteArrives) {
    std::string bytes(3'000'000, '\0');
    for (std::size_t i = 0; i < bytes.size(); ++i) bytes[i] = static_cast<char>(i < 1'000'000 ? i % 256 : 0);
    Launcher launcher = connect();
    launcher.prepare({.workload = {{{.count = bytes.size(), .expected = bytes}}}});
    const Call call{.arguments = {{std::string(4, '\0')}}};
    ASSERT_EQ(launcher.launch({{.call = call}}).status, Status::ok);
    EXPECT_TRUE(must(launcher.read(0)) == bytes);
}

TEST_P(EachRoute, CancelEndsTheKernelAndKeepsTheConnection) {
    auto running = sweep_until_it_hangs();
    stop.request_stop();
    const Results results = must(running.get());
    EXPECT_THAT(statuses_of(results),
                ElementsAre(Status::ok, Status::mismatch, Status::not_launched, Status::not_launched));
    EXPECT_EQ(results.why_not_launched, "");
    expect_no_worker();
    EXPECT_TRUE(connect().gpus());
    EXPECT_EQ(ids_in(scratch / "connections").size(), 1U);
}

TEST_P(EachRoute, ALostConnectionEndsTheWorkerAndTheSweepResumes) {
    options.silence = Seconds(5);  // Slurm does not pass on that srun was killed
    auto running = sweep_until_it_hangs();
    kill(ids_in(scratch / "connections").front(), SIGKILL);
    Results cut = must(parse_results(to_json(must(running.get()))));
    EXPECT_THAT(statuses_of(cut),
                ElementsAre(Status::ok, Status::mismatch, Status::not_launched, Status::not_launched));
    EXPECT_THAT(cut.why_not_launched, HasSubstr("The connection to box was lost."));
    EXPECT_EQ(cut.points[2].cause, "The connection was lost.");
    EXPECT_TRUE(cut.points[0].times && can_resume(cut));
    expect_no_worker();

    cut.points[2].configuration.defines = {{"MODE", "9000"}};  // in place of the kernel that hangs
    scratch.write("log", "");
    const Results whole = must(sweep("7", std::make_shared<const Results>(cut)));
    EXPECT_THAT(statuses_of(whole), ElementsAre(Status::ok, Status::mismatch, Status::ok, Status::ok));
    EXPECT_EQ(launches_in(scratch.read("log")), "prepare; launch 1000; launch 9000; launch 1001; ");
    EXPECT_FALSE(can_resume(whole));
}

TEST_F(RemoteGpu, ALineThatFallsSilentIsGivenUpAtBothEnds) {
    // Each `cat` stands for one direction of a network that drops everything, and closes nothing.
    const std::string cat = fmt("sh -c 'echo $$ >>{}; exec cat'", (scratch / "cats").string());
    prefix = {"sh", "-c", fmt(R"({0} | "$@" | {0})", cat), "line"};
    options.silence = Seconds(3);
    auto running = sweep_until_it_hangs();
    for (const int id : ids_in(scratch / "cats")) kill(id, SIGSTOP);
    const Results results = must(running.get());
    expect_no_worker();
    for (const int id : ids_in(scratch / "cats")) kill(id, SIGKILL);
    EXPECT_THAT(results.why_not_launched, HasSubstr("Nothing came from it for 3 s."));
    EXPECT_EQ(results.points[2].status, Status::not_launched);
}

TEST_F(RemoteGpu, TheWorkerIsCopiedOnlyIfItDiffers) {
    const auto copies = [this] {
        const auto before = std::ranges::count(stages(), ConnectionStage::copying);
        must(connect().gpus());
        host.reset();
        return std::ranges::count(stages(), ConnectionStage::copying) > before;
    };
    EXPECT_TRUE(copies());
    EXPECT_FALSE(copies());
    const fs::path copy = fs::directory_iterator(scratch / "server/spillway/workers")->path() / "bin/spillway-worker";
    fs::resize_file(copy, 1000);
    EXPECT_TRUE(copies());
    options.worker = scratch.write("next/spillway-worker", must(read_file(options.worker)) + "another version");
    fs::permissions(options.worker, fs::perms::owner_all);
    EXPECT_TRUE(copies());
}

TEST_F(RemoteGpu, AnIdleConnectionClosesAndOpensAgain) {
    options.idle = Seconds(0.05);
    must(connect().gpus());
    eventually([this] { return stages().back() == ConnectionStage::closed; });
    EXPECT_FALSE(is_alive(ids_in(scratch / "connections").front()));
    EXPECT_TRUE(connect().gpus());
}

TEST_F(RemoteGpu, AFailureSaysWhatTheCommandSaid) {
    prefix = {"sh", "-c", "echo Permission denied >&2; exit 255"};
    Launcher launcher = connect();
    const auto gpus = launcher.gpus();
    EXPECT_THAT(error_of(gpus), AllOf(HasSubstr("Cannot launch on box"), HasSubstr("Permission denied")));
    EXPECT_EQ(gpus.error().kind, ErrorKind::missing);
    EXPECT_FALSE(launcher.open(0));
    EXPECT_EQ(ids_in(scratch / "connections").size(), 1U);  // so nobody is asked for a password again and again
}

TEST_F(RemoteGpu, AFullDiskOnTheServerIsNamed) {
    prefix = {"sh", "-c", R"(ulimit -f 100; exec "$@")", "limited"};
    EXPECT_THAT(error_of(connect().gpus()), HasSubstr("disk or your quota is full"));
}

TEST_F(RemoteGpu, SshWorksThroughAJumpHostAndRefusesATerminal) {
    if (!is_file(SshServer::program)) GTEST_SKIP() << "OpenSSH's server is not installed.";
    prefix = server.emplace(scratch).command("behind");
    EXPECT_EQ(must(connect().gpus()).at(0).multiprocessors, 100);
    host.reset();
    prefix = server->command();
    prefix.insert(prefix.begin() + 1, "-tt");
    EXPECT_THAT(error_of(connect().gpus()), HasSubstr("It has a terminal"));
}

TEST_F(RemoteGpu, WaitingInSlurmsQueueShowsAndCanBeCancelled) {
    const bool is_real = environment_variable("SPILLWAY_TEST_SLURM").has_value();
    prefix = {"sh", "-c", "echo 'srun: job 7 queued and waiting for resources' >&2; exec sleep 25"};
    if (is_real) prefix = {"srun", "--begin=now+1hour"};
    auto waiting = std::async(std::launch::async,
                              [launcher = connect(), this]() mutable { return launcher.gpus(stop.get_token()); });
    eventually([this] { return std::ranges::contains(stages(), ConnectionStage::queued); });
    stop.request_stop();
    EXPECT_EQ(waiting.get().error().kind, ErrorKind::cancelled);
    EXPECT_FALSE(is_alive(ids_in(scratch / "connections").front()));
    if (is_real) eventually([] { return must(run({{"squeue", "-h", "-t", "pending"}}, Seconds(20))).output.empty(); });
}

TEST_F(RemoteGpu, ResumingRefusesAnotherSourceOrGpuAndLaunchesChangedCodeAgain) {
    Results earlier = must(sweep("1000,2000,3000"));
    const auto resume = [&](const Results& from) { return sweep("0", std::make_shared<const Results>(from)); };
    EXPECT_THAT(error_of(resume(earlier)), HasSubstr("finished"));
    earlier.cancelled = true;
    Results other = earlier;
    other.source.text += " ";
    EXPECT_THAT(error_of(resume(other)), HasSubstr("has changed"));
    other = earlier;
    other.gpu->name = "Another";
    EXPECT_THAT(error_of(resume(other)), HasSubstr("ran on Another"));

    earlier.points[2].code_hash = StoredHash::of("as if a header had changed");
    scratch.write("log", "");
    EXPECT_EQ(must(resume(earlier)).points[1].times, earlier.points[1].times);
    EXPECT_EQ(launches_in(scratch.read("log")), "prepare; launch 1000; launch 3000; ");
}

}  // namespace
}  // namespace spillway::test
