#include <csignal>
#include <thread>

#include "engine/worker/frame.hpp"
#include "tests/support/support.hpp"

namespace spillway::test {
namespace {

const Source& tiny_source() {
    static const Source source{"/nowhere/a.cu", "__global__ void k() {}"};
    return source;
}

/// The process that the test double says is compiling, once it has said so.
int compiling_process(const fs::path& log) {
    for (int tries = 0; tries < 2000; ++tries) {
        if (const auto id = leading_integer(after(read_file(log).value_or(""), "compile "))) return *id;
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
    throw std::runtime_error("No compile started.");
}

TEST(CompilePool, StoppingKillsTheCompiler) {
    const Scratch scratch;
    CompilePool hanging(pool().toolchain(), fake_worker(scratch / "log"));
    Result<Build> build;
    std::jthread caller([&](const std::stop_token& stop) { build = hanging.compile(tiny_source(), {}, stop); });
    const int id = compiling_process(scratch / "log");
    caller.request_stop();
    caller.join();
    EXPECT_EQ(build.error().kind, ErrorKind::cancelled);
    EXPECT_NE(kill(id, 0), 0);
}

TEST(CompilePool, ARunawayCompileIsStoppedAtItsLimit) {
    CompilePool hanging(pool().toolchain(), fake_worker(), Seconds(0.2));
    EXPECT_THAT(error_of(hanging.compile(tiny_source(), {})), HasSubstr("stopped at its limit of 0.2 s"));
}

TEST(CompilePool, AWorkerThatIsMissingOrDiesIsReported) {
    EXPECT_THAT(error_of(CompilePool({}, {"/nowhere/worker"}).compile(tiny_source(), {})),
                HasSubstr("belongs beside spillway"));
    EXPECT_THAT(error_of(CompilePool({}, {"/bin/sh", "-c", "echo last words >&2; exit 7"}).compile(tiny_source(), {})),
                HasSubstr("(status 7): last words"));
    EXPECT_THAT(
        error_of(
            CompilePool({}, {"/bin/sh", "-c", "echo a greeting, not a frame; exec cat"}).compile(tiny_source(), {})),
        HasSubstr("not in Spillway's protocol"));
}

TEST(Worker, EndsInTheMiddleOfAJobWhenItsReaderGoes) {
    // The header is a pipe that stays open, so the compile would never end. The macro keeps it from being refused.
    const Scratch scratch;
    const CompileJob job{
        pool().toolchain(), {scratch / "a.cu", "#define PIPE \"pipe.h\"\n#include PIPE"}, {.compiler = Compiler::nvcc}};
    scratch.write("request", must(make_frame(encode(Request(job)))));
    const std::string script = R"(mkfifo pipe.h; exec 2> /dev/null
        "$0" < request | {
            exec 3> pipe.h <&-
            echo reading
            trap '' PIPE
            while printf ' ' >&3; do sleep 0.05; done
            echo ended
        })";
    EXPECT_EQ(must(run({{"/bin/sh", "-c", script, local_worker_command().front()}, scratch / ""}, Seconds(60))).output,
              "reading\nended\n");
}

TEST(Frame, AnotherVersionIsRefused) {
    std::string frame = must(make_frame("x"));
    frame[4] = 99;
    EXPECT_THAT(error_of(take_frame(frame)), HasSubstr(fmt("versions {} and 99", protocol_version)));
}

TEST(Protocol, CarriesEveryByteOfAWorkload) {
    const Workload workload{{{"a",
                              "sym",
                              true,
                              8,
                              {{4, Scalar::bf16, 2}},
                              1ULL << 40U,
                              {FillKind::file, 0.1, 2, -1, std::nullopt, 3, std::string("\0\xFF", 2)},
                              false,
                              "\x80"}},
                            ~0ULL};
    const Request back = must(decode_request(encode(Request(Preparation{.workload = workload}))));
    EXPECT_EQ(std::get<Preparation>(back).workload, workload);
}

}  // namespace
}  // namespace spillway::test
