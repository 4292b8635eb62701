#include <future>

#include "engine/sweep/kernel_profile.hpp"
#include "engine/sweep/resuming.hpp"
#include "tests/gpu/gpu_test.hpp"
#include "tests/support/remotes.hpp"

namespace spillway::test {
namespace {

/// With MODE 1 it faults, and with MODE 2 it spins for 20 s.
constexpr const char* remote_kernel = R"(
__global__ void k(int mode, float* out) {
    unsigned long long start, now;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(start));
    do asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    while (now - start < (mode == 2 ? 20'000'000'000ULL : 1'000'000ULL));
    out[mode == 1 ? 1ULL << 42 : threadIdx.x] = threadIdx.x;
})";

/// The real worker, copied and started behind a command prefix that prints a banner.
class BehindAPrefix : public GpuTest {
protected:
    Results sweep(const std::string& modes, double timeout_seconds,
                  const std::shared_ptr<const Results>& earlier = nullptr) {
        Launcher launcher = host->launcher();
        const Job job =
            job_of(remote_kernel, "launch = { block = 32, grid = 1 }\nargs = { mode = 'MODE', out.count = 32 }",
                   {.arch = {gpu().capability}});
        const SweepRequest fresh{job, must(parse_axes({"none", {"MODE=" + modes}}, {})), must(launcher.gpus()).front(),
                                 timeout_seconds};
        return must(run_sweep(pool(), launcher, earlier ? must(resuming(fresh, earlier)) : fresh, stop.get_token(),
                              watching([this](const Results& so_far) {
                                  finished = std::ranges::count(so_far.points, false, &Point::is_pending);
                              })));
    }

    /// Returns in the middle of the third point's kernel.
    std::future<Results> start_spinning() {
        auto running = std::async(std::launch::async, [this] { return sweep("0,3,2,4", 25); });
        eventually([this] { return finished == 2; });
        std::this_thread::sleep_for(std::chrono::seconds(1));
        EXPECT_EQ(workers(), 2);
        return running;
    }

    /// The relay and its launch worker, known by their program.
    [[nodiscard]] int workers() const {
        int count = 0;
        std::error_code error;
        for (const auto& process : fs::directory_iterator("/proc"))
            count += fs::read_symlink(process.path() / "exe", error).native().starts_with((scratch / "server").native())
                         ? 1
                         : 0;
        return count;
    }

    Scratch scratch;
    std::stop_source stop;
    std::atomic<std::ptrdiff_t> finished = 0;
    std::shared_ptr<RemoteHost> host = std::make_shared<RemoteHost>(
        remote_in(scratch, {"sh", "-c", R"(echo Welcome; exec "$@")", "login"}), [](ConnectionStage) {});
};

TEST_F(BehindAPrefix, SamplesWithTheServersOwnCupti) {
    Launcher launcher = host->launcher();
    const Job job = job_of(remote_kernel, "launch = { block = 32, grid = 1 }\nargs = { mode = 0, out.count = 32 }",
                           {.arch = {gpu().capability}});
    const KernelProfile profile = must(profile_job(pool(), launcher, job, gpu(), {}));
    SKIP_WITHOUT_RIGHTS(profile.time);
    EXPECT_GT(profile.time->at({5}).total() + profile.time->at({6}).total(), 0.7);
}

TEST_F(BehindAPrefix, AFaultAndATimeOutMarkOnePointEach) {
    const Results results = sweep("0,1,2,3", 1);
    EXPECT_THAT(statuses_of(results), ElementsAre(Status::ok, Status::fault, Status::timeout, Status::ok));
    EXPECT_NEAR(results.points[3].times.value().median_ms, 1, 0.05);  // so the kernel that spun has gone
    EXPECT_EQ(ids_in(scratch / "connections").size(), 1U);
}

TEST_F(BehindAPrefix, CancelEndsTheKernel) {
    auto running = start_spinning();
    stop.request_stop();
    EXPECT_THAT(statuses_of(running.get()),
                ElementsAre(Status::ok, Status::ok, Status::not_launched, Status::not_launched));
    eventually([this] { return workers() == 1; });
}

TEST_F(BehindAPrefix, ALostConnectionEndsTheKernelAndTheSweepResumes) {
    auto running = start_spinning();
    kill(ids_in(scratch / "connections").front(), SIGKILL);
    const auto cut = std::make_shared<const Results>(running.get());
    EXPECT_THAT(statuses_of(*cut), ElementsAre(Status::ok, Status::ok, Status::not_launched, Status::not_launched));
    eventually([this] { return workers() == 0; });
    EXPECT_THAT(statuses_of(sweep("0", 1, cut)), ElementsAre(Status::ok, Status::ok, Status::timeout, Status::ok));
}

}  // namespace
}  // namespace spillway::test
