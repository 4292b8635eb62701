// What is left after kill -9, of a worker or of the program itself.

#include <csignal>
#include <random>
#include <thread>

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include "engine/results/results_file.hpp"
#include "tests/support/support.hpp"

namespace spillway::test {
namespace {

using namespace std::chrono_literals;

struct Relative {
    int id = 0;
    int parent = 0;
    std::string name;
};

/// None if it has ended.
std::optional<Relative> look_up(int id) {
    std::array<char, 256> buffer{};
    std::FILE* file = std::fopen(fmt("/proc/{}/stat", id).c_str(), "re");
    if (file == nullptr) return std::nullopt;
    const std::string_view line(buffer.data(), std::fread(buffer.data(), 1, buffer.size(), file));
    std::fclose(file);
    const auto fields = split(after(line, ") "), ' ');
    if (fields.size() < 2 || fields[0] == "Z") return std::nullopt;
    return Relative{id, to_integer(fields[1]).value_or(0), std::string(before(after(line, "("), ")"))};
}

std::vector<Relative> descendants_of(int ancestor) {
    std::vector<Relative> all;
    for (const auto& entry : fs::directory_iterator("/proc"))
        if (const auto process = to_integer(entry.path().filename().native()).and_then(look_up))
            all.push_back(*process);
    std::vector<Relative> found{{ancestor}};
    for (std::size_t i = 0; i < found.size(); ++i)
        for (const Relative& process : all)
            if (process.parent == found[i].id) found.push_back(process);
    return {found.begin() + 1, found.end()};
}

/// Holds on to one of our descendants, so that a signal cannot reach a stranger who has been given its number.
class Handle {
public:
    explicit Handle(const Relative& process) : descriptor_(static_cast<int>(syscall(pidfd_open, process.id, 0))) {
        if (look_up(process.id).value_or(Relative{}).parent != process.parent) close(std::exchange(descriptor_, -1));
    }
    Handle(const Handle&) = delete;
    Handle& operator=(const Handle&) = delete;
    ~Handle() { close(descriptor_); }

    bool kill() const {
        return syscall(pidfd_send_signal, descriptor_, SIGKILL, nullptr, 0) == 0;
    }  // NOLINT(modernize-use-nodiscard)
    [[nodiscard]] bool ends() const {
        pollfd watched{.fd = descriptor_, .events = POLLIN};
        return descriptor_ < 0 || poll(&watched, 1, 20'000) == 1;
    }

private:
    // System calls that our oldest C library has no names for.
    static constexpr long pidfd_send_signal = 424;
    static constexpr long pidfd_open = 434;
    int descriptor_;
};

/// Our descendants, once one of them has this name.
std::vector<Relative> family_with(std::string_view name) {
    for (int tries = 0; tries < 6000; ++tries, std::this_thread::sleep_for(10ms))
        if (auto family = descendants_of(getpid()); std::ranges::contains(family, name, &Relative::name)) return family;
    throw std::runtime_error(fmt("No {} started.", name));
}

/// Kills the `victim` that is an ancestor of the process called `name`, and expects all below it to end.
void expect_none_outlives(std::string_view victim, std::string_view name) {
    const auto family = family_with(name);
    auto ancestor = std::ranges::find(family, name, &Relative::name);
    while (ancestor->name != victim) ancestor = std::ranges::find(family, ancestor->parent, &Relative::id);
    std::map<std::string, Handle> orphans;
    for (const Relative& process : descendants_of(ancestor->id))
        orphans.try_emplace(fmt("{} {}", process.name, process.id), process);
    ASSERT_TRUE(Handle(*ancestor).kill());
    for (const auto& [label, orphan] : orphans) {
        EXPECT_TRUE(orphan.ends()) << label;
        orphan.kill();
    }
}

std::vector<std::string> names_in(const fs::path& folder) {
    std::vector<std::string> names;
    for (const auto& entry : fs::directory_iterator(folder)) names.push_back(entry.path().filename());
    std::ranges::sort(names);
    return names;
}

class Killed : public testing::Test {
protected:
    void SetUp() override {
        fs::create_directory(temporary);
        ASSERT_EQ(mkfifo((scratch / "pipe.h").c_str(), S_IRWXU), 0);
    }
    void TearDown() override { close(pipe_); }

    /// A run whose preprocessor is waiting for a header that never ends.
    Process start_endless_compile() {
        Process program = must(Process::start(spillway({"inspect", endless, "--compiler", "nvcc"})));
        for (int tries = 0; tries < 6000 && pipe_ < 0; ++tries, std::this_thread::sleep_for(10ms))
            pipe_ = open((scratch / "pipe.h").c_str(), O_WRONLY | O_NONBLOCK | O_CLOEXEC);
        return program;
    }
    [[nodiscard]] Command spillway(const std::vector<std::string>& arguments) const {
        Command command{{"env", "TMPDIR=" + temporary.string(), program_folder() / "spillway"}};
        command.arguments.insert(command.arguments.end(), arguments.begin(), arguments.end());
        return command;
    }

    Scratch scratch;
    fs::path temporary = scratch / "temporary";
    fs::path plain = scratch.write("plain.cu", "__global__ void k() {}");
    fs::path endless =
        scratch.write("endless.cu", "#define PIPE \"pipe.h\"\n#include PIPE\n");  // by name it would be refused

private:
    int pipe_ = -1;
};

TEST_F(Killed, TheProgramTakesItsCompilersWithItAndALaterRunClearsUp) {
    const Process program = start_endless_compile();
    fs::create_directory(temporary / "spillway-master");  // somebody's download
    const auto in_use = names_in(temporary);
    ASSERT_GT(in_use.size(), 1U);
    EXPECT_EQ(must(run(spillway({"inspect", plain}), Seconds(60))).status, 0);
    EXPECT_EQ(names_in(temporary), in_use);

    expect_none_outlives("spillway", "cc1plus");
    EXPECT_EQ(names_in(temporary), in_use);
    must(run(spillway({"doctor"}), Seconds(60)));
    EXPECT_THAT(names_in(temporary), ElementsAre("spillway-master"));
}

TEST_F(Killed, TheProgramTakesItsDisassemblerWithIt) {
    const Toolchain& real = pool().toolchain();
    fs::create_directories(scratch / "toolkit/lib");
    fs::create_symlink(real.nvrtc, scratch / "toolkit/lib" / real.nvrtc.filename());
    for (const auto& entry : fs::directory_iterator(real.nvrtc.parent_path()))
        if (entry.path().filename().native().starts_with("libnvrtc-builtins.so"))
            fs::create_symlink(entry, scratch / "toolkit/lib" / entry.path().filename());
    fs::permissions(scratch.write("toolkit/bin/nvdisasm", "#!/bin/sh\nexec sleep 100\n"), fs::perms::owner_all);
    const Process program =
        must(Process::start(spillway({"inspect", plain, "--sass", "--toolkit", scratch / "toolkit"})));
    expect_none_outlives("spillway", "sleep");
}

TEST_F(Killed, AWorkerTakesItsCompilersWithIt) {
    const Process program = start_endless_compile();
    expect_none_outlives("spillway-worker", "cc1plus");
}

/// Kills this process's workers, but for those that `spared` has, and counts them by name.
void kill_at_random(unsigned seed, const std::vector<Relative>& spared, std::map<std::string, int>& kills,
                    const std::stop_token& stop) {
    std::mt19937 random(seed);
    for (unsigned left = 1 + (random() % 4); left > 0 && !stop.stop_requested();) {
        std::this_thread::sleep_for(std::chrono::milliseconds(random() % 150));
        auto workers = descendants_of(getpid());
        std::erase_if(workers, [&](const Relative& process) {
            return process.parent != getpid() || !process.name.ends_with("-worker") ||
                   std::ranges::contains(spared, process.id, &Relative::id);
        });
        if (workers.empty()) continue;
        const Relative& victim = workers[random() % workers.size()];
        if (!Handle(victim).kill()) continue;
        ++kills[victim.name];
        --left;
    }
}

/// SPILLWAY_KILLED_SWEEPS sets how many.
TEST(KilledWorkers, LeaveEveryPointAccountedFor) {
    const int sweeps = to_integer(environment_variable("SPILLWAY_KILLED_SWEEPS").value_or("4")).value();
    const Toolchain toolchain = pool().toolchain();
    const auto spared = descendants_of(getpid());
    const SweepAxes axes = must(parse_axes({"24,32,none", {"MODE=1000,1001,1002"}}, {}));
    const Gpu gpu = must(Launcher(fake_worker()).gpus()).front();
    CompilePool compilers(toolchain);
    std::map<std::string, int> kills;
    std::map<std::string, int> statuses;
    for (int seed = 0; seed < sweeps; ++seed) {
        SCOPED_TRACE(fmt("seed {}", seed));
        // A source of its own keeps each sweep out of the cache.
        const SweepRequest request{job_of(fmt("// {}\n{}", seed, mode_kernel), mode_experiment), axes, gpu};
        Launcher launcher(fake_worker());
        std::jthread killer([&](const std::stop_token& stop) { kill_at_random(seed, spared, kills, stop); });
        std::size_t published = 0;
        const Results results =
            must(run_sweep(compilers, launcher, request, {},
                           watching([&](const Results& so_far) { published = so_far.points.size(); })));
        killer = {};

        std::set<std::string> labels;
        for (const Point& point : results.points) {
            labels.insert(label_of(point.configuration));
            ++statuses[status_names[point.status]];
            EXPECT_FALSE(point.is_pending);
            EXPECT_TRUE(point.resources) << point.cause;
            if (point.status == Status::ok)
                EXPECT_NEAR(point.times.value().median_ms, 1, 0.01);
            else
                EXPECT_THAT(point.cause + results.why_not_launched, HasSubstr("signal 9"));
        }
        EXPECT_EQ(std::tuple(results.points.size(), labels.size(), published), std::tuple(9U, 9U, 9U));
        EXPECT_FALSE(results.cancelled);
        EXPECT_EQ(statuses_of(must(parse_results(to_json(results)))), statuses_of(results));
    }
    EXPECT_THAT(kills, Not(IsEmpty()));
    std::printf("killed %s; points %s\n", testing::PrintToString(kills).c_str(),
                testing::PrintToString(statuses).c_str());
}

}  // namespace
}  // namespace spillway::test
