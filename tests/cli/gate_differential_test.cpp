// Seeded projects are built for real, and 'check' must agree with what cuobjdump finds in the build.

#include <random>

#include "tests/cli/building.hpp"

namespace spillway::test {
namespace {

class GateDifferential : public Building, public testing::WithParamInterface<int> {
protected:
    std::string one_of(const std::vector<std::string>& choices) { return choices.at(random_() % choices.size()); }

    /// The kernel offends if BIG is defined, and in some projects only from sm_90 on.
    void write_sources(const std::string& file, bool calls_other_file) {
        const std::string body = fmt("\n#if defined(BIG){}\n{}\n#endif\np[1] += 1;",
                                     one_of({"", "", " && __CUDA_ARCH__ >= 900"}), local_array);
        scratch.write("src/plant.h", fmt("#define HEAD {}\n", calls_other_file ? "__device__ __noinline__ void work"
                                                                               : "__global__ void planted"));
        scratch.write(file, fmt("#include <plant.h>\nHEAD(float* p) {{ {} }}\n", body));
        scratch.write("src/main.cu", calls_other_file
                                         ? "__device__ void work(float* p);\n__global__ void k(float* p) { work(p); }\n"
                                           "int main() { k<<<1, 1>>>(nullptr); }\n"
                                         : clean_kernel() + "int main() {}\n");
        scratch.write("big.rsp", "-DBIG\n");
        fs::permissions(scratch.write("nvcc_wrapper", fmt("#!/bin/sh\nexec {} -x cu \"$@\"\n", nvcc())),
                        fs::perms::owner_all);
    }

    bool offends(const std::string& binaries) {
        const std::string usage =
            shell(fmt("for f in {}; do {} -res-usage $f; done", binaries, pool().toolchain().cuobjdump.string()));
        EXPECT_THAT(usage, HasSubstr("STACK:"));
        return replace_all(usage, "STACK:0 ", "").contains("STACK:");
    }

private:
    std::mt19937 random_{static_cast<unsigned>(GetParam())};
};

TEST_P(GateDifferential, FailsExactlyWhereTheBuildOffends) {
    const std::string linking = one_of({"whole", "whole", "whole", "rdc", "lto"});
    const bool is_whole = linking == "whole";
    std::string compiler = one_of({"nvcc", "launcher", "wrapper", "clang"});
    const auto clang = find_on_path("clang++-22");
    if (compiler == "clang" && (!clang || !is_whole)) compiler = "nvcc";
    const std::string file = one_of({"src/plant.cu", "src/plant.cpp"});
    write_sources(file, !is_whole);

    const std::string target =
        linking == "lto" ? one_of({"-arch=sm_80 -dlto", "-arch=sm_90 -dlto"})
                         : one_of({"-arch=sm_80", "--gpu-architecture sm_90",
                                   "-gencode arch=compute_80,code=sm_80 -gencode=arch=compute_90,code=sm_90"});
    const std::string common = fmt("{} {} -Isrc", target, is_whole ? "-c" : one_of({"-dc", "-rdc=true -c"}));
    std::string command;
    if (compiler == "clang") {
        command =
            fmt("{} {} --cuda-path={} --cuda-gpu-arch={} -Wno-unknown-cuda-version -O3 -Isrc -c {}", clang->string(),
                one_of({"-x cuda", "-xcuda"}), (pool().toolchain().root / "targets/x86_64-linux").string(),
                one_of({"sm_80", "sm_90"}), one_of({"", "-DBIG", "@big.rsp"}));
    } else {
        command = fmt("{} {} {}",
                      compiler == "wrapper" ? "./nvcc_wrapper"
                                            : fmt("{}{} {}", compiler == "launcher" ? "env " : "", nvcc(),
                                                  one_of({"-x cu", "--x cu", "-x=cu"})),
                      common,
                      one_of({"", "-DBIG -UBIG", "-DBIG", "--define-macro BIG", "--options-file big.rsp",
                              "-Xcompiler @big.rsp", "-Xcicc -O3 -DBIG"}));
    }
    std::vector<std::pair<std::string, std::string>> entries{
        {"src/main.cu", fmt("{} {} src/main.cu -o main.o", nvcc(), common)},
        {file, fmt("{} {} -o plant.o", command, file)}};
    const bool is_built_twice = is_whole && one_of({"once", "once", "twice"}) == "twice";
    if (is_built_twice) entries.emplace(entries.begin(), file, fmt("{} -x cu {} {} -o first.o", nvcc(), common, file));
    write_database(entries);
    for (const auto& [source, its_command] : entries) shell(its_command);
    const std::string objects = is_built_twice ? "first.o main.o plant.o" : "main.o plant.o";
    if (!is_whole) shell(fmt("{0} {1} -dlink {2} -o link.o; {0} {1} {2} -o program", nvcc(), target, objects));
    shell(fmt("{} -lib {} -o all.a", nvcc(), objects + (is_whole ? "" : " link.o")));

    const std::string input = one_of({"compile_commands.json", "src", is_whole ? file : "src/main.cu", "all.a"});
    const bool is_offending = offends(is_whole ? objects : "program");
    SCOPED_TRACE(fmt("check {}\n{}", input, scratch.read("compile_commands.json")));
    const int status = spillway({"check", input, "--max-local=0", "--json"});
    ASSERT_EQ(status, is_offending ? 1 : 0) << output << errors;
    EXPECT_THAT(json::parse(output).at("not_judged"), IsEmpty());
    std::cout << "gate: " << linking << " " << compiler << (is_offending ? " offends\n" : " is clean\n");
}

INSTANTIATE_TEST_SUITE_P(
    Seeds, GateDifferential,
    testing::Range(0, to_integer(environment_variable("SPILLWAY_GATE_PROJECTS").value_or("")).value_or(4)));

}  // namespace
}  // namespace spillway::test
