// Choosing among a program's launches, and finding what one of them touches of a memory pool.

#include <rapidcheck/gtest.h>

#include "engine/capture/pools.hpp"
#include "engine/recorder/graph_shape.hpp"
#include "engine/recorder/kernel_log.hpp"
#include "engine/results/results_file.hpp"
#include "engine/results/verdict.hpp"
#include "engine/sweep/headroom.hpp"
#include "engine/sweep/other_launches.hpp"
#include "tests/support/captures.hpp"

namespace spillway::test {
namespace {

constexpr std::uint64_t one_mib = std::uint64_t{1} << 20U;

/// Plays a program to the recorder's log.
class PlayedProgram : public testing::Test {
protected:
    void launch(const std::string& symbol, std::uint64_t ns, std::uint32_t grid = 1, int scalar = 0) {
        if (!log) log.emplace(scratch / "1.log", selection);
        const SeenLaunch seen{{.grid = {grid}}, {raw_bytes(scalar)}};
        const auto counted = log->count(symbol, &seen, recorder::LaunchKind::direct, ++id);
        const bool is_wanted = log->wants(counted);
        if (is_wanted) std::ignore = log->begin_attempt(counted);
        // NOLINTNEXTLINE(bugprone-invalid-enum-default-initialization): the log reads only these
        CUpti_ActivityKernel9 record{};
        record.name = symbol.c_str();
        record.correlationId = id;
        record.start = now_ns;
        record.end = now_ns += ns;
        log->add_time(record, 90);
        if (is_wanted)
            log->end_attempt(counted, log->keeps(counted, 1000 * one_mib) ? Result<std::string>("file") : cancelled());
    }

    /// "a 1 5", for launches 1 and 5 of the kernel a.
    std::vector<std::string> chosen() {
        log->save();
        saved = must(parse_capture_json<ProcessLog>(scratch.read("1.log")));
        mark_phases(saved.kernels);
        std::vector<std::string> all;
        for (const KernelUse& kernel : chosen_kernels(selection, saved.kernels, saved.attempts)) {
            all.push_back(kernel.symbol);
            for (const CaptureAttempt& attempt : chosen_attempts(selection, kernel, saved.attempts))
                all.back() += fmt(" {}", attempt.launch_index);
        }
        return all;
    }

    Scratch scratch;
    Selection selection{.takes_longest = true};
    std::optional<recorder::KernelLog> log;
    ProcessLog saved;
    std::uint32_t id = 0;
    std::uint64_t now_ns = 1;
};

TEST_F(PlayedProgram, AKernelThatTakesTheLeadWithItsLastLaunchIsRecordedPastItsFirst) {
    for (int i = 0; i < 3; ++i) launch("early", 330);
    for (int i = 0; i < 100; ++i) launch("late", 10);
    EXPECT_THAT(chosen(), ElementsAre(testing::MatchesRegex("late [1-9][0-9]*")));
}

TEST_F(PlayedProgram, StartUpAndAutotuningGiveWayToTheSteadyState) {
    selection.kernels = 2;
    launch("setup", 5000);
    for (int i = 0; i < 20; ++i) {
        launch("DelayKernel", 100'000);
        launch("candidate", 1000);
    }
    for (int i = 0; i < 10; ++i) launch("step", 100);
    EXPECT_THAT(chosen(), ElementsAre(testing::StartsWith("step "), "setup 0"));
}

TEST_F(PlayedProgram, LaunchesThatDifferStandForTheirSharesOfTheTime) {
    selection.launches = 3;
    for (int i = 0; i < 100; ++i) launch("k", i % 2 == 0 ? 10 : 90, i % 2 == 0 ? 1 : 9, i);
    EXPECT_THAT(chosen(), ElementsAre(testing::StartsWith("k 1 2")));
    const KernelUse& kernel = saved.kernels.at(0);
    EXPECT_EQ(kernel.summary.launches(), 100U);
    EXPECT_THAT(kernel.summary.varying_parameters, ElementsAre(0));
    selection.launches = 2;
    EXPECT_THAT(represented_ns(kernel, chosen_attempts(selection, kernel, saved.attempts)), ElementsAre(4500, 500));
}

TEST(LaunchSummaries, AnotherPointerIsNoVariationAndOverlapsAreKept) {
    LaunchSummary summary;
    LaunchSummarizer summarizer;
    const auto add = [&](std::uint64_t first, std::uint64_t second) {
        summarizer.add(
            summary,
            {{}, {raw_bytes(first), raw_bytes(second)}, {{0, 0, first, first / 100}, {1, 0, second, second / 100}}});
    };
    add(100, 200);
    add(300, 400);
    EXPECT_EQ(summary.groups.size(), 1U);
    EXPECT_THAT(summary.overlaps, IsEmpty());
    add(100, 150);
    EXPECT_THAT(summary.overlaps, ElementsAre(PointerOverlap{0, 1, false}));
    add(100, 100);
    EXPECT_THAT(summary.overlaps, ElementsAre(PointerOverlap{0, 1, true}));
    EXPECT_THAT(summary.varying_parameters, IsEmpty());
}

/// A launch in a pool of 60 GiB. A trial passes if it has all that the launch touches.
class PoolLaunch : public testing::Test {
protected:
    static constexpr std::uint64_t start = 0x7f0000000000;

    Result<std::uint64_t> recorded_bytes(const std::vector<MemoryRange>& touched) {
        const ProgramMemory program{.allocations = {{MemoryKind::device, start, one_mib * 60 * 1024}},
                                    .read = [](const CapturedMemory&, std::uint64_t, std::span<char> into) {
                                        std::ranges::fill(into, 0);
                                        return true;
                                    }};
        const auto has_all = [&](const std::vector<MemoryRange>& kept) {
            return std::ranges::all_of(touched, [&](const MemoryRange& each) {
                return std::ranges::any_of(kept, [&](const MemoryRange& range) {
                    return range.holds(each.address) && range.end() >= each.end();
                });
            });
        };
        const PoolTester tester{[] {}, [](const Capture&, const ReachableMemory&) { return Result<>(); },
                                [&](const PoolTrials& trials) {
                                    ++processes;
                                    return PoolTrialAnswer{static_cast<std::size_t>(
                                        std::ranges::find_if_not(trials, has_all) - trials.begin())};
                                }};
        SPILLWAY_TRY(read_launch_memory(capture, program, {600 * one_mib}, tester, windows));
        std::vector<MemoryRange> kept;
        kept.reserve(capture.memory.size());
        for (const CapturedMemory& each : capture.memory) kept.push_back({each.address, each.bytes});
        EXPECT_TRUE(has_all(kept));
        return capture.memory_bytes();
    }

    Capture capture;
    std::vector<PoolWindow> windows;
    int processes = 0;
};

TEST_F(PoolLaunch, TheCaptureFollowsTheKernelsDataAndALikeLaunchTakesOneTrial) {
    const std::uint64_t second = start + (9000 * one_mib) + 256;
    capture.parameters = {raw_bytes(start), raw_bytes(second)};
    const std::vector<MemoryRange> touched{{start, 100 * one_mib}, {second - 64, 1000}};
    EXPECT_LT(must(recorded_bytes(touched)), 260 * one_mib);
    EXPECT_LE(std::exchange(processes, 0), 3);
    EXPECT_LT(must(recorded_bytes(touched)), 260 * one_mib);
    EXPECT_EQ(processes, 1);
    EXPECT_THAT(error_of(recorded_bytes({{start, 5000 * one_mib}})), HasSubstr("over the limit"));
}

RC_GTEST_PROP(GraphShapes, NothingRunsBetweenAKernelsTwoPauseNodes, ()) {
    const auto nodes = *rc::gen::inRange<std::size_t>(1, 9);
    recorder::GraphEdges edges;
    std::vector<std::size_t> paused;
    for (std::size_t to = 0; to < nodes; ++to) {
        if (*rc::gen::arbitrary<bool>()) paused.push_back(to);
        for (std::size_t from = 0; from < to; ++from)
            if (*rc::gen::resize(100, rc::gen::inRange(0, 3)) == 0) edges.emplace_back(from, to);
    }
    const std::size_t all = nodes + (2 * paused.size());
    std::ranges::copy(recorder::pause_edges(nodes, edges, paused, true), std::back_inserter(edges));
    RC_ASSERT(recorder::running_order(all, edges).size() == all);
    std::vector precedes(all, std::vector<bool>(all));
    for (std::size_t round = 0; round < all; ++round)
        for (const auto& [from, to] : edges)
            for (std::size_t node = 0; node < all; ++node)
                if (node == from || precedes[node][from]) precedes[node][to] = true;
    for (std::size_t i = 0; i < paused.size(); ++i)
        for (std::size_t node = 0; node < nodes; ++node)
            RC_ASSERT(node == paused[i] || precedes[node][nodes + (2 * i)] || precedes[nodes + (2 * i) + 1][node]);
}

TEST(GraphShapes, OnlyMarkedNodesInParallelBranchesRunTogether) {
    const recorder::GraphEdges diamond{{0, 1}, {0, 2}, {1, 3}, {2, 3}};
    EXPECT_TRUE(recorder::can_run_together({false, true, true, false}, diamond));
    EXPECT_FALSE(recorder::can_run_together({true, true, false, true}, diamond));
}

TEST(Headrooms, TheNearestCeilingBoundsTheSavingButL2DoesNot) {
    const Ceilings ceilings{1000, 500, 2000, 100, 8000, 4000};
    const Gpu gpu{.l2_bytes = 1000};
    Capture capture{.memory = {{.bytes = 40'000}}, .origin = {.time_ns = 1000}};
    Counts counts{.arithmetic = {{.fmas = 50'000}}, .global_load_bytes = 9'000'000, .global_store_bytes = 20'000};
    EXPECT_EQ(headroom_of(counts, ceilings, capture, gpu).ceiling, Ceiling::memory);
    EXPECT_DOUBLE_EQ(headroom_of(counts, ceilings, capture, gpu).spare_fraction, 0.4);
    EXPECT_DOUBLE_EQ(headroom_of(counts, ceilings, capture, {.l2_bytes = 50'000}).spare_fraction, 0.9);
    counts.arithmetic.push_back({.precision = Precision::half, .matrix_flops = 6'000'000});
    EXPECT_EQ(headroom_of(counts, ceilings, capture, gpu).ceiling, Ceiling::tensor_cores);
    EXPECT_DOUBLE_EQ(headroom_of(counts, ceilings, capture, gpu).fraction, 0.75);
}

TEST(Headrooms, AnAddressThatAWholeWarpReadsCountsOnce) {
    const Capture capture{.memory = {{.bytes = 1'000'000}}, .origin = {.time_ns = 1000}};
    const Counts counts{.global_load_bytes = 128'000,
                        .accesses = {{.traffic = {.requests = 1000, .cost = 1000, .least = 1000}}}};
    EXPECT_DOUBLE_EQ(headroom_of(counts, {1000, 500, 2000, 100}, capture, {}).fraction, 0.32);
}

TEST(SeveralLaunches, TheWinnerIsChosenByItsWeightedTimeAndItsLossIsNamed) {
    Results results{.capture = ReplayedCapture{.weighed_launches = {{1, {8}, {64}, 0.25}, {4, {80}, {64}, 0.75}}}};
    const auto times = [](double ms) { return *summarize({ms, ms, ms}); };
    for (const auto& [cap, first, second] : {std::tuple(Cap(), 1.0, 10.0), {32, 0.5, 12.0}, {64, 1.1, 5.0}})
        results.points.push_back(
            {.configuration = {cap},
             .resources = Resources{.registers = 32},
             .status = Status::ok,
             .is_pending = false,
             .times = times(first),
             .other_launch_times = {times(second)},
             .weighted_times = weighted_times(std::array{times(first), times(second)}, std::array{times(1), times(10)},
                                              std::array{0.25, 0.75})});
    results.default_point = results.points[0];
    EXPECT_EQ(best_point(results), 2U);
    EXPECT_DOUBLE_EQ(results.points[2].weighted_times->median_ms, 0.65);
    EXPECT_THAT(
        summary_of(must(parse_results(to_json(results)))),
        AllOf(HasSubstr("53.8% faster"), HasSubstr("On launch 2 (grid 8, block 64), 'cap 64' takes 10% more time")));
}

TEST(SeveralLaunches, ASweepGoesOnToACapturesSiblingsOrSaysThatOneIsMissing) {
    const Scratch scratch;
    PretendProgram first;
    PretendProgram second;
    first.capture.in_program = {.siblings = {{7, 300}, {8, 100}}};
    second.capture.id = 8;
    second.capture.parameters[0] = raw_bytes(900);
    const Job job = job_of(graph_kernel, fmt("capture = '{}'", first.record(scratch / "k.capture").string()));
    const auto swept = [&] {
        Launcher launcher(fake_worker());
        return must(run_sweep(pool(), launcher, {job, must(parse_axes({"24,none"}, {})), must(launcher.gpus())[0]}));
    };
    EXPECT_THAT(swept().remarks, Contains(HasSubstr("k.2.capture, which is missing")));
    second.record(scratch / "k.2.capture");
    const Results results = swept();
    EXPECT_NEAR(results.capture.value().weighed_launches.at(1).share, 0.25, 0.01);
    EXPECT_TRUE(results.points.at(best_point(results).value()).weighted_times);
}

TEST(ChoosingLaunches, AShapeWhoseRecordingWasDroppedIsRecordedAgain) {
    const LaunchChooser chooser({.takes_longest = true, .launches = 3});
    const KernelUse kernel{.direct_launches = 11, .timed_launches = 10, .total_ns = 1000};
    std::vector<CaptureAttempt> attempts{{.launch_index = 0, .group_key = 1, .shape_key = 1},
                                         {.launch_index = 9, .file = "kept", .group_key = 2, .shape_key = 2}};
    const OfferedLaunch launch{.match = Match::exact, .index = 10, .group_key = 1, .shape_key = 1};
    EXPECT_TRUE(chooser.wants(launch, kernel, attempts, {.recording_seconds = 12}));
    attempts[0].file = "kept too";
    EXPECT_FALSE(chooser.wants(launch, kernel, attempts, {}));
}

}  // namespace
}  // namespace spillway::test
