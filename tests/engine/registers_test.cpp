#include "engine/compile/cubin_sections.hpp"
#include "engine/listing/flow.hpp"
#include "engine/listing/instruction.hpp"
#include "engine/listing/local_memory.hpp"
#include "engine/listing/loops.hpp"
#include "engine/listing/opcodes.hpp"
#include "engine/listing/sass.hpp"
#include "tests/support/support.hpp"

namespace spillway::test {
namespace {

struct Disassembled {
    Build build;
    Listing sass;
    Pressure pressure;

    explicit Disassembled(const std::string& source, const CompileOptions& options = {})
        : build(build_of(source, options)),
          sass(must(list_sass(pool().toolchain(), build, build.kernels.at(0)))),
          pressure(must(list_pressure(pool().toolchain(), build, build.kernels.at(0), sass))) {}

    [[nodiscard]] std::size_t row_of(std::string_view mnemonic) const {
        return std::ranges::find(sass, mnemonic, [](const ListingLine& line) { return mnemonic_of(line.text); }) -
               sass.begin();
    }

    [[nodiscard]] std::map<int, std::size_t> live_at(std::size_t row) const {
        std::map<int, std::size_t> counts;
        for (const auto& [location, registers] : live_values(sass, pressure, row))
            counts[location.line()] += registers.count();
        return counts;
    }
};

std::set<std::pair<int, LocalCause>> causes_in(const Listing& sass) {
    std::set<std::pair<int, LocalCause>> causes;
    for (const LocalUse& use : local_uses(sass)) causes.emplace(use.location.line(), use.cause);
    return causes;
}

TEST(Pressure, NamesTheLinesWhoseValuesCrossABarrier) {
    const Disassembled code(R"(__global__ void k(float4* p, float* q) {
        float4 kept = p[threadIdx.x];
        float used = q[threadIdx.x];
        q[threadIdx.x] = used * used;
        __syncthreads();
        q[0] = kept.x * q[1] + kept.y * q[2] + kept.z * q[3] + kept.w * q[4];
    })");
    const auto live = code.live_at(code.row_of("BAR"));
    EXPECT_GE(live.at(2), 4U);
    EXPECT_EQ(live.at(0), 1U);  // the stack pointer
    EXPECT_FALSE(live.contains(4));
}

TEST(Pressure, OneRunOfNvdisasmGivesEachKernelWhatItsOwnWould) {
    const Build build = build_of(R"(__device__ __noinline__ float f(float x) { return x * x + 1; }
        __global__ void a(float* p) { *p = f(*p); }
        __global__ void ab(double* p) { *p += p[1]; }
        __global__ void b(float* p) { p[1] = f(p[2]) + f(p[3]); })");
    const std::vector kernels{&build.kernels.at(2), &build.kernels.at(0), &build.kernels.at(1)};
    const auto all = must(disassemble(pool().toolchain(), build, kernels, WithPressure::yes));
    for (std::size_t i = 0; i < kernels.size(); ++i) {
        const Listing alone = must(list_sass(pool().toolchain(), build, *kernels[i]));
        EXPECT_EQ(to_text(all.at(i).sass), to_text(alone));
        EXPECT_EQ(peaks_by_line(all[i].sass, all[i].pressure),
                  peaks_by_line(alone, must(list_pressure(pool().toolchain(), build, *kernels[i], alone))));
    }
}

TEST(Pressure, TheSgemmsAccumulatorsAreLiveAtItsPeak) {
    const Disassembled code(job_of_file(sgemm_path()).source.text);
    const std::size_t peak = peak_row(code.pressure).value();
    const int most = code.pressure[peak].count();
    EXPECT_THAT(most, AllOf(testing::Gt(90), testing::Le(102)));
    EXPECT_EQ(peaks_by_line(code.sass, code.pressure).at({24}), most);
    std::size_t total = 0;
    for (const auto& [line, count] : code.live_at(peak)) total += count;
    EXPECT_EQ(total, most);
    EXPECT_GE(code.live_at(peak).at(24), 64U);

    const RegisterUse& load = code.pressure.at(code.row_of("LDS"));
    EXPECT_EQ(load.written.count(), 4U) << code.sass[code.row_of("LDS")].text;
    EXPECT_EQ(load.read.count(), 1U);
    const auto depths = loop_depths(code.sass);
    EXPECT_EQ(std::pair(depths.at(code.row_of("FFMA")), depths.at(code.row_of("STG"))), std::pair(1, 0));
    EXPECT_EQ(depths.back(), 0);
}

TEST(Pressure, EveryCountIsTheOneThatNvdisasmPrints) {
    for (const bool relocatable : {false, true}) {
        const Disassembled code(R"(__device__ __noinline__ float f(float* p) { return p[1] / p[2]; }
                                   __global__ void k(float* p) { p[threadIdx.x] = f(p) + p[7]; })",
                                {.arch = {relocatable ? 120 : 75}, .relocatable = relocatable});
        const Scratch scratch;
        const Finished printed =
            must(run({{pool().toolchain().nvdisasm, "-c", "-lrm", "count", scratch.write("a.cubin", code.build.cubin)}},
                     Seconds(60)));
        std::multiset<int> wanted;
        for (const auto line : split(printed.output, '\n'))
            if (const auto count = leading_integer(after(line, "// |")); count && trim(line).starts_with("/*"))
                wanted.insert(*count);
        std::multiset<int> got;
        for (const RegisterUse& use : code.pressure)
            if (use.count() > 0) got.insert(use.count());
        EXPECT_GT(got.size(), 20U);
        EXPECT_TRUE(std::ranges::includes(wanted, got));
        if (!relocatable) {
            EXPECT_EQ(got, wanted);
        }
    }
}

std::string text_of_case(const std::string& name) {
    return must(read_file(case_file(name)));
}

TEST(Pressure, IsKnownWithAll255Registers) {
    for (const int capability : {80, 90, 120}) {
        const Disassembled code(text_of_case("all-registers/k.cu"), {.arch = {capability}});
        ASSERT_EQ(code.build.kernels[0].resources.registers, 255);
        EXPECT_THAT(code.pressure[peak_row(code.pressure).value()].count(), AllOf(testing::Ge(250), testing::Le(253)));
    }
}

TEST(Pressure, IsKnownInACubinWithTheElfHeaderOfCuda12) {
    const Disassembled code(job_of_file(sgemm_path()).source.text);
    Build old = code.build;
    auto header = read_at<Elf64_Ehdr>(old.cubin, 0);
    header.e_ident[EI_OSABI] = 0x33;
    header.e_ident[EI_ABIVERSION] = 7;
    header.e_version = 128;
    header.e_flags = 0x5A'055A;
    std::memcpy(old.cubin.data(), &header, sizeof header);
    const Pressure pressure = must(list_pressure(pool().toolchain(), old, old.kernels[0], code.sass));
    EXPECT_EQ(peaks_by_line(code.sass, pressure), peaks_by_line(code.sass, code.pressure));
}

TEST(Loops, AnOuterLoopAndItsSpillsAreFoundOnEveryArchitecture) {
    for (const int capability : {75, 80, 86, 89, 90}) {
        const Disassembled code(text_of_case("outer-loop/k.cu"), {.arch = {capability}, .cap = 24});
        const auto loops = summarize_loops(code.sass);
        ASSERT_EQ(loops.size(), 2U) << capability;
        EXPECT_NEAR(loops[0].instructions, 690, 25) << capability;
        EXPECT_GT(loops[0].spill_loads, 0) << capability;
        EXPECT_EQ(loops[1].depth, 2) << capability;
        EXPECT_GE(code.pressure.at(loops[1].head + 1).count(), 18) << "the array stays live on sm_" << capability;
    }
}

TEST(Pressure, ARegisterIsFoundUnderThePointer) {
    constexpr std::string_view text = "LDG.E R12, desc[UR4][R2.64+0x10]";
    EXPECT_EQ(register_at(text, text.find("12")), 12);
    EXPECT_EQ(register_at(text, text.find("R2")), 2);
    for (const auto other : {"UR4", "LDG", ",", "0x10"}) EXPECT_EQ(register_at(text, text.find(other)), std::nullopt);
    EXPECT_EQ(to_string(RegisterSet(0b1111'0101)), "R0, R2, R4-R7");
}

constexpr const char* three_causes = R"(__device__ int fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }
__global__ void k(float* p, int n) {
    float a[16];
    for (int i = 0; i < 16; ++i) a[i] = p[i + threadIdx.x];
    float x = a[n];
    if (n == 3) printf("%f\n", x);
    p[threadIdx.x] = x + fib(n);
})";

TEST(LocalMemory, IsToldApartByCause) {
    using enum LocalCause;
    EXPECT_THAT(causes_in(Disassembled(three_causes).sass),
                ElementsAre(std::pair(1, call), std::pair(4, array), std::pair(5, array), std::pair(6, call)));
}

TEST(LocalMemory, PrintfsArgumentsAreACallWhereverTheyAreComputed) {
    const Disassembled code(text_of_case("cold-printf/k.cu"),
                            {.compiler = Compiler::nvcc, .defines = {{"CHATTY", "1"}}});
    EXPECT_THAT(causes_in(code.sass), ElementsAre(std::pair(8, LocalCause::call)));
}

TEST(LocalMemory, AMathFunctionsSlowPathIsToldFromAnArrayOnTheSameLine) {
    using enum LocalCause;
    for (const int capability : {75, 90, 120}) {
        const Disassembled code(R"(__global__ void k(float* p, double* q, int n) {
            float a[40];
            for (int i = 0; i < 40; ++i) a[i] = p[i + threadIdx.x];
            p[0] = j0f(p[1]);
            p[2] = sinf(p[3]) + a[n];
            *q = sin(*q);
        })",
                                {.arch = {capability}});
        auto causes = causes_in(code.sass);
        std::erase_if(causes, [](const auto& entry) { return entry.second == math && entry.first != 5; });
        EXPECT_THAT(causes, ElementsAre(std::pair(3, array), std::pair(5, array), std::pair(5, math))) << capability;
    }
}

TEST(LocalMemory, AVariableWhoseAddressIsPassedIsNoIndexedArray) {
    const Disassembled code(R"(__device__ __noinline__ void add(float* sum, float x) { sum[0] += x; sum[1] *= x; }
        __global__ void k(float* p) { float sum[2] = {p[0], p[1]}; add(sum, p[2]); *p = sum[0] - sum[1]; })");
    EXPECT_THAT(causes_in(code.sass),
                ElementsAre(std::pair(1, LocalCause::variable), std::pair(2, LocalCause::variable)));
}

TEST(LocalMemory, HasNoKnownCauseWithoutThePtx) {
    Build binary = build_of(three_causes);
    binary.ptx.clear();
    const auto uses = local_uses(must(list_sass(pool().toolchain(), binary, binary.kernels[0])));
    EXPECT_THAT(uses, AllOf(Not(IsEmpty()), testing::Each(testing::Field(&LocalUse::cause, LocalCause::unknown))));
}

TEST(LocalMemory, SpillsAddUpToWhatPtxasReportsWithOrWithoutItsMarks) {
    std::string source = job_of_file(sgemm_path()).source.text;
    source = replace_all(
        source, "  for (int i = 0; i < TM; ++i)\n    for",
        "  float t[40]; for (int i = 0; i < 40; ++i) t[i] = A[i]; *C = t[n];\n  for (int i = 0; i < TM; ++i)\n    for");
    Disassembled code(source, {.cap = 80});
    const Frame& frame = code.build.kernels[0].resources.frame;
    for (const bool has_marks : {true, false}) {
        if (!has_marks)
            explain_local_accesses(code.sass, code.build.kernels[0], parse_ptx_module(code.build.ptx),
                                   split(code.build.ptx, '\n'), std::nullopt);
        int loaded = 0;
        for (const ListingLine& line : code.sass)
            if (line.cause == LocalCause::spill && line.local == LocalAccess::load)
                loaded += opcode_of(line.text).contains(".128") ? 16 : opcode_of(line.text).contains(".64") ? 8 : 4;
        EXPECT_EQ(loaded, frame.spill_load_bytes);
        EXPECT_THAT(causes_in(code.sass), Contains(std::pair(27, LocalCause::array)));
    }
}

TEST(Opcodes, EveryOneInTheTestKernelsIsExplained) {
    std::set<std::string> unexplained;
    for (const int capability : {75, 90, 120})
        for (const std::string& source : {job_of_file(sgemm_path()).source.text, std::string(three_causes),
                                          job_of_file(sample_path("one-register")).source.text,
                                          job_of_file(sample_path("field-update")).source.text}) {
            const Build build = build_of(source, {.arch = {capability}});
            for (const ListingLine& line : must(list_sass(pool().toolchain(), build, build.kernels.at(0))))
                if (line.address && explain_opcode(line.text).empty()) unexplained.emplace(mnemonic_of(line.text));
        }
    EXPECT_THAT(unexplained, IsEmpty());
    EXPECT_THAT(explain_opcode("@!P1 LDS.128 R4, [R2]"),
                AllOf(HasSubstr("shared memory"), HasSubstr("four registers"), HasSubstr("P1 is false")));
    EXPECT_THAT(explain_opcode("UIADD3 UR4, UR4, 0x1, URZ"), HasSubstr("uniform"));
    EXPECT_EQ(explain_opcode("NEVERHEARD R1"), "");
}

}  // namespace
}  // namespace spillway::test
