#include "app/cli/arguments.hpp"

#include <CLI/CLI.hpp>

#include "app/cli/usage.hpp"
#include "engine/base/text.hpp"
#include "engine/capture/selection.hpp"
#include "engine/experiment/setting_axes.hpp"
#include "engine/results/measures.hpp"

namespace spillway::cli {
namespace {

/// CLI11 would read a leading zero as octal.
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

void add_gpu(CLI::App& command, SourceArguments& source) {
    command.add_option("--gpu", source.gpu, "Which GPU, as 'spillway doctor' numbers them")
        ->type_name("N")
        ->transform(as_decimal);
}

void add_source(CLI::App& command, SourceArguments& source) {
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
           "Take the file's options from a compile_commands.json");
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

void add_build_choice(CLI::App& command, SourceArguments& source) {
    command.add_option("--cap", source.cap, "Maximum registers per thread (--maxrregcount)")->type_name("N|none");
    command.add_option("--variant", source.variant, "A variant of the experiment file")->type_name("NAME");
}

CLI::Option* add_number(CLI::App& command, const char* name, auto& value, const char* help, int least, int most) {
    return command.add_option(name, value, help)
        ->type_name("N")
        ->transform(as_decimal)
        ->check([=](const std::string& text) {
            const auto number = to_integer(text);
            return number >= least && number <= most
                       ? ""
                       : fmt("'{}' is not a plain whole number from {} to {}.", text, least, most);
        });
}

void add_inspect(CLI::App& command, InspectArguments& inspect) {
    add_number(command, "--block", inspect.block, "Threads per block, for the occupancy", 1, 1024);
    auto* ptx = command.add_flag("--ptx", inspect.ptx, "Print the PTX");
    auto* sass = command.add_flag("--sass", inspect.sass, "Print the SASS")->excludes(ptx);
    command
        .add_flag("--control", inspect.control, "Add stall cycles, yields and scoreboards, and a summary of each loop")
        ->needs(sass);
    command.add_flag("--pressure", inspect.pressure, "Print each line's live registers, and why local memory is used");
}

void add_diff(CLI::App& command, Arguments& arguments) {
    SourceArguments& second = arguments.diff.second;
    command.add_option("FILE_B", second.file, "The file to compare it with; by default the same")->type_name("");
    const auto option = [&](const char* name, auto& value, const char* type, const char* help) {
        command.add_option(name, value, help)
            ->type_name(type)
            ->allow_extra_args(false)
            ->group("THE SECOND BUILD, WHERE IT DIFFERS");
    };
    option("--kernel-b", second.kernel, "NAME", "Its kernel");
    option("--variant-b", second.variant, "NAME", "Its variant");
    option("--cap-b", second.cap, "N|none", "Its cap");
    option("--define-b", second.defines, "NAME[=VALUE]", "One more define");
    option("--flag-b", second.flags, "FLAG", "One more compiler flag, as in --flag-b=-rdc=true");
    option("--arch-b", second.arch, "sm_NN", "Its architecture");
    option("--toolkit-b", arguments.diff.second_toolkit, "FOLDER", "Its CUDA toolkit");
    option("--rev-b", second.revision, "REV", "Its git revision; by default the working tree");
    command.add_option("--rev", arguments.source.revision, "Take the first build's sources from a git revision")
        ->type_name("REV");
    auto* ptx = command.add_flag("--ptx", arguments.inspect.ptx, "Compare the PTX");
    command.add_flag("--sass", arguments.inspect.sass, "Compare the SASS, as by default")->excludes(ptx);
    command.add_flag("--no-launch", arguments.sweep.no_launch, "Do not time the two, even with a GPU");
}

void add_occupancy(CLI::App& command, Arguments& arguments) {
    BlockDemand& demand = arguments.demand;
    command
        .add_option("--arch", arguments.source.arch,
                    "The architecture, or a compute capability such as 1.1; sm_90 by default")
        ->type_name("sm_NN");
    add_number(command, "--regs", demand.registers, "Registers per thread", 1, 255)->required();
    add_number(command, "--block", demand.threads, "Threads per block", 1, 1024)->required();
    add_number(command, "--smem", demand.shared_bytes, "Shared memory per block, static and dynamic, in bytes", 0,
               1 << 30);
    add_number(command, "--barriers", demand.barriers, "Named barriers per block; 1 by default", 0, 16);
    command.add_option("--chart", arguments.chart.output, "Draw the three curves")->type_name("FILE.{png,svg,pdf}");
    command.add_flag("--json", arguments.json, "Print the result as JSON");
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

void add_run(CLI::App& command, Arguments& arguments) {
    auto* run = command
                    .add_flag("--run", arguments.sweep.runs_main,
                              "Build the file with its main function, run it, and capture the launch")
                    ->excludes("--capture")
                    ->excludes("--no-launch");
    command.add_option("ARGS", arguments.command, "With --run, the program's arguments, after --")
        ->type_name("")
        ->needs(run);
}

void add_optimize(CLI::App& command, Arguments& arguments) {
    OptimizeArguments& optimize = arguments.optimize;
    command.add_option("FILE", arguments.source.file, "A CUDA source file or its experiment file; none for a program")
        ->type_name("");
    command
        .add_option("COMMAND", arguments.command,
                    "After --, the program and its arguments; with --run, only the arguments")
        ->type_name("");
    command.add_flag("--run", arguments.sweep.runs_main, "Build the file with its main function, and run it")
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

std::string check_fraction(const std::string& text) {
    double fraction = 0;
    return CLI::detail::lexical_cast(text, fraction) && fraction >= 0 && fraction <= 1
               ? ""
               : fmt("'{}' is not a fraction from 0 to 1. For 50%, write 0.5.", text);
}

/// A script's unset variable must not turn a check off.
std::string check_named(const std::string& text) {
    return text.empty() ? "The file's name is empty." : "";
}

void add_check(CLI::App& command, Arguments& arguments) {
    CheckArguments& check = arguments.check;
    add_number(command, "--max-regs", check.max_registers, "Maximum registers per thread", 1, 255);
    add_number(command, "--max-local", check.max_local_bytes,
               "Maximum local memory per thread, including the functions that it calls", 0, 1 << 30)
        ->type_name("BYTES");
    command.add_option("--min-occupancy", check.min_occupancy, "Minimum theoretical occupancy, from 0 to 1")
        ->type_name("FRACTION")
        ->check(check_fraction);
    for (const auto& [path, name] : slow_path_names.entries)
        add_number(command, fmt("--max-{}", name).c_str(), check.max_slow_paths[path],
                   fmt("Fail if a kernel has more than N {}", slow_path_meanings[path]).c_str(), 0, 1 << 30);
    command.add_option("--baseline", check.baseline, "Fail if a kernel is worse than in this file")
        ->type_name("FILE")
        ->check(check_named);
    command
        .add_option("--save-baseline", check.save_baseline, "Write the kernels' resource usage, if the check passes")
        ->type_name("FILE")
        ->check(check_named);
    const auto add_file = [&](const char* name, std::string& path, const char* help) {
        command.add_option(name, path, help)->type_name("FILE")->check(check_named);
    };
    add_file("--limits", check.limits, "Read limits by kernel pattern from a TOML file");
    add_file("--sarif", check.sarif, "Write the messages as SARIF, for code scanning");
    add_file("--junit", check.junit, "Write a JUnit test case for each kernel");
    add_file("--markdown", check.markdown, "Write a summary in Markdown");
    add_number(command, "--block", arguments.inspect.block, "Threads per block, for the occupancy", 1, 1024);
}

void add_report(CLI::App& command, Arguments& arguments) {
    ReportArguments& report = arguments.report;
    command.add_option("RESULTS", arguments.source.file, "What 'sweep --out' wrote")->required()->type_name("");
    command.add_option("-o,--output", report.output, "The HTML or Markdown file")->type_name("FILE.{html,md}");
    command.add_flag("--markdown", report.markdown, "Write Markdown; with no -o, print it");
    command.add_flag("--no-findings", report.no_findings, "Leave out the findings, and so compile nothing");
    add_toolkit(command, arguments);
}

void add_remote(CLI::App& command, Arguments& arguments) {
    RemoteArguments& remote = arguments.remote;
    command.require_subcommand(0, 1);
    const auto add = [&](RemoteAction action, const char* name, const char* help) -> CLI::App& {
        return *command.add_subcommand(name, help)->callback([&remote, action] { remote.action = action; });
    };
    add(RemoteAction::list, "list", "List the saved remotes").add_flag("--json", arguments.json, "Print them as JSON");
    CLI::App& save = add(RemoteAction::add, "add", "Save a remote in your settings");
    for (CLI::App* each : {&save, &add(RemoteAction::remove, "remove", "Forget a remote")})
        each->add_option("NAME", remote.name, "What --remote calls it")->required()->type_name("");
    save.add_option("COMMAND", remote.command, "A host for ssh, or a prefix in quotes, such as 'srun --gres=gpu:1'")
        ->required()
        ->type_name("");
}

void define_program(CLI::App& app, Arguments& arguments) {
    app.name("spillway");
    app.description("Spillway shows what a CUDA kernel's registers cost. With no subcommand it opens the window.");
    app.set_version_flag("--version", "spillway " SPILLWAY_VERSION);
    app.require_subcommand(0, 1);
    app.add_option("FILE", arguments.files, "CUDA sources, PTX, binaries, folders or results files to open")
        ->type_name("");
    add_toolkit(app, arguments);
    const auto add = [&](Subcommand which, const char* name, const char* help) -> CLI::App& {
        return *app.add_subcommand(name, help)->callback([&arguments, which] { arguments.subcommand = which; });
    };
    CLI::App& inspect = add(Subcommand::inspect, "inspect",
                            "Print the resource usage, PTX or SASS of the kernels in sources or binaries");
    CLI::App& optimize = add(Subcommand::optimize, "optimize",
                             "Find a patch that makes a program's hottest kernels faster, and check it");
    CLI::App& sweep = add(Subcommand::sweep, "sweep", "Compile a kernel under several register caps and time each");
    CLI::App& capture = add(Subcommand::capture, "capture", "Run a program, and list its kernels or record one launch");
    CLI::App& replay = add(Subcommand::replay, "replay", "Check and time a capture's own cubin; needs no source");
    CLI::App& profile = add(Subcommand::profile, "profile",
                            "Show each source line's time and stall reasons, and what slows the kernel");
    CLI::App& diff =
        add(Subcommand::diff, "diff", "Compare two builds: resource usage, time, instruction mix and listings");
    CLI::App& check =
        add(Subcommand::check, "check", "Fail if a kernel exceeds a limit or is worse than a baseline; needs no GPU");
    CLI::App& occupancy =
        add(Subcommand::occupancy, "occupancy", "Calculate an occupancy and the next step; needs no GPU");
    CLI::App& chart = add(Subcommand::chart, "chart", "Draw a results file");
    CLI::App& report = add(Subcommand::report, "report", "Write a results file as one HTML page or as Markdown");
    add_remote(add(Subcommand::remote, "remote", "Save, list and remove remote GPUs"), arguments);
    CLI::App& doctor = add(Subcommand::doctor, "doctor", "Report the compilers, disassembler, driver and GPUs");
    for (CLI::App* command : {&sweep, &profile})
        command->add_option("FILE", arguments.source.file, "A CUDA source file, or PTX")->required()->type_name("");
    diff.add_option("FILE", arguments.source.file,
                    "A CUDA source file or PTX; or a binary, a folder or a compile_commands.json")
        ->required()
        ->type_name("");
    for (CLI::App* command : {&inspect, &check})
        command
            ->add_option("FILE", arguments.files,
                         "CUDA sources, PTX, binaries or folders; none for all of --compile-commands")
            ->type_name("");
    for (CLI::App* command : {&inspect, &optimize, &sweep, &profile, &diff, &check})
        add_source(*command, arguments.source);
    for (CLI::App* command : {&inspect, &diff, &check}) {
        command->get_option("--arch")
            ->multi_option_policy(CLI::MultiOptionPolicy::Join)
            ->delimiter(',')
            ->description(
                "The architecture, or several: sm_80,sm_90. By default the project's, or the GPU's, or sm_90");
        command->get_option("--kernel")
            ->description("The kernel, as in 'scale<float, 4>'; in a binary or a project, a pattern with * and ?");
    }
    for (CLI::App* command : {&inspect, &optimize, &sweep, &capture, &replay, &profile, &diff, &check, &doctor})
        add_common(*command, arguments);
    for (CLI::App* command : {&inspect, &profile, &diff, &check}) add_build_choice(*command, arguments.source);
    for (CLI::App* command : {&inspect, &optimize, &sweep, &capture, &replay, &profile, &diff, &doctor})
        command
            ->add_option("--remote", arguments.source.remote,
                         "Use a saved remote's GPUs, an ssh host's, or those behind a command prefix")
            ->type_name("REMOTE")
            ->check([](const std::string& text) { return text.empty() ? "The remote's name is empty." : ""; });
    add_inspect(inspect, arguments.inspect);
    profile.add_flag("--no-launch", arguments.sweep.no_launch, "Only the static findings, which need no GPU");
    profile
        .add_option("--against", arguments.against,
                    "Another cap, or a variant: say what accounts for the difference in time")
        ->type_name("N|none|VARIANT")
        ->excludes("--no-launch");
    add_diff(diff, arguments);
    add_check(check, arguments);
    add_report(report, arguments);
    add_occupancy(occupancy, arguments);
    add_sweep(sweep, arguments.sweep, arguments.chart);
    for (CLI::App* command : {&sweep, &profile}) add_run(*command, arguments);
    add_optimize(optimize, arguments);
    add_capture(capture, arguments);
    add_replay(replay, arguments);
    chart.add_option("RESULTS", arguments.source.file, "What 'sweep --out' wrote")->required()->type_name("");
    chart.add_option("MORE_RESULTS", arguments.chart.overlays, "Other runs, to draw on the same chart")->type_name("");
    chart.add_option("-o,--output", arguments.chart.output, "The picture")->required()->type_name("FILE.{png,svg,pdf}");
    add_axes(chart, arguments.chart);
}

Parameter parameter_of(const CLI::Option& option) {
    const std::string type = option.get_type_name();  // "NAME", and ":{a,b}" after it if it has choices
    Parameter parameter{.value = option.get_positional() ? option.get_name(true) : std::string(before(type, ":")),
                        .choices = split_list(before(after(type, ":{"), "}")),
                        .help = option.get_description(),
                        .group = option.get_group() == CLI::OptionDefaults().get_group() ? "" : option.get_group(),
                        .is_required = option.get_required(),
                        .repeats = option.get_expected_max() > 1};
    if (option.get_items_expected_max() == 0)
        parameter.value.clear();
    else if (parameter.value.empty())
        parameter.value = "VALUE";
    for (const std::string& name : option.get_snames()) parameter.names.push_back("-" + name);
    for (const std::string& name : option.get_lnames()) parameter.names.push_back("--" + name);
    return parameter;
}

/// What --help hides, with an empty group, is left out.
Usage usage_of(const CLI::App& app) {
    Usage usage{app.get_name(), app.get_description()};
    const auto is_shown = [](const auto* part) { return !part->get_group().empty(); };
    for (const CLI::Option* option : app.get_options(is_shown))
        (option->get_positional() ? usage.positionals : usage.options).push_back(parameter_of(*option));
    for (const CLI::App* command : app.get_subcommands(is_shown)) usage.subcommands.push_back(usage_of(*command));
    return usage;
}

}  // namespace

Usage program_usage() {
    Arguments unused;
    CLI::App app;
    define_program(app, unused);
    return usage_of(app);
}

Arguments parse_arguments(int argc, char** argv) {
    Arguments arguments;
    CLI::App app;
    define_program(app, arguments);
    try {
        // CLI11 would give optimize the first word after -- as its FILE.
        const std::span words(argv, argc);
        const bool optimizes = argc > 1 && words[1] == std::string_view("optimize");
        const auto end = optimizes ? std::ranges::find(words, std::string_view("--")) : words.end();
        app.parse(static_cast<int>(end - words.begin()), argv);
        if (end != words.end()) arguments.command.insert(arguments.command.end(), std::next(end), words.end());
        if (arguments.source.file.empty() && !arguments.files.empty()) arguments.source.file = arguments.files.front();
    } catch (const CLI::ParseError& error) {
        arguments.exit_status = app.exit(error) == 0 ? 0 : 2;
    }
    return arguments;
}

}  // namespace spillway::cli
