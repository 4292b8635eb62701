#include "engine/report/markdown.hpp"
#include "engine/report/profile_report.hpp"
#include "engine/report/profile_tables.hpp"
#include "engine/report/sweep_text.hpp"
#include "engine/results/results_file.hpp"
#include "engine/sweep/profiling.hpp"
#include "tests/support/support.hpp"

namespace spillway::test {
namespace {

ListingLine instruction(const char* text, unsigned address, int line, Control control,
                        LocalCause cause = LocalCause::none) {
    return {.text = text,
            .cause = cause,
            .address = address,
            .origin = std::make_shared<const std::vector<Location>>(1, Location{line}),
            .control = control};
}

/// Line 3 waits for the load of line 1 and for the refill of line 2; line 5 is in a function that the kernel calls.
Listing waiting_code() {
    return {{"k:", LineKind::label},
            instruction("LDG.E R2, [R4]", 0, 1, {.write_scoreboard = 0}),
            instruction("LDL R3, [R1]", 16, 2, {.write_scoreboard = 1}, LocalCause::spill),
            instruction("FADD R5, R2, R2", 32, 3, {.waits = 0b01}),
            instruction("FADD R5, R5, R3", 48, 3, {.waits = 0b10}),
            {"f:", LineKind::label},
            instruction("RET", 64, 5, {})};
}

TimeProfile profile_with(double time_ms, std::uint64_t refill_waits) {
    return must(time_profile_of({time_ms,
                                 {{"k", 32, Stall::long_scoreboard, 500},
                                  {"k", 48, Stall::long_scoreboard, refill_waits},
                                  {"f", 0, Stall::selected, 400},
                                  {"vprintf", 0, Stall::wait, 100}}},
                                waiting_code()));
}

TEST(TimeByLine, AWaitStaysWhereItIsAndIsChargedToItsCauseToo) {
    const TimeProfile profile = profile_with(2, 1000);
    EXPECT_DOUBLE_EQ(profile.at({3}).total(), 0.75);
    EXPECT_DOUBLE_EQ(profile.at({3}).charged(), 0);
    EXPECT_DOUBLE_EQ(profile.at({1}).caused, 0.25);
    EXPECT_DOUBLE_EQ(profile.at({2}).spills, 0.5);
    EXPECT_DOUBLE_EQ(profile.at({5}).total(), 0.2);
    EXPECT_DOUBLE_EQ(profile.whole.charged(), 1);
    EXPECT_EQ(describe_spill_time(profile), "Spills take 50% of the time: 50% at line 2.");
    EXPECT_EQ(describe_spill_time(profile_with(1, 4)), "The spills are harmless: they take 0.4% of the time.");
}

TEST(TimeByLine, TooFewSamplesGiveNoShares) {
    EXPECT_THAT(error_of(time_profile_of({1, {{"k", 0, Stall::wait, 20}}}, waiting_code())),
                HasSubstr("too short to sample"));
}

TEST(TimeByLine, TheDifferenceOfTwoBuildsAddsUp) {
    const TimeProfile slow = profile_with(2, 1000);
    const TimeProfile fast = profile_with(1, 0);
    const TimeDifference difference = time_difference(slow, fast);
    double sum = 0;
    for (const auto& [stall, time] : difference.stalls) sum += time.change_ms();
    EXPECT_DOUBLE_EQ(sum, -1);
    EXPECT_EQ(difference.lines.front().location, Location{3});
    EXPECT_EQ(why_faster({"cap 32", slow}, {"no cap", fast}),
              "'cap 32' takes 2 ms against 1 ms for 'no cap': its warps spend 1 ms longer waiting for "
              "global or local memory, line 3 loses the most (1 ms), and spills cost 1 ms more.");
    EXPECT_THAT(why_faster({"a", fast}, {"b", fast}), HasSubstr("too close to explain"));
}

class ProfileReports : public testing::Test {
protected:
    ProfileReport report_in_mode(int mode) {
        const Job job = job_of(mode_kernel, fmt("args.mode = {}", mode));
        return must(make_profile_report(pool(), &launcher, job, gpu, {}));
    }

    Launcher launcher{fake_worker()};
    Gpu gpu = must(launcher.gpus()).front();
};

TEST_F(ProfileReports, LinesGainTheirShareAndTheirStalls) {
    const ProfileReport report = report_in_mode(2000);
    const ProfileReport against = report_in_mode(1000);
    const Json json = profile_json(report, &against);
    EXPECT_EQ(json["time_ms"], 2);
    EXPECT_EQ(json["lines"][0]["time_share"], 1);
    EXPECT_EQ(json["lines"][0]["stalls"], Json({{"selected", 0.5}, {"long_scoreboard", 0.5}}));
    EXPECT_EQ(json["difference"]["lines"][0]["change_ms"], -1);
    EXPECT_THAT(profile_text(report), AllOf(HasSubstr("Long Scoreboard"), Not(HasSubstr("issue cycles"))));
}

TEST_F(ProfileReports, WithoutRightsIssueCyclesAreShownAndCalledComputed) {
    const ProfileReport report = report_in_mode(104);
    const Json json = profile_json(report);
    EXPECT_EQ(json["lines"][0]["time_share"], nullptr);
    EXPECT_EQ(json["lines"][0]["stalls"], nullptr);
    EXPECT_GT(json["lines"][0]["computed_issue_cycles"], 500);
    EXPECT_THAT(profile_text(report), AllOf(HasSubstr("NVreg_RestrictProfilingToAdminUsers"),
                                            HasSubstr("issue cycles (computed)"), HasSubstr("are not time")));
}

TEST_F(ProfileReports, ASweepKeepsEachPointsProfile) {
    const Job job = job_of(mode_kernel, mode_experiment);
    Results results = must(run_sweep(
        pool(), launcher,
        {job, must(parse_axes({.caps = "none", .vary = {"MODE=3000,1000"}, .padding = PaddingSweep::off}, {})), gpu}));
    must(add_time_profiles(pool(), launcher, results, gpu, {}));
    const Results stored = must(parse_results(to_json(results)));
    EXPECT_EQ(stored.points.at(1).profile->lines, results.points.at(1).profile->lines);
    EXPECT_EQ(to_json(stored), to_json(results));
    for (const std::string& text : {sweep_text(stored), markdown_report(stored)})
        EXPECT_THAT(text, HasSubstr("1 ms longer"));
    EXPECT_THAT(error_of(parse_results(replace_all(to_json(results), R"("selected": 0.5)", R"("selected": 5)"))),
                HasSubstr("not from 0 to 1"));
}

}  // namespace
}  // namespace spillway::test
