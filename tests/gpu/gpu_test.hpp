#pragma once

#include <cstring>

#include "engine/job/snapshot.hpp"
#include "tests/support/support.hpp"

namespace spillway::test {

inline const Result<std::vector<Gpu>>& gpus() {
    static const auto found = Launcher().gpus();
    return found;
}

/// With SPILLWAY_REQUIRE_GPU=1, a test that cannot run for want of a GPU or a tool fails.
#define SKIP_AS_MISSING(why)                                                      \
    do {                                                                          \
        if (environment_variable("SPILLWAY_REQUIRE_GPU") == "1") FAIL() << (why); \
        GTEST_SKIP() << (why);                                                    \
    } while (false)

#define SKIP_WITHOUT_GPU() \
    if (!gpus()) SKIP_AS_MISSING(gpus().error().message)

/// Only the lack of the right to profile is a skip. Any other error, as of CUPTI, is for the test to fail on.
#define SKIP_WITHOUT_RIGHTS(result)                                                           \
    if (!(result) && (result).error().message.contains(no_profiler_rights().error().message)) \
    SKIP_AS_MISSING((result).error().message)

/// Launches on the first GPU, and skips if there is none.
class GpuTest : public testing::Test {
protected:
    void SetUp() override { SKIP_WITHOUT_GPU(); }

    static const Gpu& gpu() { return gpus()->front(); }

    Results sweep(Job job, const std::string& caps = "none", const std::string& vary = {}) {
        return sweep(std::move(job), must(parse_axes({caps, {vary}}, {})));
    }

    Results sweep(Job job, const SweepAxes& axes) {
        job.options.arch = {gpu().capability};
        return must(run_sweep(pool(), launcher_, {std::move(job), axes, gpu()}));
    }

    Snapshot launch(Job job) {
        job.options.arch = {gpu().capability};
        return must(take_snapshot(pool(), launcher_, job, gpu()));
    }

    template <class T>
    static std::vector<T> inputs(const Snapshot& snapshot, const std::string& name) {
        return numbers<T>(snapshot, name, &BufferContents::before);
    }

    template <class T>
    static std::vector<T> numbers(const Snapshot& snapshot, const std::string& name,
                                  std::string BufferContents::* when = &BufferContents::after) {
        for (const BufferContents& contents : snapshot.buffers) {
            if (contents.buffer.name != name) continue;
            std::vector<T> values((contents.*when).size() / sizeof(T));
            std::memcpy(values.data(), (contents.*when).data(), (contents.*when).size());
            return values;
        }
        throw std::runtime_error("There is no buffer " + name);
    }

private:
    Launcher launcher_;
};

}  // namespace spillway::test
