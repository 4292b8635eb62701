#include <set>

#include "tests/cli/cli.hpp"

namespace spillway::test {
namespace {

class Binaries : public Cli {
protected:
    std::string build(const std::string& name, const std::vector<std::string>& flags) {
        return build_binary(scratch / name, flags);
    }

    json kernels_of(std::vector<std::string> arguments) {
        arguments.insert(arguments.begin(), {"inspect", "--json"});
        EXPECT_EQ(spillway(arguments), 0) << errors;
        return json::parse(output).at("kernels");
    }

    /// "sm_90 SYMBOL REG:8 STACK:0 SHARED:0" for each kernel.
    static std::multiset<std::string> as_cuobjdump_has_it(const std::string& file) {
        std::multiset<std::string> kernels;
        std::string_view arch = "sm_90";  // which it does not print for a cubin
        std::string_view symbol;
        const std::string listing = must(run({{pool().toolchain().cuobjdump, "-res-usage", file}}, Seconds(60))).output;
        for (const auto line : split(listing, '\n')) {
            if (line.starts_with("arch = ")) arch = after(line, "= ");
            if (line.starts_with(" Function ")) symbol = before(after(line, "Function "), ":");
            if (line.contains("CONSTANT[0]"))
                kernels.insert(fmt("{} {} {}", arch, symbol, trim(before(line, "LOCAL"))));
        }
        return kernels;
    }
};

TEST_F(Binaries, EveryKindHasCuobjdumpsFigures) {
    const std::string both = "-gencode=arch=compute_80,code=[sm_80,sm_86]";
    const std::vector<std::pair<std::string, std::vector<std::string>>> kinds{
        {"no ending", {"-cubin", "-arch=sm_90", "-DLIVE=64"}},
        {"k.fatbin", {"-fatbin", both}},
        {"libk.a", {"-lib", "-arch=sm_120"}},
        {"relocatable.o", {"-dc", "-arch=sm_90a"}},
        {"libk.so", {"-shared", "-Xcompiler=-fPIC", "-rdc=true", "-arch=sm_90"}}};
    for (const auto& [name, flags] : kinds) {
        const std::string file = build(replace_all(name, " ", "-"), flags);
        std::multiset<std::string> ours;
        for (const json& kernel : kernels_of({file})) {
            ours.insert(fmt("{} {} REG:{} STACK:{} SHARED:{}", kernel.at("arch").get<std::string>(),
                            kernel.at("symbol").get<std::string>(), kernel.at("registers").dump(),
                            replace_all(kernel.at("stack_bytes").dump(), "null", "UNKNOWN"),
                            kernel.at("shared_bytes").dump()));
            expect_keys(kernel,
                        {{"file", file}, {"spill_store_bytes", nullptr}, {"lower_bound", name == "relocatable.o"}});
        }
        EXPECT_GE(ours.size(), 4U) << name;
        EXPECT_EQ(ours, as_cuobjdump_has_it(file)) << name;
        EXPECT_EQ(json::parse(output).at("compiler"), nullptr);
    }
}

TEST_F(Binaries, OccupancyIsThatOfTheSource) {
    const json built = kernels_of({build("k.cubin", {"-cubin", "-arch=sm_90"})});
    const json compiled = kernels_of({case_file("binaries/kernels.cu"), "--compiler=nvcc"});
    ASSERT_EQ(built.size(), compiled.size());
    for (std::size_t i = 0; i < built.size(); ++i)
        for (const char* key : {"name", "block", "barriers", "occupancy", "limiters"})
            EXPECT_EQ(built[i].at(key), compiled[i].at(key)) << key;
    // With the reserved kilobyte counted twice, five blocks would fit.
    expect_keys(built.back(), {{"name", "tile<9400>"}, {"blocks_per_sm", 6}, {"reserved_shared_bytes", 1024}});
}

TEST_F(Binaries, ARecursiveKernelNeverPassesForHavingNoStack) {
    EXPECT_EQ(spillway({"check", build("k.cubin", {"-cubin", "-arch=sm_90"}), "--max-local=0"}), 1);
    EXPECT_THAT(output, AllOf(HasSubstr("k.cubin: error: recurses has a stack with no bound"), HasSubstr("1 error")));
}

TEST_F(Binaries, FiltersChooseWhatIsListed) {
    const std::string file = build("k.o", {"-c", "-gencode=arch=compute_80,code=[sm_80,sm_86]"});
    EXPECT_EQ(kernels_of({file, "--arch=sm_86"}).size(), 4U);
    EXPECT_EQ(kernels_of({file, "--kernel=tile"}).size(), 4U);
    const json one = kernels_of({file, "--arch=sm_86", "--kernel=<94*", "--sass"});
    ASSERT_EQ(one.size(), 1U);
    EXPECT_THAT(one[0].at("sass").get<std::string>(), AllOf(HasSubstr("_Z4tileILi9400E"), HasSubstr("BAR.SYNC")));
    for (const auto& [option, cause] : {std::pair{"--arch=sm_75", "It has code for sm_80, sm_86"},
                                        {"--kernel=tiel", "No kernel matches 'tiel'"},
                                        {"--cap=32", "already compiled"}}) {
        EXPECT_EQ(spillway({"inspect", file, option}), 2);
        EXPECT_THAT(errors, HasSubstr(cause));
    }
}

TEST_F(Binaries, WhatCannotBeReadSaysWhy) {
    const auto refusal = [&](const std::string& command, const std::string& file) {
        EXPECT_EQ(spillway({command, file}), 2) << file;
        return errors;
    };
    EXPECT_THAT(refusal("inspect", "/usr/bin/env"), HasSubstr("has no device code"));
    for (const char* kind : {"-cubin", "-fatbin", "-lib"}) {
        const std::string bytes = must(read_file(build(fmt("whole{}", kind), {kind})));
        EXPECT_THAT(refusal("inspect", scratch.write("cut", bytes.substr(0, bytes.size() - 100))),
                    HasSubstr("is cut short"))
            << kind;
    }
    EXPECT_THAT(refusal("sweep", "whole-cubin"), HasSubstr("is a binary"));
}

TEST_F(Binaries, ADiffPutsWhatBeganToSpillFirst) {
    const std::string before = build("old/k.cubin", {"-cubin", "-arch=sm_90"});
    const std::string after = build("new/k.cubin", {"-cubin", "-arch=sm_90", "-DLIVE=64", "-Drecurses=renamed"});
    ASSERT_EQ(spillway({"diff", before, after, "--json"}), 0) << errors;
    const json diff = json::parse(output);
    expect_keys(diff.at("counts"), {{"worse", 1}, {"added", 1}, {"removed", 1}, {"better", 0}, {"unchanged", 2}});
    expect_keys(diff.at("kernels").at(0), {{"name", "sums"}, {"change", "worse"}, {"began_to_spill", true}});
    ASSERT_EQ(spillway({"diff", "new", "old"}), 0);
    EXPECT_THAT(output, AllOf(HasSubstr("0 worse, 1 added, 1 removed, 1 better"), HasSubstr("stopped spilling")));
}

TEST_F(Binaries, ATritonCacheGivesEachKernelOnceWithItsSharedMemory) {
    fs::create_directories(scratch / "cache/A");
    const std::string ptx = must(read_file(case_file("binaries/scale.ptx")));
    scratch.write("cache/A/scale.ptx", ptx);
    scratch.write("cache/A/scale.cubin", build_of(ptx, {.arch = {80}}).cubin);
    scratch.write("cache/A/scale.json", R"({"num_warps": 4, "shared": 65536})");
    for (const char* input : {"cache", "cache/A/scale.ptx"}) {
        const json kernels = kernels_of({input});
        ASSERT_EQ(kernels.size(), 1U);
        expect_keys(kernels[0], {{"arch", "sm_80"}, {"block", 128}, {"block_guessed", false}, {"blocks_per_sm", 2}});
    }
}

TEST_F(Binaries, LimitsGoByPatternAndLaterOnesHold) {
    build("k.cubin", {"-cubin", "-arch=sm_90"});
    EXPECT_EQ(spillway({"check", "k.cubin", "--limits", test_file("fixtures/limits-1.toml"), "--json"}), 1);
    const json checked = json::parse(output);
    std::vector<std::string> failures;
    for (const json& message : checked.at("messages"))
        if (message.at("severity") == "error")
            failures.push_back(fmt("{} {}", message.at("kernel").dump(), message.at("rule").dump()));
    EXPECT_THAT(failures, ElementsAre(R"("recurses" "max-local")", R"("recurses" "not-judged")",
                                      R"("tile<128>" "max-regs")", R"("tile<9400>" "max-regs")"));

    const auto check = [&](const std::string& text) {
        return spillway({"check", "k.cubin", "--limits", scratch.write("l.toml", text)});
    };
    EXPECT_EQ(check("[[limit]]\nmax_regs = 1\n[[limit]]\nkernel = '*'\nmax_regs = 255"), 0) << output;
    EXPECT_EQ(check("[[limit]]\nkernel = 'til'\nmax_regs = 255"), 1);
    EXPECT_THAT(output, HasSubstr("l.toml:1: error: This [[limit]] matches no kernel"));
    for (const auto& [text, cause] : {std::pair{"[[limit]]\nmax_reg = 1", "max_regs"},
                                      {"[limit]\nmax_regs = 1", "two brackets"},
                                      {"[[limit]]\nmin_occupancy = 50", "write 0.5"},
                                      {"[[limit]]\nkernel = 'sums'", "needs max_regs"},
                                      {"", "has no [[limit]]"}}) {
        EXPECT_EQ(check(text), 2) << text;
        EXPECT_THAT(errors, HasSubstr(cause));
    }
}

TEST_F(Binaries, TheFirstFormatOfAProjectsBaselineOpens) {
    scratch.write("b.json", must(read_file(test_file("fixtures/project-baseline-1.json"))));
    build("lib/k.cubin", {"-cubin", "-arch=sm_90", "-DLIVE=64"});
    EXPECT_EQ(spillway({"check", "lib", "--baseline=b.json"}), 1);
    EXPECT_THAT(output, AllOf(HasSubstr("sums has"), HasSubstr("spill and refill instructions; the baseline has 0."),
                              Not(HasSubstr("tile"))));
}

}  // namespace
}  // namespace spillway::test
