#include "app/cli/program.hpp"

#include <atomic>
#include <csignal>
#include <thread>

#include <unistd.h>

#include "app/cli/commands.hpp"
#include "app/cli/console.hpp"
#include "app/cli/usage.hpp"
#include "engine/base/text.hpp"

namespace spillway::cli {
namespace {

std::atomic<bool> interrupted;

/// Turns the first Ctrl-C into a stop request, so that finished points are still written. A second one kills.
std::jthread watch_for_interrupt(const std::stop_source& source) {
    for (const int number : {SIGINT, SIGTERM})
        std::signal(number, [](int raised) {
            interrupted = true;
            std::signal(raised, SIG_DFL);
        });
    return std::jthread([source](const std::stop_token& finished) {
        while (!finished.stop_requested() && !interrupted) std::this_thread::sleep_for(std::chrono::milliseconds(10));
        if (interrupted) source.request_stop();
    });
}

bool needs_renderer(const Arguments& arguments) {
    const std::string& page = arguments.report.output;
    return arguments.subcommand == Subcommand::window || !arguments.chart.output.empty() ||
           (!page.empty() && !arguments.report.markdown && lower_case(fs::path(page).extension().native()) != ".md");
}

/// Returns only if it cannot.
std::unexpected<Error> become_window_program(char** argv) {
    const fs::path program = program_folder() / "spillway-window";
    execv(program.c_str(), argv);
    return fail(
        ErrorKind::missing,
        fmt("The window, charts and web pages need {}, which cannot be started: {}. Install Spillway's full package. "
            "'spillway --help' lists what works without it.",
            program.string(), std::generic_category().message(errno)));
}

Result<int> run_command(const Arguments& arguments, const Renderer* renderer) {
    const std::stop_source source;
    Engine engine({arguments.toolkit, arguments.remote_gpu, [](std::string_view line) { tell(line); }});
    const Context context{engine, renderer, source.get_token()};
    using enum Subcommand;
    // These leave signals to the window, to the captured program, or to the system.
    const bool is_interruptible =
        !std::ranges::contains(std::array{window, chart, remote, occupancy, mcp}, arguments.subcommand) &&
        (arguments.subcommand != capture || !arguments.remote_gpu.empty());
    const std::jthread watcher = is_interruptible ? watch_for_interrupt(source) : std::jthread();
    switch (arguments.subcommand) {
        case window: return renderer != nullptr ? renderer->run_window(arguments) : exit_missing;
        case inspect: return cli::inspect(arguments, context);
        case sweep: return cli::sweep(arguments, context);
        case optimize: return cli::optimize(arguments, context);
        case capture: return cli::capture(arguments, context);
        case replay: return cli::replay(arguments, context);
        case profile: return cli::profile(arguments, context);
        case diff: return cli::diff(arguments, context);
        case check: return cli::check(arguments, context);
        case occupancy: return cli::occupancy(arguments, context);
        case chart: return cli::chart(arguments, context);
        case report: return cli::report(arguments, context);
        case doctor: return cli::doctor(arguments, context);
        case remote: return cli::remote(arguments);
        case mcp: return cli::mcp(arguments);
    }
    return exit_usage;
}

/// `--complete WORDS` is for the shells' scripts, and `--manual TEMPLATE` for the install. People need neither.
Result<int> parse_and_run(int argc, char** argv, const Renderer* renderer) {
    const std::string_view first = argc > 1 ? argv[1] : "";
    if (first == "--complete") {
        print(completions(program_usage(), {argv + 2, argv + argc}));
        return exit_done;
    }
    if (first == "--manual" && argc == 3) {
        SPILLWAY_LET(pattern, read_file(argv[2]));
        print(manual_page(program_usage(), pattern));
        return exit_done;
    }
    const Arguments arguments = parse_arguments(argc, argv);
    if (arguments.exit_status) return *arguments.exit_status;
    return renderer == nullptr && needs_renderer(arguments) ? become_window_program(argv)
                                                            : run_command(arguments, renderer);
}

}  // namespace

int run_program(int argc, char** argv, const Renderer* renderer) {
    const Result<int> status = parse_and_run(argc, argv, renderer).and_then([](int finished) {
        return finish_printing().transform([=] { return finished; });
    });
    if (status) return *status;
    tell("spillway: " + status.error().message);
    switch (status.error().kind) {
        case ErrorKind::bad_input: return exit_usage;
        case ErrorKind::missing: return exit_missing;
        case ErrorKind::cancelled: return exit_interrupted;
        default: return exit_failed;
    }
}

}  // namespace spillway::cli
