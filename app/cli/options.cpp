#include "app/cli/options.hpp"

#include "engine/results/measures.hpp"

namespace spillway::cli {

std::string as_decimal(std::string text) {
    while (text.size() > 1 && text.starts_with('0')) text.erase(0, 1);
    return text;
}

void add_toolkit(CLI::App& command, Arguments& arguments) {
    command.add_option("--toolkit", arguments.toolkit, "The CUDA toolkit's folder (or set SPILLWAY_TOOLKIT)")
        ->type_name("FOLDER");
}

void add_common(CLI::App& command, Arguments& arguments) {
    add_toolkit(command, arguments);
    command.add_flag("--json", arguments.json, "Print the result as JSON");
}

void add_gpu(CLI::App& command, SourceRequest& source) {
    command.add_option("--gpu", source.gpu, "Which GPU, as 'spillway doctor' numbers them")
        ->type_name("N")
        ->transform(as_decimal);
}

void add_source(CLI::App& command, SourceRequest& source) {
    const auto option = [&](const char* name, auto& value, const char* type, const char* help) {
        return command.add_option(name, value, help)->type_name(type)->allow_extra_args(false)->group("COMPILING");
    };
    option("--kernel", source.kernel, "NAME", "The kernel; a template with its arguments, such as 'scale<float, 4>'");
    option("--arch", source.arch, "sm_NN", "The architecture; by default the project's, or the GPU's, or sm_90")
        ->transform([](const std::string& text) { return text == "native" ? "" : text; });
    option("-D,--define", source.defines, "NAME[=VALUE]", "Define a macro");
    option("-I,--include", source.include_folders, "FOLDER", "Search a folder for headers");
    option("--compiler", source.compiler, "NAME", "auto is NVRTC, then nvcc if that fails")
        ->check(CLI::IsMember(compiler_names.all()));
    option("--std", source.standard, "c++NN", "The language standard");
    command.add_flag("--fast-math", source.fast_math, "Compile with --use_fast_math")->group("COMPILING");
    command.add_flag("--rdc", source.relocatable, "Compile relocatable device code")->group("COMPILING");
    option("--flag", source.flags, "FLAG", "Another compiler flag, as in --flag=--fmad=false");
    option("--compile-commands", source.compile_commands, "FILE",
           "Take the file's options from a compile_commands.json or a build.ninja");
    option("--experiment", source.experiment, "FILE",
           "The experiment file; by default NAME.spillway.toml beside the source");
    option("--capture", source.capture, "FILE", "Take the launch and its data from what 'spillway capture' wrote");
    add_gpu(command, source);
}

void add_axes(CLI::App& command, ChartArguments& chart) {
    auto* roofline =
        command.add_flag("--roofline", chart.roofline, "Draw a roofline; a sweep measures the GPU's peak rates for it");
    command
        .add_flag("--heat-map", chart.heat_map,
                  "Draw a heat map of what --y names, as is usual where blocks are crossed with another axis")
        ->excludes(roofline);
    auto* progress = command.add_flag("--progress", chart.progress, "Draw the best time against the points tried")
                         ->excludes(roofline)
                         ->excludes("--heat-map");
    command.add_flag("--importance", chart.importance, "Draw how much each parameter matters")
        ->excludes(roofline)
        ->excludes("--heat-map")
        ->excludes(progress);
    command.add_option("--parameters", chart.parameters, "Draw a heat map of these two parameters")
        ->type_name("NAME,NAME")
        ->excludes(roofline)
        ->excludes(progress)
        ->excludes("--importance");
    command.add_option("--x", chart.x, "What the chart's x axis shows")
        ->type_name("MEASURE")
        ->check(CLI::IsMember(measure_names.all()));
    command.add_option("--y", chart.y, "What its y axis shows")
        ->type_name("MEASURE")
        ->check(CLI::IsMember(measure_names.all()));
}

void add_build_choice(CLI::App& command, SourceRequest& source) {
    command.add_option("--cap", source.cap, "Maximum registers per thread (--maxrregcount)")->type_name("N|none");
    command.add_option("--variant", source.variant, "A variant of the experiment file")->type_name("NAME");
}

void add_timing(CLI::App& command, SweepArguments& sweep) {
    command.add_option("--timeout", sweep.timeout, "Seconds that one launch may take; 10 by default")
        ->type_name("SECONDS")
        ->check(CLI::Range(0.001, 3600.0).description(""));
    command
        .add_option("--cache", sweep.cache,
                    "L2 before each launch; by default flushed, or for a capture as in its program")
        ->type_name("STATE")
        ->check(CLI::IsMember(cache_names.all()));
}

void add_run(CLI::App& command, Arguments& arguments) {
    auto* run = command
                    .add_flag("--run", arguments.sweep.runs_main,
                              "Run the file as a program or a Python script, and capture the launch")
                    ->excludes("--capture")
                    ->excludes("--no-launch");
    command.add_option("ARGS", arguments.command, "With --run, the program's arguments, after --")
        ->type_name("")
        ->needs(run);
}

}  // namespace spillway::cli
