// These print both sides' figures, ours first, for the table in docs/profiling.md.

#include "engine/profile/nsight.hpp"
#include "tests/gpu/profile_test.hpp"

namespace spillway::test {
namespace {

class BesideNsight : public ProfileTest {
protected:
    /// They must share their inputs.
    static NsightJob nsight_job(const fs::path& ncu, const std::vector<Planned>& planned) {
        const Planned& first = planned.front();
        NsightJob job{ncu, local_worker_command(), session().preparation_of(first.plan.workload)};
        if (first.plan.setup) job.preparation.setup = must(make_launch(first.build, *first.plan.setup));
        for (const Planned& it : planned) job.launches.push_back(must(make_launch(it.build, it.plan.call)));
        return job;
    }

    static Result<std::vector<Metrics>> ask_nsight(const std::vector<Planned>& planned,
                                                   const std::vector<std::string>& names) {
        SPILLWAY_LET(ncu, find_ncu(pool().toolchain()));
        return read_metrics(nsight_job(ncu, planned), names);
    }
};

#define SKIP_IF_MISSING(result) \
    if (!(result) && (result).error().kind == ErrorKind::missing) SKIP_AS_MISSING((result).error().message)

TEST_F(BesideNsight, ArithmeticAgrees) {
    std::vector<Job> jobs{job_for("work.cu", "divergent", 13), job_for("work.cu", "division")};
    for (const auto& entry : fs::recursive_directory_iterator(sgemm_path().parent_path().parent_path()))
        if (entry.path().extension() == ".cu" && entry.path().stem() != "nested-pointers")  // which needs a capture
            jobs.push_back(job_of_file(entry.path()));
    std::vector<std::string> names;
    for (const char* kind : {"fadd", "fmul", "ffma", "dadd", "dmul", "dfma"})
        names.push_back(fmt("smsp__sass_thread_inst_executed_op_{}_pred_on.sum", kind));

    for (const Job& job : jobs) {
        const Planned it = plan(job);
        const auto table = ask_nsight({it}, names);
        SKIP_IF_MISSING(table);
        const Metrics theirs = must(table).front();
        const Counts counts = must(count(it, ProfileLevel::totals));
        for (const std::size_t first : {0, 3}) {
            const FloatWork ours = counts.in(first == 0 ? Precision::fp32 : Precision::fp64);
            const auto their = [&](std::size_t i) { return static_cast<std::uint64_t>(theirs.at(names[first + i])); };
            const FloatWork other{ours.precision, their(0), their(1), their(2)};
            std::puts(fmt("{} {}: add {} / {}, multiply {} / {}, FMA {} / {}, other {}", it.kernel.name,
                          precision_names[ours.precision], ours.adds, other.adds, ours.multiplies, other.multiplies,
                          ours.fmas, other.fmas, ours.others)
                          .c_str());
            // ptxas may fuse a multiply with an add, and it divides by a short series of FMAs.
            const std::uint64_t for_division = other.adds + other.fmas - (ours.adds + ours.fmas);
            EXPECT_LE(for_division, 10 * ours.others) << it.kernel.name;
            EXPECT_EQ(other.multiplies + other.fmas, ours.multiplies + ours.fmas + for_division) << it.kernel.name;
        }
    }
}

TEST_F(BesideNsight, BanksAndSectorsAgree) {
    const std::vector<std::pair<std::string, int>> cases{{"strided", 1},
                                                         {"strided", 2},
                                                         {"strided", 8},
                                                         {"strided", 32},
                                                         {"strided", 0},
                                                         {"transpose_plain", 101},
                                                         {"transpose_padded", 101},
                                                         {"merged", 1},
                                                         {"pairs", 1},
                                                         {"pairs", 2},
                                                         {"pairs", 0},
                                                         {"pairs", -1},
                                                         {"pairs", -2},
                                                         {"quads", 1},
                                                         {"quads", 2},
                                                         {"quads", 0},
                                                         {"quads", -1},
                                                         {"quads", -2}};
    std::vector<Planned> planned;
    planned.reserve(cases.size());
    for (const auto& [kernel, n] : cases) planned.push_back(plan(job_for("patterns.cu", kernel, n)));
    const std::vector<std::string> names{
        "l1tex__data_pipe_lsu_wavefronts_mem_shared_op_ld.sum", "l1tex__data_pipe_lsu_wavefronts_mem_shared_op_st.sum",
        "memory_l1_wavefronts_shared_ideal", "l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum",
        "l1tex__t_sectors_pipe_lsu_mem_global_op_st.sum"};
    const auto compare = [&](const std::string& name, const Planned& it, const Metrics& theirs) {
        Traffic shared;
        Traffic global;
        for (const AccessCounts& access : must(count(it, ProfileLevel::lines)).accesses)
            (access.is_shared ? shared : global) += access.traffic;
        const double degree = (theirs.at(names[0]) + theirs.at(names[1])) / theirs.at(names[2]);
        const double sectors = theirs.at(names[3]) + theirs.at(names[4]);
        std::puts(
            fmt("{}: degree {:.4f} / {:.4f}, sectors {} / {}", name, *shared.ratio(), degree, global.cost, sectors)
                .c_str());
        EXPECT_NEAR(*shared.ratio() / degree, 1, 0.02) << name;
        EXPECT_NEAR(static_cast<double>(global.cost) / sectors, 1, 0.02) << name;
    };
    const auto table = ask_nsight(planned, names);
    SKIP_IF_MISSING(table);
    for (std::size_t i = 0; i < cases.size(); ++i)
        compare(fmt("{} {}", cases[i].first, cases[i].second), planned[i], must(table).at(i));
    const Planned sgemm = plan(job_of_file(sgemm_path()));
    compare("sgemm", sgemm, must(ask_nsight({sgemm}, names)).front());
}

TEST_F(BesideNsight, EachLaunchGetsItsOccupancyAndTraffic) {
    const auto ncu = find_ncu(pool().toolchain());
    SKIP_IF_MISSING(ncu);
    const Planned sgemm = plan(job_of_file(sgemm_path()));
    Job capped = job_of_file(sgemm_path());
    capped.options.cap = 64;
    const std::vector planned{sgemm, plan(capped)};
    const auto table = read_hardware_counts(nsight_job(*ncu, planned));
    SKIP_IF_MISSING(table);
    for (std::size_t i = 0; i < planned.size(); ++i) {
        const HardwareCounts counts = must(table).at(i);
        const Planned& it = planned[i];
        const double most = occupancy_of(it.build.options.arch, it.kernel.resources, it.plan.call.config)->fraction;
        std::printf("occupancy %.3f of %.3f; %.0f B read\n", counts.achieved_occupancy.value(), most,
                    counts.dram_read_bytes.value());
        EXPECT_NEAR(*counts.achieved_occupancy / most, 0.9, 0.11);
        EXPECT_GE(*counts.dram_read_bytes, static_cast<double>(2 * it.plan.workload.buffers.front().bytes()));
    }
}

}  // namespace
}  // namespace spillway::test
