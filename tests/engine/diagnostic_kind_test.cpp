#include "engine/compile/diagnostics.hpp"
#include "tests/support/support.hpp"

namespace spillway::test {
namespace {

using KindAndSubject = std::pair<DiagnosticKind, std::string>;

std::vector<KindAndSubject> kinds_and_subjects(const std::vector<Diagnostic>& diagnostics) {
    std::vector<KindAndSubject> all;
    all.reserve(diagnostics.size());
    for (const Diagnostic& diagnostic : diagnostics) all.emplace_back(diagnostic.kind, diagnostic.subject);
    return all;
}

TEST(DiagnosticKinds, AreTheSameForBothCompilers) {
    using enum DiagnosticKind;
    for (const Compiler compiler : {Compiler::nvrtc, Compiler::nvcc}) {
        const auto said_of = [&](const std::string& source, CompileOptions options = {}) {
            options.compiler = compiler;
            return kinds_and_subjects(must(pool().compile({"/nowhere/test.cu", source}, options, {})).diagnostics);
        };
        EXPECT_THAT(said_of("__global__ void k(int* p) { *p = TILE; }"),
                    Contains(KindAndSubject(undefined_name, "TILE")));
        EXPECT_THAT(said_of("#include \"absent.h\"\n"), Contains(KindAndSubject(missing_header, "absent.h")));
        EXPECT_THAT(said_of("#define N 2\n__global__ void k() {}", {.defines = {{"N", "1"}}}),
                    Contains(KindAndSubject(redefined_macro, "N")));
        EXPECT_THAT(said_of("__global__ void k() {}", {.cap = 8}), Contains(KindAndSubject(cap_raised, "24")));
    }
}

TEST(DiagnosticKinds, ARemarkHasItsFunctionAndItsPtxLine) {
    using enum DiagnosticKind;
    const auto diagnostics = parse_diagnostics(
        "ptxas info    : (C7519) warpgroup.arrive is injected in around line 40 by compiler to allow use of "
        "registers in GMMA in function 'step'\n"
        "ptxas info    : (C7508) Potential Performance Loss: 'setmaxnreg' ignored; unable to determine register "
        "count at entry.\n"
        "ptxas info    : (C9999) Something new.\n"
        "a.cu(1): warning #550-D: variable \"wgmma\" was set but never used\n",
        {}, "a.cu");
    ASSERT_THAT(
        kinds_and_subjects(diagnostics),
        ElementsAre(KindAndSubject(wgmma_wait_injected, "step"), KindAndSubject(setmaxnreg_entry_count_unknown, ""),
                    KindAndSubject(other_remark, ""), KindAndSubject(other, "")));
    EXPECT_EQ(diagnostics[0].ptx_line, 40);
    EXPECT_TRUE(is_ignored_setmaxnreg(diagnostics[1].kind));
    EXPECT_FALSE(is_performance_remark(diagnostics[3].kind));
}

}  // namespace
}  // namespace spillway::test
