#include "engine/job/staging.hpp"
#include "tests/bench/bench.hpp"
#include "tests/support/stall_kernels.hpp"

namespace spillway::test {

void bench_profile(const Gpu& gpu) {
    const auto ncu = find_ncu(pool().toolchain());
    if (!ncu) return skip("a profile beside Nsight Compute", ncu.error().message);
    for (const std::string name : stall_kernels) {
        const Scratch scratch;
        const Job job = stall_job(name, gpu);
        const auto profile = [&] {
            output_of({"env", "SPILLWAY_CACHE=" + (scratch / "cache").string(), program_folder() / "spillway",
                       "profile", job.source.path, name == "sgemm" ? "--cap=80" : "--variant=" + name});
        };
        const double cold_ms = milliseconds_of(profile);
        const double compiled_ms = milliseconds_of(profile);

        Launcher unused;
        const PreparedLaunch staged = must(stage(pool(), unused, job, gpu, {}));
        unused.quit();
        const NsightJob theirs{*ncu,
                               local_worker_command(),
                               staged.session.preparation_of(staged.plan.workload),
                               {must(make_launch(staged.build, staged.plan.call))}};
        const double their_ms = milliseconds_of([&] { write_full_nsight_report(theirs, scratch / "report"); });
        print(faster_row(fmt("a profile of {}, already compiled", name), compiled_ms, "ncu --set full", their_ms, 3));
        print({"  with its compile and disassembly", fmt("{:.0f} ms", cold_ms), "",
               fmt("{:.1f}x faster", their_ms / cold_ms)});
    }
}

}  // namespace spillway::test
