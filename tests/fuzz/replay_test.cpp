// Keeps the harnesses working between runs of scripts/fuzz.sh, and makes its seeds.

#include "engine/capture/capture_file.hpp"
#include "engine/capture/capture_json.hpp"
#include "engine/experiment/npy.hpp"
#include "engine/source/dwarf.hpp"
#include "engine/worker/frame.hpp"
#include "tests/fuzz/harnesses.hpp"
#include "tests/support/support.hpp"

namespace spillway::test {
namespace {

using Seeds = std::map<std::string_view, std::vector<std::string>>;

constexpr const char* seed_kernel = R"(#ifndef TILE
#define JOIN(a, b) a##b
#define FIRST(a, ...) a
#define TILE FIRST(JOIN(1, 6), 2)
#endif
namespace lab { constexpr int size = 2 * TILE; template <class T> __global__ void scale(T* p) { *p *= 2; } }
struct Base { short a[3]; };
struct View : Base { const float2* data; bool flag; };
__constant__ Base table[2];
extern __shared__ float tile[];
__device__ __noinline__ int f(int x) { return x < 2 ? table[x].a[0] : f(x - 2) * x + 1; }
extern "C" __global__ void __launch_bounds__(64) k(int* p, View v) {
    int unused, local[TILE] = {};
#pragma unroll 1
    for (int i = 0; i < p[1]; ++i) local[p[i] % TILE] += tile[threadIdx.x] * v.data[i].x;
    atomicAdd(p, f(local[*p]));
}
)";
constexpr const char* broken =
    "template <class T> __device__ T g() { return T::x + y; }\nglobal void k() { g<int>(); }\n";
constexpr const char* bad_assembly = "__global__ void k() { asm(\"nothing.b32;\"); }\n";

std::string together(const std::vector<std::string>& parts) {
    return join(parts, fuzz::separator);
}

void add_compiler_output(Seeds& seeds) {
    const Scratch scratch;
    const Toolchain& tools = pool().toolchain();
    const auto output_of = [&](const Command& command) { return must(run(command, Seconds(120))).output; };
    for (const std::string text : {broken, bad_assembly, seed_kernel}) {
        scratch.write("u.cu", fmt("#line 1 \"{}\"\n{}", fuzz::unit, text));
        Command nvcc{{tools.nvcc, "u.cu", "--keep", "-cubin", "-lineinfo", "-Xptxas=-v", "-arch=sm_90"}, scratch / ""};
        if (!tools.host_compiler.empty()) nvcc.arguments.push_back("-ccbin=" + tools.host_compiler.string());
        const std::string log = output_of(nvcc);
        seeds["report"].push_back(together({log, text, read_file(scratch / "u.ptx").value_or("")}));
        seeds["outline"].push_back(text);
    }
    const std::string ptx = scratch.read("u.ptx");
    const std::string code = output_of({{tools.nvdisasm, "-c", "-gi", "-gp", scratch / "u.cubin"}});
    const std::string table = output_of({{tools.nvdisasm, "-c", "-lrm", "narrow", scratch / "u.cubin"}});
    seeds["ptx"] = {ptx};
    seeds["cubin"] = {build_of("__global__ void __launch_bounds__(64) k(int* p) { *p = 1; }").cubin};
    seeds["sass"] = {together({code, "", ptx}), together({code.substr(0, 6000), table}),
                     together({"", "", "", scratch.read("u.cubin")})};
    // Short inputs run many times as often.
    constexpr std::size_t piece = 600;
    for (std::size_t at = 0; at < ptx.size(); at += piece)
        seeds["ptx"].push_back(fmt("\n.address_size 64\n.entry k(\n)\n{{\n{}\n}}\n", ptx.substr(at, piece)));
    for (std::size_t at = 0; at < code.size(); at += piece)
        seeds["sass"].push_back(
            together({code.substr(at, piece), "// | GPR |\n// | # 0123 |\n/*0000*/ // | 2 :^vx |"}));

    const std::string debug = build_of(seed_kernel, {.flags = {"-G"}}).ptx;
    seeds["signatures"] = {
        debug, together({std::string(before(debug, ".section")), dwarf::section_bytes(debug, ".debug_abbrev") + "INFO" +
                                                                     dwarf::section_bytes(debug, ".debug_info")})};
    std::string& compact = seeds["signatures"].emplace_back();
    for (const auto line : split(before(debug, ".section"), '\n'))
        if (line.contains(".entry ") || line.starts_with(".const ")) compact += fmt("{}\n", line);
    compact += together({"", std::string(after(seeds["signatures"][1], fuzz::separator))});
}

void add_messages(Seeds& seeds) {
    const Job job = job_of(seed_kernel);
    Build build = build_of(seed_kernel);
    const Interface interface = must(pool().describe(job.source, build));
    build.ptx.resize(40);
    build.cubin.resize(40);
    const Launch launch{build.cubin, "k", {.arguments = {{"12345678", {{0, 0}}}}}};
    const Workload workload{{{.name = "p", .runs = {{}}, .count = 4, .fill = {.min = 0.5}}}};
    for (const std::string& payload :
         {encode(Request(CompileJob{pool().toolchain(), job.source, {.defines = {{"A", "1"}}}})),
          encode(Request(Preparation{.workload = workload, .setup = launch})), encode(Request(Trial{launch})),
          encode(Request(Round{{launch}})), encode(Request(CountingTrial{launch})),
          encode(Reply(Traced<Build>{build, {{{"a.h", "1"}}}})), encode(Reply(Traced<Interface>{interface})),
          encode(Reply(Outcome{.samples_ms = {0.5, 1}})), encode(Reply(std::vector<Gpu>(1))),
          encode(Reply(Counted{{{1, 2, 3, 4}}})), encode(Reply(Error{}))})
        seeds["frames"].insert(seeds["frames"].end(),
                               {payload, must(make_frame(payload)), must(make_frame("r1234" + payload + "\n"))});
}

void add_arrays(Seeds& seeds) {
    for (const Scalar scalar : {Scalar::u8, Scalar::f16, Scalar::i32, Scalar::f64}) {
        const std::string file = to_npy({scalar, std::string(48, 'A')}, 3);
        seeds["npy"].insert(seeds["npy"].end(), {file, replace_all(replace_all(file, "False", "True "), "'<", "'>")});
    }
}

TEST(Fuzz, RealOutputKeepsEveryPromise) {
    Seeds seeds;
    add_compiler_output(seeds);
    add_messages(seeds);
    add_arrays(seeds);
    Capture described = must(read_capture(test_file("fixtures/capture-1.capture")));
    described.textures = {{1, {.shape = {.width = 8, .format = 32}}, 2}};
    seeds["capture"] = {must(read_file(test_file("fixtures/capture-1.capture"))), capture_json(described)};
    const auto corpus = environment_variable("SPILLWAY_FUZZ_SEEDS");
    for (const auto& [name, harness] : fuzz::harnesses()) {
        int number = 0;
        for (const std::string& seed : seeds.at(name)) {
            EXPECT_NO_THROW(harness(seed)) << name << ' ' << number;
            ++number;
            if (!corpus) continue;
            fs::create_directories(fs::path(*corpus) / name);
            must(write_file(fs::path(*corpus) / name / fmt("seed-{}", number), seed));
        }
    }
}

/// A file's name starts with that of its harness.
TEST(Fuzz, WhatOnceBrokeAParserNoLongerDoes) {
    for (const auto& file : fs::directory_iterator(test_file("fuzz/failures"))) {
        const std::string name = file.path().filename();
        const auto harness = std::ranges::find(fuzz::harnesses(), before(name, "-"), &fuzz::Harness::name);
        ASSERT_NE(harness, fuzz::harnesses().end()) << name;
        EXPECT_NO_THROW(harness->run(must(read_file(file)))) << name;
    }
}

}  // namespace
}  // namespace spillway::test
