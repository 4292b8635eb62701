#include <rapidcheck.h>

#include "engine/binary/fatbins.hpp"
#include "engine/compile/command_compiler.hpp"
#include "engine/experiment/python_text.hpp"
#include "engine/project/identity.hpp"
#include "engine/ptx/module.hpp"
#include "engine/system/shell.hpp"
#include "tests/support/support.hpp"

namespace spillway::test {
namespace {

TEST(CommandCompilers, AreToldFromTheirWordsAlone) {
    const auto kind = [](const std::string& command) {
        const auto words = shell_words(command);
        return compiler_of(words, "/nowhere", words.back(), "/nowhere/k.o").kind;
    };
    EXPECT_EQ(kind("sccache /usr/local/cuda/bin/nvcc -c k.cu"), CompilerKind::nvcc);
    EXPECT_EQ(kind("cmake -E env A=1 nvcc --x cu -c k.cpp"), CompilerKind::nvcc);
    EXPECT_EQ(kind("nvcc -arch=sm_80 -c k.cpp"), CompilerKind::host);
    EXPECT_EQ(kind("g++ -march=native -x c++ -c k.cpp"), CompilerKind::host);
    EXPECT_EQ(kind("/opt/kokkos/bin/nvcc_wrapper -c k.cpp"), CompilerKind::nvcc_wrapper);
    EXPECT_EQ(kind("g++ -extended-lambda -arch sm_80 -c k.cpp"), CompilerKind::nvcc_wrapper);
    EXPECT_EQ(kind("clang++ -xcuda -c k.cpp"), CompilerKind::other);
    EXPECT_EQ(kind("nvc++ -stdpar=gpu -c k.cpp"), CompilerKind::other);
    EXPECT_EQ(version_of_nvcc(pool().toolchain().nvcc), must(pool().versions()).nvcc);
}

TEST(StableSignatures, LeaveOutWhatChangesByItself) {
    EXPECT_EQ(stable_signature("each<run()::{lambda(int)#1}>(int)"),
              stable_signature("each<run()::{lambda(int)#12}>(int)"));
    EXPECT_EQ(stable_signature("cub::_V_300001_SM_800::k<thrust::THRUST_300001_SM_800_NS::plus>()"),
              stable_signature("cub::_V_300001_SM_800_900::k<thrust::THRUST_300001_SM_800_900_NS::plus>()"));
    EXPECT_NE(stable_signature("gemm_SM_80<1>()"), stable_signature("gemm_SM_90<1>()"));
}

TEST(Fatbins, AnyDamageLeavesThemInsideTheFile) {
    const Scratch scratch;
    const std::string whole = must(read_file(build_binary(scratch / "k.fatbin", {"-fatbin", "-arch=sm_90"})));
    EXPECT_THAT(find_device_code(whole).fatbins.at(0).cubins, ElementsAre(Arch{90}));
    EXPECT_TRUE(rc::check([&](char value) {
        std::string bytes = whole;
        bytes[*rc::gen::inRange(0, 96)] = value;
        for (const Fatbin& fatbin : find_device_code(bytes).fatbins)
            RC_ASSERT(fatbin.offset + fatbin.size <= bytes.size());
    }));
}

TEST(PythonText, KeepsPythonsMeaning) {
    Scope scope;
    scope.define("A", "3");
    for (const auto& [python, value] : std::vector<std::pair<std::string, double>>{{"(A - 7) % 3", 2},
                                                                                   {"-7 // 2", -4},
                                                                                   {"A / 2 // 1", 1},
                                                                                   {"A*-1", -3},
                                                                                   {"2**-1", 0.5},
                                                                                   {"-2**2", -4},
                                                                                   {"2**3**2", 512},
                                                                                   {"A - -1", 4},
                                                                                   {"A in (0,)", 0},
                                                                                   {"A not in []", 1},
                                                                                   {"(0 or A) * 2", 6},
                                                                                   {"(A and 5) + 1", 6},
                                                                                   {"1 < A < 3", 0}})
        EXPECT_EQ(must(scope.evaluate(must(from_python(python)))), value) << python;
}

TEST(Expressions, RefuseAChainOfComparisons) {
    EXPECT_THAT(error_of(Scope().evaluate("1 < 5 < 3")), HasSubstr("chains two comparisons"));
    EXPECT_THAT(error_of(Scope().evaluate("1 < 1 << 2")), HasSubstr("brackets"));
    EXPECT_EQ(must(Scope().evaluate("1 < (1 << 2) && 1 << 2 > 3 && (1 < 2) < 3")), 1);
}

TEST(PtxDirectives, TakeIntegersAsCWritesThem) {
    const PtxModule module = parse_ptx_module(".visible .entry k()\n.reqntid 0x80, 010, 1\n{\nret;\n}\n");
    EXPECT_THAT(module.entry_point("k").required_block.value(), ElementsAre(128, 8, 1));
}

}  // namespace
}  // namespace spillway::test
