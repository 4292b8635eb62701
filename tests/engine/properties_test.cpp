// ctest fixes the seed with RC_PARAMS; a failure prints the one that reproduces it.

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "engine/binary/binary_format.hpp"
#include "engine/binary/cubin_usage.hpp"
#include "engine/check/limits.hpp"
#include "engine/compile/cubin.hpp"
#include "engine/compile/diagnostics.hpp"
#include "engine/compile/flags.hpp"
#include "engine/compile/nvcc_arguments.hpp"
#include "engine/compile/ptx_interface.hpp"
#include "engine/compile/ptxas_report.hpp"
#include "engine/experiment/editing.hpp"
#include "engine/experiment/npy.hpp"
#include "engine/experiment/python_text.hpp"
#include "engine/listing/flow.hpp"
#include "engine/listing/local_memory.hpp"
#include "engine/listing/nvdisasm_input.hpp"
#include "engine/listing/ptx.hpp"
#include "engine/listing/sass.hpp"
#include "engine/ptx/module.hpp"
#include "engine/source/debug_interface.hpp"
#include "engine/source/repairs.hpp"
#include "engine/source/text_file.hpp"
#include "engine/source/tokens.hpp"
#include "engine/worker/frame.hpp"
#include "tests/support/support.hpp"

namespace spillway::test {
namespace {

int between(int low, int high) {
    return *rc::gen::resize(100, rc::gen::inRange(low, high + 1));
}

/// Text made of the given pieces, which reaches further into a parser than random bytes do.
std::string soup(const std::vector<std::string>& pieces) {
    return join(*rc::gen::container<std::vector<std::string>>(rc::gen::elementOf(pieces)), "");
}

/// The text with a few bytes changed and perhaps its end cut off.
std::string damaged(std::string text) {
    for (int i = between(1, 8); i > 0; --i)
        text[between(0, static_cast<int>(text.size()) - 1)] = *rc::gen::arbitrary<char>();
    return between(0, 3) == 0 ? text.substr(0, between(0, static_cast<int>(text.size()))) : text;
}

RC_GTEST_PROP(Properties, PythonIsTranslatedOrRefusedWithACause, ()) {
    const std::string text = soup({"a",    "1",     " ",     "(",  ")",  "[", "]", ",", " in ", " not ",
                                   " or ", " for ", "range", "**", "//", "-", "<", "'", "max",  "+"});
    const auto expression = from_python(text);
    RC_ASSERT((expression ? !expression->contains("**") : !expression.error().message.empty()));
    const auto values = values_from_python(text);
    RC_ASSERT((values ? !values->empty() : !values.error().message.empty()));
}

const Build& sample_build() {
    static const Build build = build_of(
        "__constant__ int c[4];\n__device__ __noinline__ int f(int x) { return c[x]; }\n"
        "extern \"C\" __global__ void __launch_bounds__(64) k(int* p, float3 v) { *p = f(*p); }",
        {.flags = {"-G"}});
    return build;
}

RC_GTEST_PROP(Property, ThePtxasReportIsReadBack, ()) {
    const Frame frame{between(0, 99999), between(0, 99999), between(0, 99999)};
    const int registers = between(1, 255);
    const int shared = between(0, 1) * between(1, 49152);
    const PtxasReport report = parse_ptxas_report(
        fmt("{}\nptxas info    : Compiling entry function 'k' for 'sm_90'\nptxas info    : Function properties for k\n"
            "    {} bytes stack frame, {} bytes spill stores, {} bytes spill loads\nptxas info    : Used {} registers, "
            "used 1 barriers{}, 8 bytes cmem[0]\n",
            soup({"ptxas info : ", "Used ", "7", " registers", "\n", " bytes smem"}), frame.stack_bytes,
            *frame.spill_store_bytes, *frame.spill_load_bytes, registers,
            shared > 0 ? fmt(", {} bytes smem", shared) : ""));
    const KernelReport& kernel = report.kernels.at(0);
    RC_ASSERT(kernel.registers.value() == registers);
    RC_ASSERT(kernel.shared_bytes == shared);
    RC_ASSERT(kernel.frames.at("k") == frame);
}

RC_GTEST_PROP(Property, NoCommandLineGivesAFlagThatIsNotAllowed, ()) {
    const std::string line = soup({" ",
                                   " ",
                                   " -Xptxas",
                                   " -Xcompiler",
                                   " -D",
                                   " -U",
                                   " -I",
                                   " -gencode",
                                   " -arch",
                                   " -code",
                                   " -maxrregcount",
                                   " -o",
                                   " --run",
                                   " -ccbin",
                                   "=",
                                   ",",
                                   "\\",
                                   "\"",
                                   "-O3",
                                   "-wrapper",
                                   "sm_90",
                                   "arch=compute_90",
                                   "code=",
                                   "[",
                                   "]",
                                   "32",
                                   "A",
                                   "$(x)"});
    const auto words = split(line, ' ');
    const auto read = read_nvcc_arguments({words.begin(), words.end()}, "/nowhere");
    for (const std::string& flag : read.value_or(NvccArguments{}).options.flags) {
        RC_ASSERT(check_flag(flag).has_value());
        RC_ASSERT(!flag.contains("$(") && !flag.starts_with("-Xcompiler=-wrapper"));
    }
}

RC_GTEST_PROP(Property, ADiagnosticIsReadBackWhateverItsPath, ()) {
    const std::string file = "/" + soup({"a", " ", "(1)", "/", "\u00E9", "."}) + "x.cuh";
    const int line = between(1, 99999);
    const auto found = parse_diagnostics(
        between(0, 1) == 0 ? fmt("{}({}): warning #1-D: a: b", file, line) : fmt("{}:{}:7: warning: a: b", file, line),
        {}, "/u.cu");
    RC_ASSERT((found == std::vector<Diagnostic>{{Severity::warning, file, line, {}, "a: b"}}));
}

RC_GTEST_PROP(Property, DamagedPtxListsOnlyLinesThatItHas, ()) {
    const std::string ptx = damaged(sample_build().ptx);
    const auto line_count = std::ranges::count(ptx, '\n') + 1;
    for (const ListingLine& line : list_ptx({.unit_path = sample_build().unit_path, .ptx = ptx}, "k"))
        RC_ASSERT(line.ptx_line >= 1 && line.ptx_line <= line_count);
    const auto interface = read_interface(ptx);
    RC_ASSERT(interface.value_or(Interface{}).kernels.size() <= 1U);
}

RC_GTEST_PROP(Property, ADamagedCubinIsNeverReadPastItsEnd, ()) {
    const std::string cubin = damaged(sample_build().cubin);
    RC_ASSERT(code_identity(cubin, sample_build().kernels.at(0)).size() <= 4 * cubin.size() + 100);
    RC_ASSERT(symbol_index(cubin, "k").value_or(0) <= cubin.size());
}

RC_GTEST_PROP(Property, SassKeepsEveryInstructionInOrder, ()) {
    std::string output;
    const int count = between(0, 30);
    for (int i = 0; i < count; ++i)
        output += soup({"\t//## File \"/u.cu\", line 3\n", "\t//## File \"\n", ".L_x_1:\n", "\t.section x\n", "\n"}) +
                  fmt("   /*{:04x}*/  @P0 STL [R1], R{} ;\n", i * 16, i);
    const Build build{.unit_path = "/u.cu"};
    Origins origins(build);
    unsigned seen = 0;
    for (const ListingLine& line : parse_sass(output, origins)) {
        if (line.kind != LineKind::instruction) continue;
        RC_ASSERT(line.address.value() == seen * 16 && line.local == LocalAccess::store);
        RC_ASSERT(line.text == fmt("@P0 STL [R1], R{}", seen));
        ++seen;
    }
    RC_ASSERT(std::cmp_equal(seen, count));
}

RC_GTEST_PROP(Property, TokensLieInOrderOnTheirOwnLines, ()) {
    const std::string text =
        soup({"/*", "*/",          "//",       "\n",         "\"",     "'",       "\\",          "R\"x(", ")x\"", "#",
              "a",  "1e+",         "{",        "}",          "(",      ")",       "<",           ">",     " ",    "=",
              ";",  "__global__ ", "template", "namespace ", "const ", "define ", "global void", "\u201C"});
    const char* end = text.data();
    for (const Token& token : tokenize(text)) {
        RC_ASSERT(!token.text.empty() && std::greater_equal()(token.text.data(), end));
        RC_ASSERT(token.line == 1 + std::count(text.begin(), text.begin() + (token.text.data() - text.data()), '\n'));
        end = token.text.data() + token.text.size();
    }
    for (const KernelText& kernel : outline_of(text).kernels) RC_ASSERT(!kernel.name.empty());
    RC_ASSERT(std::ranges::count(repaired(text), '\n') == std::ranges::count(text, '\n'));
}

RC_GTEST_PROP(Property, TextSurvivesEveryFormat, ()) {
    const std::string text = "a\n" + soup({"x", "\n", "\u00E9", " ", "\u201C"}) + "\u00FF";
    const auto encoding = static_cast<Encoding>(between(0, 3));
    const TextFormat format{encoding, encoding != Encoding::latin1 && between(0, 1) == 1,
                            static_cast<LineEnd>(between(0, 2))};
    const TextFile file = must(decode_text(must(encode_text(text, format))));
    RC_ASSERT(file.text == text);
    RC_ASSERT(file.format == format);
}

RC_GTEST_PROP(Property, FramesSurviveAnyChunking, (const std::vector<std::string>& payloads)) {
    std::string stream;
    for (const auto& payload : payloads) stream += must(make_frame(payload));
    std::vector<std::string> taken;
    std::string received;
    for (std::size_t at = 0, size = between(1, 40); at < stream.size(); at += size) {
        received += stream.substr(at, size);
        while (const auto payload = must(take_frame(received))) taken.push_back(*payload);
    }
    RC_ASSERT(taken == payloads);
}

RC_GTEST_PROP(Property, NpyIsReadBackAndDamageIsNeverOverRead, (const std::vector<std::int32_t>& numbers)) {
    const NpyArray array{Scalar::i32, std::string(reinterpret_cast<const char*>(numbers.data()), numbers.size() * 4)};
    RC_ASSERT(must(parse_npy(to_npy(array))).bytes == array.bytes);
    const std::string broken = damaged(to_npy(array));
    RC_ASSERT(parse_npy(broken).value_or(NpyArray{}).bytes.size() <= broken.size());
}

RC_GTEST_PROP(Property, EditsChangeOnlyTheirOwnKeys, ()) {
    const std::vector<std::string> starts{"", "# keep\n[args.A]\ncount = 1 # keep\n[launch]\n",
                                          "args.A.count = 1 # keep\nlaunch = { grid = [1] }",
                                          "[args] # keep\nA.count = 1\nB = {}\n"};
    const std::vector<std::string> keys{"kernel", "args.A.count", "args.A.fill",  "args.B.count", "args.p.q.r",
                                        "args.n", "launch.grid",  "launch.block", "values.n"};
    const std::string start = *rc::gen::elementOf(starts);
    Experiment experiment = must(parse_experiment(start, "a.toml"));
    std::map<std::string, std::vector<std::string>> wanted;
    for (const auto& [key, setting] : experiment.settings) wanted[key] = setting.items;
    for (int i = between(1, 12); i > 0; --i) {
        Edit edit{*rc::gen::elementOf(keys)};
        for (int items = between(0, 2); items > 0; --items)
            edit.items.push_back(*rc::gen::element<std::string>("7", "007", "-0.5", "a = \"b\", }", "\u00E9#", "true"));
        RC_LOG() << experiment.text << "--- " << edit.key << " = " << join(edit.items, " | ") << '\n';
        experiment = must(apply_edit(experiment, edit));
        wanted[edit.key] = edit.items;
    }
    for (const auto& key : keys)
        RC_ASSERT((experiment.settings.contains(key) ? experiment.settings.at(key).items
                                                     : std::vector<std::string>()) == wanted[key]);
    RC_ASSERT(replace_all(experiment.text, "# keep", "").size() + start.size() -
                  replace_all(start, "# keep", "").size() ==
              experiment.text.size());
}

RC_GTEST_PROP(Property, ADamagedExperimentIsReadOrRefusedByName, ()) {
    static const std::string text = must(read_file(experiment_path(sgemm_path())));
    const auto experiment = parse_experiment(damaged(text), "a.toml");
    if (!experiment) RC_ASSERT(experiment.error().message.starts_with("a.toml"));
}

RC_GTEST_PROP(Property, ExpressionsAgreeWithC, ()) {
    const int a = between(0, 9999), b = between(1, 999), c = between(1, 99), d = between(0, 5);
    RC_ASSERT(must(Scope().evaluate(fmt("({} + {} - 1) / {} * {} % {} + ({} << {})", a, b, b, c, b, c, d))) ==
              ((a + b - 1) / b * c % b) + (c << d));
}

RC_GTEST_PROP(Property, ACapRangeHasItsEndsAndItsStep, ()) {
    const int first = between(1, 255), step = between(1, 16), count = between(1, 20);
    const auto caps = must(parse_caps(fmt("{}:{}:{}", first, first + (step * (count - 1)), step))).value();
    RC_ASSERT(std::ssize(caps) == count);
    RC_ASSERT(caps.back().value() == first + (step * (count - 1)));
}

RC_GTEST_PROP(Registers, AnyTableJoinsAnyListing, ()) {
    const std::vector<std::string> pieces{
        "\n/*0000*/ ", "\n/*0010*/ ", "\n.L_x_1:\n", "BRA `(.L_x_1)", "@P0 ", "EXIT", "LDL R1, [R1]",
        " // |",       "|",           " GPR ",       " # 012",        "  2 ", ":^vx", ";"};
    Origins origins(sample_build());
    Listing sass = parse_sass(soup(pieces), origins);
    const Pressure pressure = parse_pressure(soup(pieces), sass);
    RC_ASSERT(pressure.size() == sass.size());
    RC_ASSERT(loop_depths(sass).size() == sass.size());
    const std::string ptx = soup(pieces);
    explain_local_accesses(sass, {}, parse_ptx_module(ptx), split(ptx, '\n'),
                           spill_addresses(damaged(sample_build().cubin), "k"));
    for (std::size_t row = 0; row < sass.size(); ++row) {
        RC_ASSERT((sass[row].cause == LocalCause::none) == (sass[row].local == LocalAccess::none));
        RegisterSet explained;
        for (const LiveValues& values : live_values(sass, pressure, row)) explained |= values.registers;
        RC_ASSERT(explained.to_string() == pressure[row].live.to_string());
    }
}

RC_GTEST_PROP(Registers, TheCopyForNvdisasmOfADamagedCubinKeepsItsSize, ()) {
    const std::string cubin = damaged(sample_build().cubin);
    const std::string copy = with_calls_of_labels_as_branches(with_register_counts_below_255(cubin), 80);
    RC_ASSERT(with_newer_elf_header(copy).value_or(copy).size() == cubin.size());
}

RC_GTEST_PROP(Properties, ADamagedCubinGivesNoImpossibleFigure, ()) {
    const std::string cubin = damaged(sample_build().cubin);
    for (const auto& [symbol, usage] : kernels_in_cubin(cubin, 90))
        RC_ASSERT((usage.registers >= 0 && usage.shared_bytes >= usage.reserved_shared_bytes));
    RC_ASSERT(fatbin_runs(cubin).empty());
}

RC_GTEST_PROP(Properties, APtxHeadMayBeLaidOutInAnyWay, ()) {
    std::string ptx = ".version 8.0\n.visible .entry";
    for (const char* part :
         {"k(", ".param .u64 .ptr p", ",", ".param .align 8 .b8 s[24]", ")", ".maxntid 32, 2", "{", "ret;", "}"})
        ptx += *rc::gen::element<std::string>(" ", "\t", "\n", " /* { ; \n */ ", " // } \n") + part;
    const EntryPoint entry = parse_ptx_module(ptx).entry_point("k");
    RC_ASSERT((entry.parameter_bytes == std::vector<std::size_t>{8, 24} && entry.max_threads == 64));
    RC_ASSERT(read_ptx_interface(ptx).kernels.at(0).parameters.at(0).type.name == "void*");
}

RC_GTEST_PROP(Properties, LimitsAreReadOrRefusedWithACause, ()) {
    const auto entries =
        parse_limits(soup({"\n[[limit]]", "\nmax_regs = ", "\nmin_occupancy = ", "\nkernel = ", "\narch = ", "1", "0.5",
                           "-", "'k*'", "true", "["}),
                     "l.toml");
    RC_ASSERT((entries ? std::ranges::all_of(entries->limits, &Limits::has_any, &LimitEntry::limits)
                       : entries.error().message.starts_with("l.toml")));
}

}  // namespace
}  // namespace spillway::test
