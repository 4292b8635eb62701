#include "engine/system/cache.hpp"

#include <cstdlib>
#include <thread>

#include <rapidcheck.h>

#include "engine/listing/sass.hpp"
#include "tests/support/support.hpp"

namespace spillway::test {
namespace {

std::vector<fs::path> files_in(const fs::path& folder) {
    std::vector<fs::path> files;
    for (const auto& entry : fs::recursive_directory_iterator(folder))
        if (entry.is_regular_file()) files.push_back(entry);
    return files;
}

TEST(Cache, ADamagedFileIsAMissAndNeverAnotherValue) {
    const Scratch scratch;
    Cache(scratch / "c").keep("key", "the value");
    const fs::path file = files_in(scratch / "c").at(0);
    const std::string whole = must(read_file(file));
    EXPECT_EQ(Cache(scratch / "c").find("key"), "the value");
    EXPECT_TRUE(rc::check([&](const std::string& noise) {
        std::string damaged = whole;
        damaged.replace(*rc::gen::inRange<std::size_t>(0, whole.size()), *rc::gen::inRange<std::size_t>(0, 80), noise);
        must(write_file(file, damaged, Sync::no));
        RC_ASSERT(Cache(scratch / "c").find("key").value_or("a miss") == (damaged == whole ? "the value" : "a miss"));
    }));
    Cache(scratch / "c").keep("key", "again");
    EXPECT_EQ(Cache(scratch / "c").find("key"), "again");
}

TEST(Cache, StaysWithinItsLimitsAndKeepsWhatIsUsed) {
    const Scratch scratch;
    const fs::path foreign = scratch.write("c/0/notes.txt", "not Spillway's");
    Cache on_disk(scratch / "c", {.memory_bytes = 0, .disk_bytes = 64'000});
    Cache in_memory({}, {.memory_bytes = 10'000});
    for (int i = 0; i < 300; ++i) {
        for (Cache* cache : {&on_disk, &in_memory}) cache->keep(std::to_string(i), std::string(1000, 'x'));
        ASSERT_TRUE(in_memory.find("0"));
    }
    EXPECT_FALSE(in_memory.find("280"));
    EXPECT_TRUE(in_memory.find("299"));
    EXPECT_FALSE(on_disk.find("0"));
    std::uintmax_t bytes = 0;
    for (const fs::path& file : files_in(scratch / "c")) bytes += fs::file_size(file);
    EXPECT_THAT(bytes, AllOf(testing::Gt(32'000U), testing::Le(64'000U)));
    EXPECT_TRUE(is_file(foreign));
}

TEST(Cache, TwoCopiesShareAFolder) {
    const Scratch scratch;
    const auto work = [&](char letter) {
        Cache cache(scratch / "c", {.memory_bytes = 0});
        for (int i = 0; i < 100; ++i) {
            cache.keep("key", std::string(50'000, letter));
            const std::string found = cache.find("key").value_or("");
            ASSERT_TRUE(found == std::string(50'000, 'a') || found == std::string(50'000, 'b'));
        }
    };
    const std::jthread other(work, 'a');
    work('b');
}

TEST(Cache, WorksInMemoryWhereItCannotWrite) {
    const Scratch scratch;
    Cache cache(scratch.write("a file", "") / "c");
    cache.keep("key", "value");
    EXPECT_EQ(cache.find("key"), "value");
}

TEST(Cache, TheEnvironmentChoosesItsFolder) {
    const std::string own = environment_variable("SPILLWAY_CACHE").value();
    setenv("XDG_CACHE_HOME", (own + "/xdg").c_str(), 1);
    EXPECT_EQ(cache_folder(), own);
    setenv("SPILLWAY_CACHE", "off", 1);
    EXPECT_EQ(cache_folder(), "");
    unsetenv("SPILLWAY_CACHE");
    EXPECT_EQ(cache_folder(), own + "/xdg/spillway");
    setenv("SPILLWAY_CACHE", own.c_str(), 1);
}

class BuildCache : public testing::Test {
protected:
    /// The kernel's shared memory tells which N the compiler saw.
    std::string compile(const std::string& head, CompileOptions options = {.compiler = Compiler::nvrtc}) {
        options.include_folders = {scratch / "first", scratch / "second"};
        const std::size_t before = compilers.compiles_run();
        const Build build = must(compilers.compile(source(head), options));
        return fmt("{} {}", build.succeeded ? std::to_string(build.kernels.at(0).resources.shared_bytes) : "error",
                   compilers.compiles_run() == before ? "cached" : "compiled");
    }

    [[nodiscard]] Source source(const std::string& head) const {
        return {scratch / "a.cu", head + "\n__global__ void k(int* p) { __shared__ volatile char s[N]; s[*p] = 1; }"};
    }

    Scratch scratch;
    Cache cache{scratch / "cache"};
    CompilePool compilers{pool().toolchain(), local_worker_command(), Seconds(120), cache};
};

TEST_F(BuildCache, IsKeyedOnTheSourceAndTheOptionsAndSurvivesARestart) {
    EXPECT_EQ(compile("#define N 16"), "16 compiled");
    EXPECT_EQ(compile("#define N 32"), "32 compiled");
    EXPECT_EQ(compile("#define N 16", {.compiler = Compiler::nvrtc, .cap = 40}), "16 compiled");
    EXPECT_EQ(compile("#define N 16"), "16 cached");

    const CompileOptions options{.compiler = Compiler::nvrtc,
                                 .include_folders = {scratch / "first", scratch / "second"}};
    const Build build = must(compilers.compile(source("#define N 16"), options));
    must(compilers.describe(source("#define N 16"), build));
    Cache reopened(scratch / "cache");
    CompilePool restarted(pool().toolchain(), local_worker_command(), Seconds(120), reopened);
    EXPECT_EQ(must(restarted.compile(source("#define N 16"), options)).cubin, build.cubin);
    must(restarted.describe(source("#define N 16"), build));
    EXPECT_EQ(restarted.compiles_run(), 0U);
}

TEST_F(BuildCache, SeesAHeaderChangeAppearOrHideAnother) {
    const std::string head = "#define NAME \"sub/n.h\"\n#include NAME";
    EXPECT_EQ(compile(head), "error compiled");
    EXPECT_EQ(compile(head), "error cached");
    for (const Compiler compiler : {Compiler::nvrtc, Compiler::nvcc}) {
        fs::remove_all(scratch / "first");
        scratch.write("second/sub/n.h", "#define N 16");
        std::this_thread::sleep_for(std::chrono::milliseconds(20));
        EXPECT_EQ(compile(head, {compiler}), "16 compiled");
        EXPECT_EQ(compile(head, {compiler}), "16 cached");
        scratch.write("second/sub/n.h", "#define N 32");
        EXPECT_EQ(compile(head, {compiler}), "32 compiled");
        scratch.write("first/sub/n.h", "#define N 48");
        EXPECT_EQ(compile(head, {compiler}), "48 compiled");
    }
}

TEST_F(BuildCache, SeesWhatOnlyHasIncludeOrTheToolkitsHeadersLookFor) {
    const std::string asking = "#if __has_include(\"n.h\")\n#define N 32\n#else\n#define N 16\n#endif";
    EXPECT_EQ(compile(asking), "16 compiled");
    scratch.write("n.h", "");
    EXPECT_EQ(compile(asking), "32 compiled");

    const std::string toolkits = "#include <cuda/std/cstddef>\n#ifndef N\n#define N 16\n#endif";
    EXPECT_EQ(compile(toolkits), "16 compiled");
    EXPECT_EQ(compile(toolkits), "16 cached");
    scratch.write("first/cuda/std/detail/__config", "#error hidden");
    EXPECT_EQ(compile(toolkits), "error compiled");
}

TEST_F(BuildCache, IdenticalCompilesInFlightRunOnce) {
    {
        std::vector<std::jthread> callers(4);
        for (std::jthread& caller : callers)
            caller = std::jthread([&] { EXPECT_TRUE(must(compilers.compile(source("#define N 8"), {})).succeeded); });
    }
    EXPECT_EQ(compilers.compiles_run(), 1U);
}

TEST_F(BuildCache, ADisassemblyIsMadeOnceForEachDisassembler) {
    Toolchain counting = pool().toolchain();
    const auto script = [&](const char* word) {
        counting.nvdisasm = scratch.write(
            "nvdisasm", fmt("#!/bin/sh\necho {} >> '{}'\necho '\n\t.section\t.text._Z1kv,\n/*0000*/ NOP ;'\n", word,
                            (scratch / "runs").string()));
        fs::permissions(counting.nvdisasm, fs::perms::owner_all);
    };
    const Build build = build_of("__global__ void k() {}");
    for (const char* version : {"old", "newer"}) {
        script(version);
        for (int i = 0; i < 2; ++i) EXPECT_EQ(must(list_sass(counting, build, build.kernels.at(0))).at(0).text, "NOP");
    }
    EXPECT_EQ(scratch.read("runs"), "old\nnewer\n");
}

TEST(LineMarkers, NameEachFileThatWasEntered) {
    EXPECT_THAT(files_in_line_markers("# 1 \"a.cu\"\n# 1 \"/x y/b.h\" 1 3\nint b;\n# 2 \"a.cu\" 2\n#pragma \"c\" 1"),
                ElementsAre("/x y/b.h"));
    EXPECT_TRUE(rc::check([](const std::string& text) {
        for (const std::string& file : files_in_line_markers("# 1 \"" + text + "\" 1")) RC_ASSERT(text.contains(file));
    }));
}

}  // namespace
}  // namespace spillway::test
