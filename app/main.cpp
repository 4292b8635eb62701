#include <atomic>
#include <csignal>
#include <thread>

#include "app/cli/commands.hpp"
#include "app/cli/console.hpp"
#include "gui/application.hpp"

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

Result<int> run(const cli::Arguments& arguments) {
    if (arguments.subcommand == cli::Subcommand::window)
        return gui::run_window(arguments.source.file, arguments.toolkit);
    if (arguments.subcommand == cli::Subcommand::chart) return cli::chart(arguments);
    if (arguments.subcommand == cli::Subcommand::occupancy) return cli::occupancy(arguments);
    const std::stop_source source;
    const std::jthread watcher = watch_for_interrupt(source);
    if (arguments.subcommand == cli::Subcommand::inspect) return cli::inspect(arguments, source.get_token());
    if (arguments.subcommand == cli::Subcommand::sweep) return cli::sweep(arguments, source.get_token());
    if (arguments.subcommand == cli::Subcommand::diff) return cli::diff(arguments, source.get_token());
    if (arguments.subcommand == cli::Subcommand::profile) return cli::profile(arguments, source.get_token());
    return cli::doctor(arguments, source.get_token());
}

}  // namespace

int main(int argc, char** argv) {
    const cli::Arguments arguments = cli::parse_arguments(argc, argv);
    if (arguments.exit_status) return *arguments.exit_status;
    const Result<int> status = run(arguments);
    if (status) return *status;
    cli::tell("spillway: " + status.error().message);
    switch (status.error().kind) {
        case ErrorKind::bad_input: return cli::exit_usage;
        case ErrorKind::missing: return cli::exit_missing;
        case ErrorKind::cancelled: return cli::exit_interrupted;
        default: return cli::exit_failed;
    }
}
