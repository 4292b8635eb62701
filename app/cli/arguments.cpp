#include "app/cli/arguments.hpp"

#include <CLI/CLI.hpp>

#include "app/cli/options.hpp"
#include "app/cli/usage.hpp"
#include "engine/base/text.hpp"
#include "engine/base/version.hpp"

namespace spillway::cli {
namespace {

void add_inspect(CLI::App& command, InspectRequest& inspect) {
    add_number(command, "--block", inspect.block, "Threads per block, for the occupancy", 1, 1024);
    auto* ptx = command.add_flag("--ptx", inspect.ptx, "Print the PTX");
    auto* sass = command.add_flag("--sass", inspect.sass, "Print the SASS")->excludes(ptx);
    command
        .add_flag("--control", inspect.control, "Add stall cycles, yields and scoreboards, and a summary of each loop")
        ->needs(sass);
    command.add_flag("--pressure", inspect.pressure, "Print each line's live registers, and why local memory is used");
}

void add_diff(CLI::App& command, Arguments& arguments) {
    SourceRequest& second = arguments.diff.second;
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
    CheckRequest& check = arguments.check;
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

void add_mcp(CLI::App& command, Arguments& arguments) {
    command
        .add_option("FOLDER", arguments.files,
                    "The folders that it may read, by default the current one. After them and --, the one program that "
                    "it may run")
        ->type_name("")
        ->check(CLI::ExistingDirectory.description(""));

    command
        .add_option("--build", arguments.optimize.build,
                    "The shell command that builds the program, in a copy of this folder")
        ->type_name("COMMAND");
    add_toolkit(command, arguments);
    add_gpu(command, arguments.source);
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
    app.description("Spillway measures CUDA kernels and makes them faster. With no subcommand it opens the window.");
    app.set_version_flag("--version", "spillway " + version());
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
    CLI::App& mcp = add(Subcommand::mcp, "mcp",
                        "Serve a coding agent over the Model Context Protocol, on standard input and output");
    CLI::App& doctor = add(Subcommand::doctor, "doctor", "Report the compilers, disassembler, driver and GPUs");
    for (CLI::App* command : {&sweep, &profile})
        command
            ->add_option("FILE", arguments.source.file,
                         "A CUDA source file, PTX, or a Python script with CUDA in its strings")
            ->required()
            ->type_name("");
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
    for (CLI::App* command : {&inspect, &optimize, &sweep, &capture, &replay, &profile, &diff, &mcp, &doctor})
        command
            ->add_option("--remote", arguments.remote_gpu,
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
    add_mcp(mcp, arguments);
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
    for (const auto& [name, size] :
         {std::pair{"--width", &arguments.chart.width}, {"--height", &arguments.chart.height}})
        chart.add_option(name, *size, "The picture's size")
            ->type_name("INCHES")
            ->check(CLI::Range(2.0, 20.0).description(""));
    chart.add_option("--font-size", arguments.chart.font_size, "The size of its text")
        ->type_name("POINTS")
        ->check(CLI::Range(5.0, 32.0).description(""));
    chart.add_flag("--no-title", arguments.chart.omits_title, "Leave out the title and the verdict");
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
        // CLI11 would take the first word after -- for a FILE or a FOLDER.
        const std::span words(argv, argc);
        const bool ends_in_command =
            argc > 1 && (words[1] == std::string_view("optimize") || words[1] == std::string_view("mcp"));
        const auto end = ends_in_command ? std::ranges::find(words, std::string_view("--")) : words.end();
        app.parse(static_cast<int>(end - words.begin()), argv);
        if (end != words.end()) arguments.command.insert(arguments.command.end(), std::next(end), words.end());
        if (arguments.source.file.empty() && !arguments.files.empty()) arguments.source.file = arguments.files.front();
    } catch (const CLI::ParseError& error) {
        arguments.exit_status = app.exit(error) == 0 ? 0 : 2;
    }
    return arguments;
}

}  // namespace spillway::cli
