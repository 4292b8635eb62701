// A project's file must give the figures that its own nvcc command gives.

#include <random>

#include "engine/compile/compile_commands.hpp"
#include "engine/compile/cubin.hpp"
#include "engine/compile/flags.hpp"
#include "engine/compile/ptxas_report.hpp"
#include "engine/results/json.hpp"
#include "engine/system/shell.hpp"
#include "tests/support/support.hpp"

namespace spillway::test {
namespace {

/// Each macro and header sets digits of the shared memory's size, and the other flags change the code.
constexpr const char* telling_kernel = R"(#include <which.h>
#include <device_launch_parameters.h>
extern "C" __device__ __device_builtin__ float sqrtf(float);
#ifndef A
#define A 0
#endif
#ifndef B
#define B 0
#endif
#ifndef FIRST
#define FIRST 0
#endif
#ifndef __CUDA_ARCH_SPECIFIC__
#define __CUDA_ARCH_SPECIFIC__ 0
#endif
#ifndef __CUDA_ARCH_FAMILY_SPECIFIC__
#define __CUDA_ARCH_FAMILY_SPECIFIC__ 0
#endif
extern "C" __global__ BOUNDS void k(float* p) {
    __shared__ volatile int s[1 + (A + 0) + 4 * (B + 0) + 16 * WHICH + 64 * FIRST + 256 * (char(-1) < 0)];
    s[threadIdx.x] = __cplusplus + __CUDA_ARCH__ + __CUDA_ARCH_SPECIFIC__ + 3 * __CUDA_ARCH_FAMILY_SPECIFIC__;
    float v[32];
#pragma unroll
    for (int i = 0; i < 32; ++i) v[i] = p[threadIdx.x + 64 * i];
#pragma unroll 1
    for (int round = 0; round < 9; ++round)
#pragma unroll
        for (int i = 0; i < 32; ++i) v[i] = v[i] * v[(i + 7) % 32] + 1;
#pragma unroll
    for (int i = 0; i < 32; ++i) p[threadIdx.x + 64 * i] = v[i];
    p[0] = sqrtf(p[1]) / p[2];
})";

/// One of each group may be on a command line; one of the first two always is.
const std::vector<std::vector<std::string>>& flag_groups() {
    static const std::vector<std::vector<std::string>> groups{
        {"-Ione,two", "-I two -I one", "-isystem two -Ione", "--include-path=two,one", "-I'th ree' -isystem=one",
         "-Ione -isystem one -Itwo", "--system-include one", "--include-path 'th ree'", "-I=two"},
        {"-DBOUNDS=", "-DBOUNDS=", "'-DBOUNDS=__launch_bounds__(1024)'", "-D 'BOUNDS=__maxnreg__(36)'"},
        {"-arch=sm_90", "-arch sm_80", "--gpu-architecture=sm_90a", "-gencode arch=compute_90a,code=sm_90a",
         "--generate-code=arch=compute_100f,code=[sm_100f]", "-gencode=arch=compute_80,code=sm_86",
         "-arch=compute_80 -code=sm_89", R"(-gencode 'arch=compute_120,code="sm_120"')"},
        {"-maxrregcount=32", "-maxrregcount 24", "--maxrregcount=40", "--maxrregcount 28", "-Xptxas -maxrregcount=32",
         "-Xptxas=--maxrregcount=30,-v", "--ptxas-options -maxrregcount,26"},
        {"-DA", "-DA=2,B", "-D A=3", "--define-macro=A=2,B=3", "--define-macro B=2", "-Xcompiler -DB=3", "-DA="},
        {"-UA", "-U B", "--undefine-macro=A,B", "-UA -DA=3", "-Xcompiler=-UA"},
        {"-include first.h", "--pre-include=first.h", "-include second.h,first.h", "--pre-include second.h"},
        {"--options-file more.rsp", "-optf=more.rsp", "--options-file=more.rsp,other.rsp"},
        {"-Xptxas=-O3,-v", "-Xptxas -O1", "--ptxas-options=--opt-level=2", "-Xptxas -dlcm=cg", "-Xptxas '-O1 -v'"},
        {"--use_fast_math", "-use_fast_math -prec-div=true", "--fmad false", "-ftz=true", "--prec-sqrt=false"},
        {"-std=c++20", "--std c++14", "-std c++17"},
        {"-Xcompiler=-fPIC,-funsigned-char", "-Xcompiler ''", "-O3", "-g", "--compiler-options=-Wall", "-lineinfo",
         "-forward-unknown-to-host-compiler -fno-signed-char", "--expt-relaxed-constexpr", "--diag-suppress=177,550"},
    };
    return groups;
}

class NvccParity : public testing::TestWithParam<unsigned> {
protected:
    /// Runs a command line in the scratch folder, with nvcc's host compiler set.
    [[nodiscard]] Finished shell(const std::string& line) const {
        const fs::path& host = pool().toolchain().host_compiler;
        return must(
            run({{"/usr/bin/env", "NVCC_CCBIN=" + (host.empty() ? "g++" : host.string()), "/bin/sh", "-c", line},
                 scratch / ""},
                Seconds(120)));
    }

    static Build build_as_project(const fs::path& database, const fs::path& source) {
        ProjectOptions project = must(read_compile_commands(database, source));
        project.options.arch = default_arch(project.options, none);
        return must(
            compile_job(pool(), as_built(must(make_job({source, must(read_file(source))}, {}, project.options, "")))));
    }

    Scratch scratch;
};

TEST_P(NvccParity, SeededCommandLinesGiveNvccsCodeAndFigures) {
    const fs::path source = scratch.write("k.cu", telling_kernel);
    scratch.write("one/which.h", "#define WHICH 1\n");
    scratch.write("two/which.h", "#define WHICH 2\n");
    scratch.write("th ree/which.h", "#define WHICH 3\n");
    scratch.write("first.h", "#undef FIRST\n#define FIRST 1\n");
    scratch.write("second.h", "#undef FIRST\n#define FIRST 2\n");
    scratch.write("more.rsp", "-DB=1\n-I\"th ree\"\n");
    scratch.write("other.rsp", "-UB --extra-device-vectorization");

    std::mt19937 random(GetParam());
    for (int count = 0; count < 25; ++count) {
        std::vector<std::string> flags;
        for (const auto& group : flag_groups())
            if (flags.size() < 2 || random() % 2 == 0) flags.push_back(group[random() % group.size()]);
        std::ranges::shuffle(flags, random);
        // Three quarters of a compile go to cuda_runtime.h, which changes nothing here. One line in five reads it.
        if (count % 5 != 0) flags.emplace_back("-D__CUDA_RUNTIME_H__");
        const std::string line = fmt("{} {} k.cu", pool().toolchain().nvcc.string(), join(flags, " "));
        SCOPED_TRACE(line);
        const Finished theirs = shell(line + " -cubin -Xptxas=-v -o k.cubin");
        ASSERT_EQ(theirs.status, 0) << theirs.output;
        const KernelReport wanted = parse_ptxas_report(theirs.output).kernels.at(0);

        const Json entry{{"directory", scratch / ""}, {"file", "k.cu"}, {"command", line + " -c -o k.o"}};
        const Build build =
            build_as_project(scratch.write("compile_commands.json", Json::array({entry}).dump()), source);
        ASSERT_TRUE(build.succeeded) << first_error(build);
        const Kernel& kernel = build.kernels.at(0);
        EXPECT_EQ(kernel.resources.registers, wanted.registers);
        EXPECT_EQ(kernel.resources.frame, wanted.frames.at("k"));
        EXPECT_EQ(kernel.resources.shared_bytes, wanted.shared_bytes);
        EXPECT_TRUE(code_identity(build.cubin, kernel) == code_identity(scratch.read("k.cubin"), kernel));
    }
}

INSTANTIATE_TEST_SUITE_P(Seeds, NvccParity, testing::Range(0U, 8U));

TEST_F(NvccParity, ACMakeProjectGivesTheFiguresOfItsDeviceLink) {
    fs::copy(case_file("linked"), scratch / "src");
    scratch.write("CMakeLists.txt", R"(cmake_minimum_required(VERSION 3.24)
        project(linked CUDA)
        add_library(linked src/caller.cu src/callee.cu)
        set_target_properties(linked PROPERTIES CUDA_SEPARABLE_COMPILATION ON CUDA_RESOLVE_DEVICE_SYMBOLS ON)
        target_compile_options(linked PRIVATE -maxrregcount=96 --use_fast_math)
        target_link_options(linked PRIVATE $<DEVICE_LINK:-Xnvlink=-v>))");
    const Finished theirs =
        shell(fmt("cmake -B build -G Ninja -DCMAKE_BUILD_TYPE=Release -DCMAKE_EXPORT_COMPILE_COMMANDS=ON "
                  "-DCMAKE_CUDA_ARCHITECTURES=80 -DCMAKE_CUDA_COMPILER={} && cmake --build build",
                  pool().toolchain().nvcc.string()));
    ASSERT_EQ(theirs.status, 0) << theirs.output;
    const Build build = build_as_project(scratch / "build/compile_commands.json", scratch / "src/caller.cu");
    const Kernel& kernel = build.kernels.at(0);
    EXPECT_EQ(build.options.arch.name(), "sm_80");
    EXPECT_THAT(theirs.output, HasSubstr(fmt("used {} registers, used 0 barriers, {} stack", kernel.resources.registers,
                                             kernel.stack.bytes.value())));
    EXPECT_FALSE(kernel.resources.is_lower_bound);
}

}  // namespace
}  // namespace spillway::test
