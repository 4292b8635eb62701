// The rules of measuring and checking that need no GPU.

#include "engine/capture/cupti_version.hpp"
#include "engine/launch/allocation_map.hpp"
#include "engine/launch/stop_rule.hpp"
#include "engine/launch/varied_data.hpp"
#include "engine/verify/race_check.hpp"
#include "engine/verify/usable_changes.hpp"
#include "engine/worker/sanitizer.hpp"
#include "tests/support/support.hpp"

namespace spillway::test {
namespace {

std::size_t samples_taken(const Trial& trial, double launch_seconds) {
    std::size_t taken = 0;
    while (StopRule::of(trial).wants_more(taken, Seconds(launch_seconds * static_cast<double>(taken)))) ++taken;
    return taken;
}

TEST(StopRule, TakesFiveSamplesAndThenMoreForATenthOfASecond) {
    EXPECT_EQ(samples_taken({}, 1), 5U);
    EXPECT_EQ(samples_taken({}, 0.003), 34U);
    EXPECT_EQ(samples_taken({}, 1e-6), 101U);
}

TEST(StopRule, AFirstLookIsShortAndAFixedCountAlwaysHolds) {
    EXPECT_EQ(samples_taken({.initial = InitialSamples{5}}, 1e-6), 5U);
    EXPECT_EQ(samples_taken({.initial = InitialSamples{5}}, 1), 2U);
    EXPECT_EQ(samples_taken({.initial = InitialSamples{1}}, 1e-6), 1U);
    EXPECT_EQ(samples_taken({.timing = {.samples = 7}, .initial = InitialSamples{2}}, 1), 7U);
    EXPECT_EQ(samples_taken({.timing = {.samples = 0}}, 1), 0U);
}

/// For floats that are off by `error`, relatively.
std::optional<Leniency> leniency_for(double error, bool vary = true, std::optional<double> tolerance = {},
                                     bool are_reordered = false, const std::vector<Scalar>& types = {Scalar::f32}) {
    const RepeatedOutputs outputs{vary, [=](Scalar scalar, Tolerance allowed) { return error <= allowed.of(scalar); },
                                  [=] { return are_reordered; }};
    return must(least_leniency(outputs, types, tolerance));
}

TEST(ToleranceSearch, TakesTheLeastScaleWithRoomToSpare) {
    EXPECT_EQ(leniency_for(1e-6), Leniency{1});
    EXPECT_EQ(leniency_for(5e-5), Leniency{10});
    EXPECT_EQ(leniency_for(9e-3), Leniency{100});
    EXPECT_EQ(leniency_for(2e-2), none);
}

TEST(ToleranceSearch, WidensNeitherTheUsersToleranceNorThatOfASteadyOutputNorPastFivePercent) {
    EXPECT_EQ(leniency_for(5e-4, true, 1e-4), none);
    EXPECT_EQ(leniency_for(5e-4, false), none);
    EXPECT_EQ(leniency_for(0.1, true, none, false, {Scalar::bf16}), none);
    EXPECT_EQ(leniency_for(1, true, none, true), (Leniency{1, true}));
}

TEST(SecondData, KeepsOrderAndRangeAndVariesConstants) {
    const auto how = [](Variation variation, Scalar scalar, unsigned changes, unsigned descents, unsigned steps = 0) {
        return rewriting_for(variation, scalar, 1000,
                             {.changes = changes, .descents = descents, .steps_of_one = steps});
    };
    EXPECT_EQ(how(Variation::values, Scalar::f32, 0, 0), Rewriting::randomize);
    EXPECT_EQ(how(Variation::values, Scalar::i32, 0, 0), Rewriting::randomize);
    EXPECT_EQ(how(Variation::values, Scalar::i32, 990, 500), Rewriting::shuffle);
    EXPECT_EQ(how(Variation::values, Scalar::f32, 999, 0), Rewriting::scale);
    EXPECT_EQ(how(Variation::values, Scalar::i32, 999, 0), none);
    EXPECT_EQ(how(Variation::range, Scalar::i32, 999, 0, 999), Rewriting::shuffle);
    EXPECT_EQ(how(Variation::range, Scalar::i32, 999, 0, 10), none);
    EXPECT_EQ(how(Variation::narrow, Scalar::i32, 990, 500), Rewriting::shrink);
    EXPECT_EQ(how(Variation::narrow, Scalar::i32, 999, 0), none);
    EXPECT_EQ(how(Variation::end, Scalar::f32, 990, 500), Rewriting::keep_last);
    EXPECT_EQ(how(Variation::end, Scalar::i32, 990, 500), none);
    EXPECT_EQ(how(Variation::output, Scalar::i32, 999, 0), Rewriting::displace);
}

TEST(SecondData, LeavesOutOnlyTheChangesThatTheReferenceCannotRunOn) {
    int tries = 0;
    const auto without = [&](std::size_t count, const std::set<std::size_t>& harmful) {
        tries = 0;
        return must(find_usable_changes(count, [&](const std::vector<std::size_t>& chosen) {
            ++tries;
            return std::ranges::any_of(chosen, [&](std::size_t i) { return harmful.contains(i); }) ? Tried::broke
                                                                                                   : Tried::usable;
        }));
    };
    EXPECT_THAT(without(3, {}).usable, ElementsAre(0, 1, 2));
    EXPECT_EQ(tries, 1);
    const UsableChanges some = without(4, {1});
    EXPECT_THAT(some.usable, ElementsAre(0, 2, 3));
    EXPECT_THAT(some.unusable, ElementsAre(1));
    EXPECT_THAT(without(8, {0, 1, 2, 3, 4, 5}).untried, ElementsAre(6, 7));
    EXPECT_EQ(without(20'000, {5}).usable.size(), 20'000U - 625);
    EXPECT_EQ(tries, 33);
}

TEST(AllocationMap, AnAddressIsHeldToThePointerThatItCameFrom) {
    constexpr std::uint64_t base = 0x7f0000000000;
    const AllocationMap map(
        {{"b", {base + 512, 100}, 25, 1}, {"a", {base, 512}, 128, 0}, {"c", {base + 612, 100}, 25, 1}});
    ASSERT_EQ(map.allocations().size(), 2U);
    EXPECT_EQ(map.allocations()[1].bytes, 200U);
    EXPECT_EQ(map.only_pointer({4096, base + 8, ~std::uint64_t{0}}), base + 8);
    EXPECT_EQ(map.only_pointer({base, base + 512}), none);
    EXPECT_EQ(map.only_pointer({base, base + 712}), none);  // an end pointer
    EXPECT_EQ(map.only_pointer({4096}), none);

    const Overrun into_neighbour = map.overrun_at(base + 512, base);
    EXPECT_EQ(std::tie(into_neighbour.buffer, into_neighbour.offset, into_neighbour.elements),
              std::tuple("a", 512, 128));
    EXPECT_EQ(map.overrun_at(base + 800, none).buffer, "c");
    EXPECT_EQ(map.overrun_at(base - 4, none).offset, -4);
}

TEST(CuptiVersion, IsRefusedWhereItsStructsDiffer) {
    EXPECT_TRUE(check_cupti_version(19, CuptiUse::kernel_records));
    EXPECT_THAT(error_of(check_cupti_version(18, CuptiUse::kernel_records)), HasSubstr("CUDA 12.0 to 13"));
    EXPECT_THAT(error_of(check_cupti_version(21, CuptiUse::pc_sampling)), HasSubstr("CUDA 12.4 to 13"));
    EXPECT_TRUE(check_cupti_version(22, CuptiUse::pc_sampling));
    EXPECT_TRUE(check_cupti_version(130'001, CuptiUse::pc_sampling));
    EXPECT_FALSE(check_cupti_version(140'000, CuptiUse::kernel_records));
}

TEST(RaceReport, IsCleanOnlyIfTheCheckRanToItsEnd) {
    const std::string head = "========= COMPUTE-SANITIZER\n";
    const std::string clean = "========= RACECHECK SUMMARY: 0 hazards displayed (0 errors, 0 warnings)\n";
    EXPECT_EQ(must(read_race_report(head + clean)).worst, Hazard::none);
    EXPECT_FALSE(read_race_report(head));
    EXPECT_FALSE(read_race_report(""));
    EXPECT_THAT(error_of(read_race_report(head + "========= Error: Device not supported.\n" + clean)),
                HasSubstr("Device not supported"));
    const RaceOutcome race =
        must(read_race_report(
            head + "========= Warning: Race reported between Read access at k(int *)+0x10 in k.cu:2\n=========     and "
                   "Write access at k(int *)+0x20 in k.cu:3 [8 hazards]\n"
                   "========= Error: Race reported between Write access at k(int *)+0x70 in /src/k.cu:5\n=========     "
                   "and Read access at k(int *)+0x90 in /src/k.cu:6 [128 hazards]\n"));
    EXPECT_EQ(race.worst, Hazard::between_warps);
    EXPECT_EQ(race.accesses, "a write at k.cu:5 and a read at k.cu:6");
}

TEST(RaceReport, ARaceFailsUnlessTheReferenceHasOneToo) {
    using Kind = Judgement::Kind;
    const auto kind_of = [](Hazard own, Hazard reference) {
        return judge_races(RaceOutcome{.worst = own}, [=] { return RaceOutcome{.worst = reference}; }).kind;
    };
    EXPECT_EQ(kind_of(Hazard::none, Hazard::between_warps), Kind::passed);
    EXPECT_EQ(kind_of(Hazard::within_warp, Hazard::none), Kind::failed);
    EXPECT_EQ(kind_of(Hazard::between_warps, Hazard::within_warp), Kind::failed);
    EXPECT_EQ(kind_of(Hazard::between_warps, Hazard::between_warps), Kind::not_checked);
    EXPECT_EQ(judge_races(fail(ErrorKind::missing, "It crashed."), {}).kind, Kind::not_checked);
    EXPECT_THAT(judge_races(RaceOutcome{.is_installed = false}, {}).remarks,
                Contains(HasSubstr("not checked for races")));
}

}  // namespace
}  // namespace spillway::test
