#include <atomic>
#include <csignal>
#include <cstdlib>
#include <thread>

#include "app/cli/commands.hpp"
#include "app/cli/console.hpp"
#include "app/cli/usage.hpp"
#include "gui/window/application.hpp"

namespace {

using namespace spillway;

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

/// The keyboard library in a package looks for the dead keys' tables where it was built, which may be gone.
void use_systems_compose_tables() {
    constexpr const char* folder = "/usr/share/X11/locale";
    if (is_folder(folder)) setenv("XLOCALEDIR", folder, /*replace=*/0);
}

Result<int> run(const cli::Arguments& arguments) {
    if (arguments.subcommand == cli::Subcommand::window) {
        use_systems_compose_tables();
        return gui::run_window({arguments.files.begin(), arguments.files.end()}, arguments.toolkit);
    }
    if (arguments.subcommand == cli::Subcommand::chart) return cli::chart(arguments);
    if (arguments.subcommand == cli::Subcommand::remote) return cli::remote(arguments);
    if (arguments.subcommand == cli::Subcommand::occupancy) return cli::occupancy(arguments);
    if (arguments.subcommand == cli::Subcommand::capture && arguments.source.remote.empty())
        return cli::capture(arguments, {});  // signals are the program's

    const std::stop_source source;
    const std::jthread watcher = watch_for_interrupt(source);
    if (arguments.subcommand == cli::Subcommand::inspect) return cli::inspect(arguments, source.get_token());
    if (arguments.subcommand == cli::Subcommand::sweep) return cli::sweep(arguments, source.get_token());
    if (arguments.subcommand == cli::Subcommand::capture) return cli::capture(arguments, source.get_token());
    if (arguments.subcommand == cli::Subcommand::optimize) return cli::optimize(arguments, source.get_token());
    if (arguments.subcommand == cli::Subcommand::replay) return cli::replay(arguments, source.get_token());
    if (arguments.subcommand == cli::Subcommand::diff) return cli::diff(arguments, source.get_token());
    if (arguments.subcommand == cli::Subcommand::profile) return cli::profile(arguments, source.get_token());
    if (arguments.subcommand == cli::Subcommand::check) return cli::check(arguments, source.get_token());
    if (arguments.subcommand == cli::Subcommand::report) return cli::report(arguments, source.get_token());
    return cli::doctor(arguments, source.get_token());
}

/// `--complete WORDS` is for the shells' scripts, and `--manual TEMPLATE` for the install. People need neither.
Result<int> run(int argc, char** argv) {
    const std::string_view first = argc > 1 ? argv[1] : "";
    if (first == "--complete") {
        cli::print(cli::completions(cli::program_usage(), {argv + 2, argv + argc}));
        return cli::exit_done;
    }
    if (first == "--manual" && argc == 3) {
        SPILLWAY_LET(pattern, read_file(argv[2]));
        cli::print(cli::manual_page(cli::program_usage(), pattern));
        return cli::exit_done;
    }
    const cli::Arguments arguments = cli::parse_arguments(argc, argv);
    return arguments.exit_status ? *arguments.exit_status : run(arguments);
}

}  // namespace

int main(int argc, char** argv) {
    const Result<int> status = run(argc, argv).and_then([](int finished) {
        return cli::finish_printing().transform([=] { return finished; });
    });
    if (status) return *status;
    cli::tell("spillway: " + status.error().message);
    switch (status.error().kind) {
        case ErrorKind::bad_input: return cli::exit_usage;
        case ErrorKind::missing: return cli::exit_missing;
        case ErrorKind::cancelled: return cli::exit_interrupted;
        default: return cli::exit_failed;
    }
}
