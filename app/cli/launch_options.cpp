#include "app/cli/options.hpp"
#include "engine/capture/selection.hpp"
#include "engine/experiment/setting_axes.hpp"

namespace spillway::cli {

void add_capture(CLI::App& command, Arguments& arguments) {
    CaptureArguments& capture = arguments.capture;
    command.add_option("COMMAND", arguments.command, "The program and its arguments, after --")
        ->required()
        ->type_name("");
    auto* list = command.add_flag("--list", capture.lists, "Only list the program's kernels, by their GPU time");
    command
        .add_option("--kernel", arguments.source.kernel,
                    "A name or part of one, with * and ?; by default the kernel with the most GPU time")
        ->type_name("PATTERN")
        ->excludes(list);
    add_number(command, "--skip", capture.skip, "Pass over this many of its launches", 0,
               std::numeric_limits<int>::max())
        ->excludes(list);
    add_number(command, "--top", capture.top, "Record this many kernels with the most GPU time, into a folder", 1,
               max_top_kernels)
        ->excludes(list);
    command
        .add_option("--stop-after", capture.stop_after,
                    "End the program after this long, such as 20s or 5min, and keep what was recorded")
        ->type_name("TIME");
    command
        .add_option("-o,--output", capture.output,
                    "The capture or its folder; by default PROGRAM.capture, or with --top PROGRAM.captures")
        ->type_name("FILE.capture")
        ->excludes(list);
    command
        .add_option("--max-size", capture.max_bytes,
                    "Refuse a kernel that can reach more memory than this; 8GiB by default")
        ->transform(CLI::AsSizeValue(false).description(""))
        ->type_name("SIZE")
        ->excludes(list);
    command.positionals_at_end();
}

void add_replay(CLI::App& command, Arguments& arguments) {
    command.add_option("FILE", arguments.source.file, "What 'spillway capture' wrote")->required()->type_name("");
    command
        .add_option("--tolerance", arguments.capture.tolerance,
                    "How far a float may be from the captured one, relative to its size")
        ->type_name("FRACTION")
        ->check(CLI::NonNegativeNumber.description(""));
    add_timing(command, arguments.sweep);
    add_gpu(command, arguments.source);
}

void add_optimize(CLI::App& command, Arguments& arguments) {
    OptimizeArguments& optimize = arguments.optimize;
    command.add_option("FILE", arguments.source.file, "A CUDA source file or its experiment file; none for a program")
        ->type_name("");
    command
        .add_option("COMMAND", arguments.command,
                    "After --, the program and its arguments; with --run, only the arguments")
        ->type_name("");
    command.add_flag("--run", arguments.sweep.runs_main, "Run the file as a program or a Python script")
        ->excludes("--capture");
    auto* build = command
                      .add_option("--build", optimize.build,
                                  "The shell command that builds the program, so that the patch can be confirmed")
                      ->type_name("COMMAND");
    command
        .add_flag("--in-place", optimize.is_in_place,
                  "Build in this folder and not in a copy; your files are restored afterwards")
        ->needs(build);
    add_number(command, "--top", arguments.capture.top,
               "Optimize this many of the program's kernels, each with its own budget", 1, max_top_kernels);
    command.add_option("--budget", optimize.budget, "About how long to take after the capture; 20s by default")
        ->type_name("TIME");
    command.add_flag("--inexact", optimize.allows_inexact, "Also use fast intrinsics and single-precision constants");
    command.add_option("--patch", optimize.patch, "Write the patch to a file, and do not print it")->type_name("FILE");
    command.add_option("--report", arguments.report.output, "Write the result as one web page")->type_name("FILE.html");
    command.add_flag("--apply", arguments.sweep.apply, "Write the patch into your files");
}

void add_sweep(CLI::App& command, SweepArguments& sweep, ChartArguments& chart) {
    command.add_option("--caps", sweep.caps, "auto, a list (24,32,none) or a range with both ends (24:148:4)")
        ->type_name("CAPS");
    command
        .add_option("--blocks", sweep.blocks,
                    "Block sizes: a list (64,128), a range (32:512:32) or shapes (16x16,32x8)")
        ->type_name("LIST");
    auto* variants =
        command.add_option("--variant", sweep.variants, "Only this variant of the experiment file; may be repeated")
            ->type_name("NAME")
            ->allow_extra_args(false);
    command.add_flag("--no-variants", sweep.no_variants, "The file as written, and none of its variants")
        ->excludes(variants);
    command.add_flag("--throttle,!--no-throttle", sweep.throttle,
                     "Also lower one build's occupancy step by step, by padding its shared memory");
    command.add_flag("--thorough", sweep.thorough, "Time every point equally often, however slow it is");
    command.add_flag("--spill-map", sweep.spill_map, "Find the cap at which each source line first spills");
    command
        .add_option("--vary", sweep.vary,
                    "Try each value of a define, a template parameter, or block_x, block_y or block_z")
        ->type_name("NAME=a,b")
        ->allow_extra_args(false);
    command.add_option("--where", sweep.restrictions, "Only points for which this holds; may be repeated")
        ->type_name("EXPRESSION")
        ->allow_extra_args(false);
    command
        .add_option("--budget", sweep.budget, "Search, and stop after this many points or this long: 100, 30s, 5min")
        ->type_name("BUDGET");
    command.add_option("--seed", sweep.seed, "Of the search's random choices; 1 by default")->type_name("N");
    auto* no_launch = command.add_flag("--no-launch", sweep.no_launch, "Only compile; needs no GPU");
    command.add_flag("--smem-spilling", sweep.spills_to_shared, "Also try spilling to shared memory; needs CUDA 13");
    command
        .add_flag("--profile", sweep.profile,
                  "Add each point's time by line and price of spills, and say why the fastest wins")
        ->excludes(no_launch);
    command.add_flag("--ncu", sweep.ncu, "Add achieved occupancy and DRAM traffic from Nsight Compute")
        ->excludes(no_launch);
    command
        .add_flag("--suggest", sweep.suggest, "Compile and time the edits of the source that would keep the best cap")
        ->excludes(no_launch);
    command
        .add_flag("--apply", sweep.apply,
                  "The same, and write the fastest into the source, and its block into the experiment file")
        ->excludes(no_launch);
    add_timing(command, sweep);
    command.add_option("--out", sweep.out, "Write a results file")->type_name("RESULTS.json");
    command.add_option("--csv", sweep.csv, "Write the table")->type_name("FILE");
    command.add_option("--t4", sweep.t4, "Write the points in the T4 format of Kernel Tuner and KTT")
        ->type_name("FILE");
    command.add_option("--chart", chart.output, "Write the chart")->type_name("FILE.{png,svg,pdf}");
    command
        .add_option("--save-buffers", sweep.save_buffers,
                    "Write each buffer, after the fastest point's launch, as NAME.npy")
        ->type_name("FOLDER")
        ->excludes(no_launch);
    add_axes(command, chart);
    auto* resume =
        command.add_option("--resume", sweep.resume, "Finish the sweep that wrote this, with its points and options")
            ->type_name("RESULTS.json");
    for (const char* settled : {"--caps", "--blocks", "--variant", "--no-variants", "--throttle", "--vary",
                                "--no-launch", "--smem-spilling", "--cache", "--where", "--seed"})
        resume->excludes(settled);
    for (const SettingAxis& axis : setting_axes())
        command.add_option("--" + replace_all(axis.name, "_", "-"), sweep.lists[axis.name], axis.help)
            ->type_name("LIST")
            ->excludes(resume);
}

}  // namespace spillway::cli
