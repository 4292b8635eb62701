#include <numeric>
#include <random>

#include "engine/launch/clock_throttling.hpp"
#include "engine/launch/fill.hpp"
#include "engine/sweep/adaptive_sampler.hpp"
#include "tests/support/support.hpp"

namespace spillway::test {
namespace {

/// Runs a contest between kernels of these times, of which the first is the source as written. Each launch is
/// longer by a random part of `noise`, and now and then by much more.
std::vector<Times> simulate(const std::vector<double>& true_ms, double noise, unsigned seed = 1,
                            bool thorough = false) {
    std::mt19937 random(seed);
    const auto draw = [&](std::size_t i, int count) {
        std::vector<double> samples(count);
        for (double& sample : samples)
            sample =
                true_ms[i] * (1 + (noise * static_cast<double>(random() % 1000) / (random() % 20 == 0 ? 100 : 1000)));
        return samples;
    };
    std::vector<Times> times;
    std::vector<Candidate> candidates;
    candidates.reserve(true_ms.size());
    for (std::size_t i = 0; i < true_ms.size(); ++i)
        candidates.push_back({.times = times.emplace_back(*summarize(draw(i, 2))), .is_always_sampled = i == 0});
    AdaptiveSampler sampler(candidates, thorough);
    while (const auto next = sampler.next_round())
        for (const std::size_t i : next->members) times[i] = sampler.record(i, draw(i, next->turns));
    return times;
}

std::vector<std::size_t> launches_of(const std::vector<Times>& all) {
    std::vector<std::size_t> counts(all.size());
    std::ranges::transform(all, counts.begin(), [](const Times& times) { return times.samples_ms.size(); });
    return counts;
}

TEST(AdaptiveSampler, SpendsLaunchesOnThoseThatCouldWinAndOnTheSourceAsItStands) {
    EXPECT_THAT(launches_of(simulate({20, 5, 5.01, 5.3, 6, 50}, 0.001)), ElementsAre(6, 6, 6, 6, 2, 2));
    const auto noisy = launches_of(simulate({8, 4, 4.02, 6}, 0.05));
    EXPECT_GT(noisy[1], 20U);
    EXPECT_THAT(noisy, ElementsAre(noisy[1], noisy[1], noisy[1], 2));
    EXPECT_THAT(launches_of(simulate({20, 5, 50}, 0.001, 1, true)), ElementsAre(11, 11, 11));
}

TEST(AdaptiveSampler, EndsHoweverNoisyOrSlowTheLaunchesAre) {
    EXPECT_THAT(launches_of(simulate({0.01, 0.01}, 1)), ElementsAre(testing::Le(200U), testing::Le(200U)));
    EXPECT_THAT(launches_of(simulate({2000, 2000}, 0.2)), ElementsAre(testing::Le(18U), testing::Le(18U)));
}

TEST(AdaptiveSampler, CallsTwinsATieAndFindsAGainOfThreePercentInNoise) {
    int ties = 0;
    int gains = 0;
    for (unsigned seed = 0; seed < 100; ++seed) {
        const auto twins = simulate({1, 1}, 0.05, seed);
        const auto rivals = simulate({1.03, 1}, 0.05, seed);
        ties += is_tie(twins[0], twins[1]) ? 1 : 0;
        gains += !is_tie(rivals[0], rivals[1]) && rivals[1].median_ms < rivals[0].median_ms ? 1 : 0;
    }
    EXPECT_GE(ties, 95);
    EXPECT_GE(gains, 95);
}

TEST(AdaptiveSampler, GoesByTheWorkDoneWhereThatDiffers) {
    AdaptiveSampler sampler({{*summarize({1})}, {*summarize({3}), 4}, {*summarize({0.5}), 1, false}}, false);
    EXPECT_THAT(sampler.next_round()->members, ElementsAre(1));
}

TEST(Confidence, IsTheBinomialIntervalOfTheMedian) {
    for (const auto& [count, low] : {std::pair{1, 1}, {5, 1}, {6, 1}, {9, 2}, {20, 6}, {100, 40}}) {
        std::vector<double> ranks(count);
        std::iota(ranks.begin(), ranks.end(), 1);
        const Interval interval = confidence_of(*summarize(ranks));
        EXPECT_EQ(interval.low, low) << count;
        EXPECT_EQ(interval.high, count + 1 - low) << count;
    }
}

TEST(ClockThrottling, RetakesUpToALimitAndThenWarnsOnce) {
    ClockThrottling throttling;
    EXPECT_FALSE(throttling.asks_for_retake(std::nullopt));
    EXPECT_FALSE(throttling.asks_for_retake(ClockReading{1980, true}));  // steady at its power limit
    EXPECT_FALSE(throttling.asks_for_retake(ClockReading{345}));         // idle
    for (int i = 0; i < ClockThrottling::most_retakes; ++i)
        EXPECT_TRUE(throttling.asks_for_retake(ClockReading{1500, true}));
    EXPECT_THAT(throttling.take_remarks(), IsEmpty());
    for (int i = 0; i < 2; ++i) EXPECT_FALSE(throttling.asks_for_retake(ClockReading{1500, true}));
    EXPECT_THAT(throttling.take_remarks(), ElementsAre(HasSubstr("1500 MHz from 1980 because of its power limit")));
}

TEST(Fill, PiecesAndThreadsLeaveTheNumbersInOneSequence) {
    // Three floats to an element move the seams between pieces, and a gap after each takes the general path.
    constexpr std::size_t count = 2'400'000;
    for (const FillKind kind : {FillKind::uniform, FillKind::normal, FillKind::iota}) {
        const auto filled = [&](std::size_t numbers, std::size_t element_bytes) {
            return fill_bytes({.name = "a",
                               .element_bytes = element_bytes,
                               .runs = {{0, Scalar::f32, numbers}},
                               .count = count / numbers,
                               .fill = {.kind = kind, .min = -0.3, .max = 7}},
                              5);
        };
        const std::string packed = filled(1, 4);
        const std::string gapped = filled(3, 16);
        ASSERT_EQ(packed.size(), 4 * count);
        for (std::size_t i = 0; i < count / 3; i += 997)
            ASSERT_EQ(packed.substr(12 * i, 12), gapped.substr(16 * i, 12));
    }
}

class Scheduler : public testing::Test {
protected:
    Results sweep(const std::string& modes, bool is_thorough = false, const std::string& more = {}) {
        auto command = fake_worker();
        command.push_back(scratch / "rounds");
        Launcher launcher(command);
        return must(run_sweep(pool(), launcher,
                              {.job = job_of(mode_kernel, mode_experiment + more),
                               .axes = must(parse_axes({"64,none", {"MODE=" + modes}}, {})),
                               .gpu = must(launcher.gpus()).front(),
                               .is_thorough = is_thorough}));
    }

    Scratch scratch;
};

TEST_F(Scheduler, RacesContendersAcrossVariantsAndSaysHowFewTheOthersGot) {
    const Results results = sweep("8000,5000,5200,90000");
    EXPECT_EQ(scratch.read("rounds"), "8000 5000 5200 \n");
    EXPECT_EQ(results.points[3].times->samples_ms.size(), 6U);
    EXPECT_EQ(results.points[2].times, results.points[3].times);  // the same code
    EXPECT_EQ(results.default_point->times, results.points[1].times);
    EXPECT_THAT(results.points[7].notes, ElementsAre("Much slower than the best, so timed once."));
    EXPECT_EQ(results.timer_floor_ms, 0.002);
}

TEST_F(Scheduler, MeasuresAllAlikeWhenThoroughOrWhenTheFileGivesTheCount) {
    sweep("5000,90000", false, "[timing]\nsamples = 3\n");
    EXPECT_EQ(scratch.read("rounds"), "");
    for (const Point& point : sweep("5000,90000", true).points) EXPECT_EQ(point.times->samples_ms.size(), 11U);
}

TEST_F(Scheduler, AFaultInARoundMarksOnlyThePointThatCausedIt) {
    const Results results = sweep("0,103");
    EXPECT_THAT(statuses_of(results), ElementsAre(Status::ok, Status::ok, Status::fault, Status::fault));
    EXPECT_EQ(results.points[3].cause, "a late illegal access");
    EXPECT_GE(results.points[1].times->samples_ms.size(), 6U);
}

}  // namespace
}  // namespace spillway::test
