#include "engine/source/forum_post.hpp"

#include <rapidcheck/gtest.h>

#include "engine/source/repairs.hpp"
#include "engine/source/stubs.hpp"
#include "tests/support/support.hpp"

namespace spillway::test {
namespace {

TEST(ForumPost, ProseIsNeverRepaired) {
    EXPECT_THAT(find_repairs("Why is shared memory slow?"), testing::IsEmpty());
    const std::string prose = "I don\u2019t think \u201Cglobal memory reads\u201D are the whole problem here.\n";
    EXPECT_EQ(repaired(prose + "global void k() {}\n"), prose + "__global__ void k() {}\n");
}

TEST(ForumPost, OnlyItsCodeIsKept) {
    const std::string code = R"(#define TWICE(x) \
    (x) + (x)
/* Here are four plain
   words in a row, twice over. */
template <int N>
__global__ void
k(float* p,
  int n)
{
    return;
}
)";
    EXPECT_EQ(only_code("Hello,\nthis is what I have so far (see below):\n```cpp\n" + code +
                        "```\nI launch it like this; it is slow\nk<2><<<1, 32>>>(p, n);\n#1 problem\nRegards,\nSam\n"),
              code);
}

TEST(ForumPost, AStatementOutlivesTheRemarkOrTheTagBesideIt) {
    EXPECT_EQ(repaired(only_code(R"(It looks like this: [code]__global__ void k(float* a) {
    a[0] += 1;   <-- this costs two registers; why?
    a[1] *= 2;  (this is where it goes wrong)
    syncthreads();
}[/code] The results are as follows:
1) neither: 6 regs
)")),
              "__global__ void k(float* a) {\n    a[0] += 1;\n    a[1] *= 2;\n    __syncthreads();\n}\n");
}

TEST(ForumPost, NoSourceIsTakenForOne) {
    EXPECT_EQ(
        first_prose_line(
            "/ a comment that lost a slash\nvoid f() {\n printf(the quote was left out\");\n if a and b or not c\n}"),
        0);
    for (const auto& entry : fs::recursive_directory_iterator(test_file("")))
        if (entry.path().extension() == ".cu" || entry.path().extension() == ".cuh") {
            EXPECT_EQ(first_prose_line(must(read_file(entry.path()))), 0) << entry.path();
        }
    EXPECT_EQ(first_prose_line("__device__ int f(int* table, int code) { return table[code]; }"), 0);
}

RC_GTEST_PROP(ForumPost, BlankingKeepsEveryOffset, ()) {
    const auto parts = *rc::gen::container<std::vector<std::string>>(rc::gen::element<std::string>(
        "word ", "int ", "\n", "{", "}", "(", ";", "/*", "*/", "'", "[code]", "```", "\\", "#if", "?"));
    const std::string text = join(parts, "");
    const std::string blanked = with_prose_blanked(text);
    RC_ASSERT(blanked.size() == text.size());
    for (const auto& [now, was] : std::views::zip(blanked, text)) RC_ASSERT(now == was || (now == ' ' && was != '\n'));
}

TEST(Stubs, MembersAndResultsFitTheirUse) {
    const std::string text = "__global__ void k(Field f, float* p) { float3 g = gradient(f); *p = f.ex[f.n] * g.x; }";
    EXPECT_TRUE(build_of(with_stubs(text, stubs_for(text, {"Field", "gradient"}))).succeeded);
}

TEST(Stubs, EachUnknownNameGetsOneOfItsKind) {
    const std::string text = R"(__global__ void k(Particle* all, real step) {
    __shared__ real near[TILE][TILE];
    near[threadIdx.x][0] = all[threadIdx.x].mass * step + weights[count] + pull(step, TILE * step);
    all->speed = near[1][0] + later();
}
__device__ float later() { return 1; })";
    const auto stubs = stubs_for(text, {"Particle", "real", "TILE", "weights", "count", "pull", "later"});
    std::vector<std::string> definitions;
    definitions.reserve(stubs.size());
    for (const Stub& stub : stubs) definitions.emplace_back(before(stub.definition, "  // STUB"));
    EXPECT_THAT(definitions,
                testing::UnorderedElementsAre("struct Particle { float mass; float speed; };", "typedef float real;",
                                              "#define TILE 32", "__device__ float weights[1024];",
                                              "__device__ int count;", HasSubstr("int pull(A...)")));
    const Build build = build_of("__device__ float later();\n" + with_stubs(text, stubs));
    EXPECT_TRUE(build.succeeded);
    EXPECT_THAT(to_string(build.diagnostics.back()), HasSubstr("leave out the real code"));
}

}  // namespace
}  // namespace spillway::test
