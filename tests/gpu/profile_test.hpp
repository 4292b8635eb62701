#pragma once

#include "engine/profile/counting.hpp"
#include "tests/gpu/gpu_test.hpp"

namespace spillway::test {

inline constexpr std::uint64_t threads = std::uint64_t{512} * 256;
inline constexpr const char* usual_launch = "block = [256]\ngrid = [512]\n";

struct Planned {
    Build build;
    Kernel kernel;
    LaunchPlan plan;
};

class ProfileTest : public GpuTest {
protected:
    static Planned plan(Job job, const std::string& suffix = {}) {
        job.options.arch = {gpu().capability, suffix};
        const Build build = must(compile_job(pool(), job));
        const Kernel kernel = *must(find_kernel(build, job.kernel));
        return {build, kernel, must(must(plan_job(pool(), job, build, kernel, Target{gpu()}, {})).plan)};
    }

    static Job job_for(const std::string& file, const std::string& kernel, int n = 1,
                       const std::string& config = usual_launch, const CompileOptions& options = {}) {
        return job_of(must(read_file(test_file("profile/" + file))),
                      fmt("kernel = '{}'\n[launch]\n{}[args]\nn = {}\nin = {{ count = {}, fill = 'uniform' }}\n"
                          "out = {{ count = {}, fill = 'zeros' }}\n",
                          kernel, config, n, 32 * threads, 32 * threads),
                      options);
    }

    static const GpuSession& session() {
        static const GpuSession opened = [] {
            Launcher opener;
            return must(open_gpu_session(pool(), opener, gpu(), {}).get());
        }();
        return opened;
    }

    Result<Counts> count(const Planned& it, ProfileLevel level, const Toolchain& toolchain = pool().toolchain()) {
        must(prepare_launches(launcher, session(), it.build, it.plan));
        SPILLWAY_LET(copy, make_counting_copy(toolchain, it.build, it.kernel, it.plan.call.config, level));
        return count_launch(launcher, copy, it.build, it.kernel, it.plan);
    }

    /// The counts for each line, whose totals must be those of the quicker launch.
    Counts count(const Planned& it) {
        const Counts totals = must(count(it, ProfileLevel::totals));
        const Counts lines = must(count(it, ProfileLevel::lines));
        EXPECT_EQ(totals.arithmetic, lines.arithmetic);
        EXPECT_EQ(totals.matrix_flops, lines.matrix_flops);
        return lines;
    }

    Launcher launcher;
};

}  // namespace spillway::test
