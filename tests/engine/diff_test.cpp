#include "engine/listing/diff.hpp"

#include <numeric>

#include <rapidcheck.h>

#include "engine/listing/alignment.hpp"
#include "engine/listing/ptx.hpp"
#include "engine/listing/sass.hpp"
#include "engine/sweep/comparison.hpp"
#include "tests/support/support.hpp"

namespace spillway::test {
namespace {

Listing listing_of(std::initializer_list<const char*> lines) {
    Listing listing;
    for (const char* text : lines) listing.push_back({text});
    return listing;
}

std::size_t longest_common(const std::vector<int>& a, const std::vector<int>& b) {
    std::vector<std::vector<std::size_t>> table(a.size() + 1, std::vector<std::size_t>(b.size() + 1));
    for (std::size_t i = 0; i < a.size(); ++i)
        for (std::size_t j = 0; j < b.size(); ++j)
            table[i + 1][j + 1] = a[i] == b[j] ? table[i][j] + 1 : std::max(table[i][j + 1], table[i + 1][j]);
    return table.back().back();
}

bool is_common_subsequence(const std::vector<std::pair<std::size_t, std::size_t>>& matches, const std::vector<int>& a,
                           const std::vector<int>& b) {
    const auto goes_back = [](const auto& x, const auto& y) { return y.first <= x.first || y.second <= x.second; };
    return std::ranges::adjacent_find(matches, goes_back) == matches.end() &&
           std::ranges::all_of(matches, [&](const auto& match) { return a.at(match.first) == b.at(match.second); });
}

TEST(Alignment, IsALongestCommonSubsequence) {
    EXPECT_TRUE(rc::check([] {
        const auto numbers = rc::gen::container<std::vector<int>>(rc::gen::inRange(0, 4));
        const auto a = *numbers;
        const auto b = *numbers;
        const auto matches = common_subsequence(a, b);
        RC_ASSERT(is_common_subsequence(matches, a, b));
        RC_ASSERT(matches.size() == longest_common(a, b));
    }));
}

TEST(Alignment, KeepsInStepThroughThousandsOfDifferences) {
    std::vector<int> a(20'000);
    std::ranges::iota(a, 0);
    std::vector<int> b = a;
    for (std::size_t i = 0; i < b.size(); i += 5) b[i] = -1;
    const auto matches = common_subsequence(a, b);
    EXPECT_TRUE(is_common_subsequence(matches, a, b));
    EXPECT_EQ(matches.size(), 16'000U);
}

TEST(Diff, TellsWhatMattersFromBookkeeping) {
    const Listing before = listing_of({"S2R R0, SR_TID.X", "LDL R4, [R1+0x8]", "FADD R2, R4.reuse, 1",
                                       "LDS R3, [R0+0x4]", "@P0 BRA `(.L_x_1)", "FMUL R2, R2, R3", "EXIT", "NOP"});
    const Listing after = listing_of({"LDL R9, [R1+0x20]", "FADD R7, R9, 1", "LDS R3, [R5+0x8]", "@P1 BRA `(.L_x_7)",
                                      "BAR.SYNC 0x0", "S2R R5, SR_TID.X", "EXIT"});
    const auto rows = diff_listings(before, after);
    EXPECT_EQ(describe(rows), "1 added, 1 removed, 1 changed; 1 only moved, 3 only renamed");
    EXPECT_THAT(to_text(rows, before, after),
                AllOf(HasSubstr("- LDS R3, [R0+0x4]\n+ LDS R3, [R5+0x8]\n"), HasSubstr("- FMUL"), HasSubstr("~ S2R")));
    EXPECT_EQ(describe(instruction_mix(before, after), 5), "BAR +1, FMUL -1");
    EXPECT_EQ(describe(diff_listings(before, before)), "identical");
}

TEST(Diff, HoldsEveryInstructionOfBothSidesOnceAndInOrder) {
    EXPECT_TRUE(rc::check([] {
        const auto listings = rc::gen::container<Listing>(
            rc::gen::map(rc::gen::element<std::string>("MOV R1, R2", "MOV R3, R4", "MOV R1, 0x1", "LDL R1, [", "FADD",
                                                       "@", "%r1 $", ""),
                         [](const std::string& text) { return ListingLine{text}; }));
        const Listing before = *listings;
        const Listing after = *listings;
        std::size_t next_before = 0;
        std::size_t next_after = 0;
        for (const DiffRow& row : diff_listings(before, after)) {
            RC_ASSERT(row.before.value_or(next_before) == next_before);
            RC_ASSERT(row.after.value_or(next_after) == next_after);
            next_before += row.before ? 1 : 0;
            next_after += row.after ? 1 : 0;
        }
        RC_ASSERT(std::pair(next_before, next_after) == std::pair(before.size(), after.size()));
    }));
}

TEST(Diff, OneNewStatementIsNotDrownedByTheRenamingThatFollowsIt) {
    const std::string source = job_of_file(sample_path("one-register")).source.text;
    const Build before = build_of(source);
    const Build after = build_of(replace_all(replace_all(source, "_smin_new", "_smin_renamed"), "  staged[i] = key_b;",
                                             "  staged[i] = key_b ^ 1;"));
    const auto ptx_of = [](const Build& build) { return list_ptx(build, build.kernels.at(1).symbol); };
    EXPECT_THAT(describe(diff_listings(ptx_of(before), ptx_of(after))), testing::StartsWith("1 added; "));
    const auto sass_of = [](const Build& build) {
        return must(list_sass(pool().toolchain(), build, build.kernels.at(1)));
    };
    const auto rows = diff_listings(sass_of(before), sass_of(after));
    EXPECT_THAT(std::ranges::count_if(rows, matters, &DiffRow::difference), AllOf(testing::Ge(1), testing::Le(8)))
        << describe(rows);
}

TEST(Comparison, ClaimsNoChangeInTimeThatIsWithinTheSpread) {
    EXPECT_EQ(change_in_time(summarize({10}), summarize({8})).difference, "-20%");
    EXPECT_EQ(change_in_time(summarize({9, 10, 11}), summarize({10.5})).difference, "+5%, a tie");
    const Change unknown = change_in_time(summarize({10}), std::nullopt);
    EXPECT_EQ(unknown.after + unknown.difference, "not measured");
}

}  // namespace
}  // namespace spillway::test
