#include "engine/listing/link_index.hpp"
#include "engine/listing/ptx.hpp"
#include "engine/listing/sass.hpp"
#include "tests/support/support.hpp"

namespace spillway::test {
namespace {

const ListingLine& line_with(const Listing& listing, std::string_view text) {
    const auto found = std::ranges::find_if(listing, [&](const ListingLine& line) { return line.text.contains(text); });
    if (found == listing.end()) throw std::runtime_error(fmt("No line has {}:\n{}", text, to_text(listing)));
    return *found;
}

TEST(Listing, LinksSourcePtxAndSassThroughInlinedFunctions) {
    const Scratch scratch;
    scratch.write("square.cuh", "\n__device__ inline float square(float x) { return fmaf(x, x, 2); }");
    const Source source{scratch / "main.cu", R"(#include "square.cuh"
__device__ float outer(float x) {
    return square(x);
}
__global__ void other(double* p) { *p += 1; }
__global__ void k(float* p) {
    p[0] = outer(p[1]);
})"};
    for (const Compiler compiler : {Compiler::nvrtc, Compiler::nvcc}) {
        const Build build = must(pool().compile(source, {.compiler = compiler}));
        const Kernel& kernel = *must(find_kernel(build, "k"));
        const Listing ptx = list_ptx(build, kernel.symbol);
        const Listing sass = must(list_sass(pool().toolchain(), build, kernel));
        const ListingLine& fma = line_with(ptx, "fma.rn.f32");
        const ListingLine& ffma = line_with(sass, "FFMA");
        for (const ListingLine* line : {&fma, &ffma}) {
            EXPECT_THAT(*line->origin, ElementsAre(Location{3, scratch / "square.cuh", 2}, Location{3}, Location{7}));
            EXPECT_EQ(linked(*line, {{Location{7}}}), Linked::by_source);
            EXPECT_EQ(linked(*line, {{Location{6}}}), Linked::no);
        }
        EXPECT_EQ(&ptx.at(LinkIndex(ptx).first(link_of(ffma)).value()), &fma);
        EXPECT_EQ(&sass.at(LinkIndex(sass).first(link_of(fma)).value()), &ffma);
        EXPECT_THAT(to_text(sass) + to_text(ptx), AllOf(Not(HasSubstr("DADD")), Not(HasSubstr("f64"))));
    }
}

TEST(Listing, MarksLocalMemoryAndIncludesCallees) {
    for (const bool relocatable : {false, true}) {
        const Build build = build_of(
            "__device__ __noinline__ float pick(float* p, int i) {\n float a[20];\n for (int k = 0; k < 20; ++k) a[k] "
            "= p[k];\n"
            " return a[i];\n}\n__global__ void k(float* p, int i) { *p = pick(p, i); }",
            {.relocatable = relocatable});
        const Kernel& kernel = build.kernels.at(0);
        const Listing sass = must(list_sass(pool().toolchain(), build, kernel));
        EXPECT_EQ(line_with(sass, "STL").local, LocalAccess::store);
        EXPECT_EQ(line_with(sass, "LDL").local, LocalAccess::load);
        EXPECT_EQ(line_with(sass, "LDL").location(), Location{4});
        EXPECT_EQ(line_with(sass, "STG").local, LocalAccess::none);
        EXPECT_EQ(line_with(list_ptx(build, kernel.symbol), "ld.local").local, LocalAccess::load);
    }
}

TEST(Listing, SpillInstructionsAddUpToTheReportedBytes) {
    Job job = job_of_file(sgemm_path());
    job.options.cap = 64;
    const Build build = must(compile_job(pool(), job));
    std::map<LocalAccess, int> bytes;
    for (const ListingLine& line : must(list_sass(pool().toolchain(), build, build.kernels.at(0))))
        bytes[line.local] += line.text.contains(".128") ? 16 : line.text.contains(".64") ? 8 : 4;
    EXPECT_EQ(bytes[LocalAccess::store], 1492);
    EXPECT_EQ(bytes[LocalAccess::load], 1344);
}

TEST(Listing, AMissingDisassemblerIsNamed) {
    const Build build = build_of("__global__ void k() {}");
    EXPECT_THAT(error_of(list_sass({}, build, build.kernels.at(0))), HasSubstr("cuda-nvdisasm"));
}

}  // namespace
}  // namespace spillway::test
