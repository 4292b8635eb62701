#include <rapidcheck/gtest.h>

#include "engine/listing/control.hpp"
#include "engine/listing/instruction.hpp"
#include "engine/listing/local_memory.hpp"
#include "engine/listing/loops.hpp"
#include "engine/listing/sass.hpp"
#include "engine/listing/scoreboards.hpp"
#include "tests/support/support.hpp"

namespace spillway::test {
namespace {

Listing sass_of_sgemm(Cap cap) {
    const Build build = build_of(must(read_file(sgemm_path())), {.cap = cap});
    return must(list_sass(pool().toolchain(), build, build.kernels.at(0)));
}

class ControlBits : public testing::TestWithParam<int> {};

TEST_P(ControlBits, AgreeWithRealCodeAndAWrongLayoutDoesNot) {
    const Build build = build_of(must(read_file(test_file("profile/stalls.cu"))) + must(read_file(sgemm_path())),
                                 {.arch = {GetParam()}});
    std::vector<const Kernel*> kernels;
    kernels.reserve(build.kernels.size());
    for (const Kernel& kernel : build.kernels) kernels.push_back(&kernel);
    int loads = 0;
    for (const Disassembly& code : must(disassemble(pool().toolchain(), build, kernels, WithPressure::no))) {
        ASSERT_TRUE(has_controls(code.sass));
        const Scoreboards scoreboards(code.sass);
        for (std::size_t row = 0; row < code.sass.size(); ++row) {
            const ListingLine& line = code.sass[row];
            if (mnemonic_of(line.text) != "LDG" || !line.control->write_scoreboard) continue;
            ++loads;
            const auto consumers = scoreboards.consumers_of(row);
            EXPECT_THAT(consumers, Not(IsEmpty())) << line.text;
            for (const std::size_t consumer : consumers) EXPECT_THAT(scoreboards.producers_of(consumer), Contains(row));
        }

        Listing shifted = code.sass;
        for (ListingLine& line : shifted)
            if (line.control) line.control->waits.reset();
        if (std::ranges::any_of(code.sass, [](const ListingLine& line) { return line.text.starts_with("LDS.128"); })) {
            EXPECT_TRUE(first_control_conflict(shifted));
        }
    }
    EXPECT_GT(loads, 8);
}

INSTANTIATE_TEST_SUITE_P(Each, ControlBits, testing::Values(75, 80, 86, 89, 90, 100, 103, 110, 120, 121));

TEST(Scheduling, BitsThatContradictTheCodeAreNotShown) {
    Listing sass{{.text = "LDG.E R2, [R4]", .address = 0}, {.text = "FADD R3, R2, R2", .address = 16}};
    const auto with_wait = [&](std::uint64_t wait_mask, int capability) {
        constexpr std::uint64_t no_read = 7ULL << 49U;
        const std::array<std::uint64_t, 4> words{0, no_read | (2ULL << 46U), 0,
                                                 no_read | (7ULL << 46U) | (wait_mask << 52U)};
        const std::string_view bytes(reinterpret_cast<const char*>(words.data()), sizeof words);
        Listing copy = sass;
        add_controls(copy, std::span(&bytes, 1), {capability});
        return has_controls(copy);
    };
    EXPECT_TRUE(with_wait(0b100, 90));
    EXPECT_FALSE(with_wait(0b010, 90));
    EXPECT_FALSE(with_wait(0b100, 61));
    sass[1].text = "FADD R3, R2.reuse, R2";
    EXPECT_FALSE(with_wait(0b100, 90));
}

RC_GTEST_PROP(Scheduling, AnyBytesGiveAllTheBitsOrNone, (const std::string& bytes)) {
    Listing sass{{.text = "LDS R2, [R4]", .address = 0},
                 {.text = "DEPBAR.LE SB9, 0x1, {7,1}", .address = 16},
                 {.text = "MOV R3, R2", .address = 32}};
    const std::string_view section = bytes;
    add_controls(sass, std::span(&section, 1), {90});
    RC_ASSERT(sass.front().control.has_value() == sass.back().control.has_value());
    RC_ASSERT(bytes.size() >= 48U || !has_controls(sass));
}

TEST(Scheduling, ALoopCountsItsPipesSpillsAndIssueCycles) {
    const auto loops = summarize_loops(sass_of_sgemm(80));
    ASSERT_EQ(loops.size(), 1U);
    EXPECT_EQ(loops[0].location.line(), 9);
    EXPECT_GE(loops[0].by_pipe.at(Pipe::fma), 512);
    EXPECT_GT(loops[0].spill_loads, 20);
    EXPECT_GT(loops[0].spill_stores, 20);
    EXPECT_GE(loops[0].least_issue_cycles, loops[0].instructions);
    EXPECT_EQ(summarize_loops(sass_of_sgemm(none)).at(0).spill_loads, 0);
}

TEST(Scheduling, TheLeastIssueCyclesTakeTheShortestWayRound) {
    Listing sass;
    for (const auto& [text, stall] :
         std::initializer_list<std::pair<const char*, std::uint8_t>>{{"MOV R0, RZ", 1},
                                                                     {".L_x_0:", 0},
                                                                     {"@P0 BRA `(.L_x_1)", 5},
                                                                     {"FADD R0, R0, R1", 4},
                                                                     {".L_x_1:", 0},
                                                                     {"@P1 BRA `(.L_x_0)", 6},
                                                                     {"EXIT", 5},
                                                                     {".L_x_2:", 0},
                                                                     {"BRA `(.L_x_2)", 0}})
        sass.push_back(text[0] == '.' ? ListingLine{text, LineKind::label}
                                      : ListingLine{.text = text, .address = 0, .control = Control{stall}});
    EXPECT_EQ(summarize_loops(sass).at(0).least_issue_cycles, 11);
    const auto branches = branches_of(sass);
    ASSERT_EQ(branches.size(), 2U);
    EXPECT_EQ(std::tuple(branches[0].from, branches[0].to, branches[0].level), std::tuple(2, 4, 0));
    EXPECT_EQ(std::tuple(branches[1].from, branches[1].to, branches[1].level), std::tuple(5, 1, 1));
}

TEST(Scheduling, SpillsInALoopComeBeforeThoseOutside) {
    const std::vector<LocalUse> uses{
        {{3}, LocalCause::spill, 9, 9, 0}, {{24}, LocalCause::spill, 1, 1, 2}, {{9}, LocalCause::spill, 1, 1, 1}};
    EXPECT_THAT(describe(uses), HasSubstr("(lines 24, 9, 3)"));
    for (const LocalUse& use : local_uses(sass_of_sgemm(80))) {
        if (use.location.line() == 24 || use.location.line() == 28) {
            EXPECT_EQ(use.loop_depth, use.location.line() == 24 ? 1 : 0);
        }
    }
}

}  // namespace
}  // namespace spillway::test
