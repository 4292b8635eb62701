#include "engine/job/staging.hpp"
#include "engine/listing/sass.hpp"
#include "engine/profile/nsight.hpp"
#include "engine/report/profile_report.hpp"
#include "engine/report/profile_tables.hpp"
#include "engine/results/results_file.hpp"
#include "engine/sweep/profiling.hpp"
#include "engine/system/process.hpp"
#include "tests/gpu/profile_test.hpp"
#include "tests/support/stall_kernels.hpp"

namespace spillway::test {
namespace {

class Sampling : public ProfileTest {
protected:
    static Job job_named(const std::string& name) { return stall_job(name, gpu()); }

    ProfileReport report_on(const Job& job) { return must(make_profile_report(pool(), &launcher, job, gpu(), {})); }

    static int line_with(const Job& job, std::string_view text) {
        return 1 + static_cast<int>(std::ranges::count(before(job.source.text, text), '\n'));
    }
};

#define SKIP_IF_NOT_SAMPLED(report)             \
    SKIP_WITHOUT_RIGHTS((report).profile.time); \
    ASSERT_TRUE((report).profile.time) << error_of((report).profile.time)

TEST_F(Sampling, AWaitIsChargedToTheLoadThatCausedIt) {
    const Job job = job_named("chase");
    const ProfileReport report = report_on(job);
    SKIP_IF_NOT_SAMPLED(report);
    const TimeProfile& time = *report.profile.time;
    const Location load{line_with(job, "at = next[at];")};
    EXPECT_EQ(top_lines(time, 1, &TimeShare::caused).at(0).first, load);
    EXPECT_GT(time.at(load).caused, 0.5);
    EXPECT_NEAR(time.whole.total(), 1, 1e-9);
    EXPECT_NEAR(time.whole.charged(), 1, 1e-9);
    EXPECT_EQ(report.findings.at(0).location, load);
}

TEST_F(Sampling, ACalleesTimeIsOnItsOwnLinesOrIsCalledUnknown) {
    for (const bool is_relocatable : {false, true}) {
        Job job = job_named("calls");
        job.options.relocatable = is_relocatable;
        const ProfileReport report = report_on(job);
        SKIP_IF_NOT_SAMPLED(report);
        const TimeProfile& time = *report.profile.time;
        const double unknown = time.without_line();
        std::puts(fmt("relocatable {}: {:.3f} unknown", is_relocatable, unknown).c_str());
        EXPECT_GT(time.at({line_with(job, "step < 512")}).total() + (is_relocatable ? unknown : 0), 0.25);
    }
}

TEST_F(Sampling, ASweepPricesEachPointsSpillsAndSaysWhyTheFastestWins) {
    SKIP_IF_NOT_SAMPLED(report_on(job_named("calls")));
    Results results = sweep(job_of_file(sgemm_path()), "24,80,96,none");
    must(add_time_profiles(pool(), launcher, results, gpu(), {}));
    const Results stored = must(parse_results(to_json(results)));
    const auto spills = [&](std::size_t point) { return stored.points.at(point).profile->whole.spills; };
    std::puts(fmt("spills take {:.3f}, {:.3f}, {:.3f} and {:.3f}", spills(0), spills(1), spills(2), spills(3)).c_str());
    EXPECT_GT(spills(0), 0.6);
    EXPECT_GT(spills(1), 0.3);
    EXPECT_THAT(spills(2), AllOf(testing::Gt(0.001), testing::Lt(0.15)));
    for (const Point& point : stored.points) EXPECT_LT(point.profile->without_line(), 0.001);
    EXPECT_EQ(spills(3), 0);
    EXPECT_THAT(why_faster({"cap 80", *stored.points[1].profile}, {"no cap", *stored.points[3].profile}),
                AllOf(HasSubstr("global or local memory"), HasSubstr("line 24"), HasSubstr("spills cost")));
}

TEST_F(Sampling, AMachineThatCannotSampleStillTimesTheLaunch) {
    const PreparedLaunch staged = must(stage(pool(), launcher, job_named("barriers"), gpu(), {}));
    const Sampled sampled =
        must(launcher.sample({must(make_launch(staged.build, staged.plan.call)), {}, none, "/nowhere/libcupti.so"}));
    EXPECT_THAT(sampled.why_not_sampled, HasSubstr("cuda-cupti"));
    EXPECT_GT(sampled.time_ms, 0);
}

TEST_F(Sampling, OneShortWarpGivesEnoughSamples) {
    Job job = job_named("division");
    job.experiment = must(parse_experiment(
        "kernel = 'double_division'\nlaunch = { block = 32, grid = 1 }\nargs = { in.count = 32, out.count = 32 }",
        "a.toml"));
    const ProfileReport report = report_on(job);
    SKIP_IF_NOT_SAMPLED(report);
    EXPECT_GT(report.profile.time->samples, 5000U);
}

/// What Nsight Compute's source page has for each instruction, in order, by its headings.
using SourcePage = std::vector<std::map<std::string, double>>;

SourcePage parse_source_page(std::string_view csv) {
    SourcePage page;
    std::vector<std::string_view> heads;
    for (const auto row : split(csv, '\n')) {
        std::vector<std::string_view> fields;
        const auto parts = split(row, '"');
        for (std::size_t i = 1; i < parts.size(); i += 2) fields.push_back(parts[i]);
        if (!fields.empty() && fields[0] == "Address") heads = fields;
        if (fields.size() != heads.size() || fields.empty() || !fields[0].starts_with("0x")) continue;
        auto& figures = page.emplace_back();
        for (std::size_t i = 2; i < fields.size(); ++i)
            figures[std::string(heads[i])] =
                static_cast<double>(to_integer<long>(replace_all(fields[i], ",", "")).value_or(0));
    }
    return page;
}

class SamplingBesideNsight : public Sampling, public testing::WithParamInterface<const char*> {};

// It prints both sides' figures, ours first, for the table in docs/profiling.md.
TEST_P(SamplingBesideNsight, TheTopLinesAndReasonAgree) {
    const auto ncu = find_ncu(pool().toolchain());
    if (!ncu) SKIP_AS_MISSING(ncu.error().message);
    const Scratch scratch;
    const Job job = job_named(GetParam());
    const ProfileReport report = report_on(job);
    SKIP_IF_NOT_SAMPLED(report);
    const Planned it = plan(job);

    // At its own interval for a short kernel, 2,048 cycles, Nsight Compute falls in step with the warp scheduler.
    write_full_nsight_report({*ncu,
                              local_worker_command(),
                              session().preparation_of(it.plan.workload),
                              {must(make_launch(it.build, it.plan.call))}},
                             scratch / "report",
                             {"--warp-sampling-interval", report.profile.time->time_ms < 1 ? "2" : "auto"});
    const SourcePage page =
        parse_source_page(must(run({{"env", "LC_ALL=C", *ncu, "--import", scratch / "report.ncu-rep", "--page",
                                     "source", "--csv", "--print-source", "sass"}},
                                   Seconds(60)))
                              .output);

    std::map<Location, double> their_lines;
    std::map<std::string, double> their_stalls;
    double all = 0;
    double executed = 0;
    std::map<Location, double> miscounts;
    auto theirs = page.begin();
    for (const auto& [line, executions] :
         std::views::zip(*report.seen.sass, report.profile.issue_cycles.value().executions)) {
        if (!line.address) continue;
        ASSERT_NE(theirs, page.end());
        all += theirs->at("# Samples");
        their_lines[line.location()] += theirs->at("# Samples");
        for (const auto& [head, samples] : *theirs)
            if (head.starts_with("stall_") && !head.contains("Not Issued")) their_stalls[head] += samples;
        executed += theirs->at("Instructions Executed");
        miscounts[line.location()] += theirs->at("Instructions Executed") - executions;
        ++theirs;
    }

    double miscounted = 0;
    for (const double difference : std::views::values(miscounts)) miscounted += std::abs(difference);
    const TimeProfile& time = *report.profile.time;
    std::vector<std::pair<Location, double>> their_top(their_lines.begin(), their_lines.end());
    std::ranges::sort(their_top, std::greater(), [](const auto& entry) { return entry.second; });
    std::string text = GetParam();
    const auto our_top = top_lines(time, 3, &TimeShare::total);
    for (std::size_t i = 0; i < 3; ++i) {
        const auto& [line, share] = our_top.at(i);
        text += fmt("; line {} / {}: {:.1f} / {:.1f}", line.line(), their_top.at(i).first.line(), 100 * share,
                    100 * their_top[i].second / all);
        EXPECT_NEAR(share, their_lines[line] / all, 0.05);
        EXPECT_NEAR(their_lines[line] / all, their_top[i].second / all, 0.005) << "The order may differ only in a tie.";
    }
    const auto [stall, share] = time.whole.ranked().front();
    const auto [their_stall, their_samples] =
        *std::ranges::max_element(their_stalls, {}, [](const auto& entry) { return entry.second; });
    EXPECT_THAT(stall_names[stall], testing::StartsWith(replace_all(their_stall.substr(6), "_sb", "_scoreboard")));
    EXPECT_NEAR(share, their_samples / all, 0.05);
    EXPECT_LT(miscounted / executed, 0.1);
    std::puts(fmt("{}; {} / {}: {:.1f} / {:.1f}; executions off by {:.1f}%", text, stall_names[stall], their_stall,
                  100 * share, 100 * their_samples / all, 100 * miscounted / executed)
                  .c_str());
}

INSTANTIATE_TEST_SUITE_P(Each, SamplingBesideNsight, testing::ValuesIn(stall_kernels));

}  // namespace
}  // namespace spillway::test
