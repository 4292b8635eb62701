#include "engine/remote/connection.hpp"

#include <algorithm>

#include "engine/base/log.hpp"
#include "engine/base/text.hpp"
#include "engine/remote/bundle.hpp"
#include "engine/system/shell.hpp"

namespace spillway {
namespace {

/// Long enough to type a password and a second factor.
constexpr Seconds login_limit(180);
constexpr Seconds unlimited = std::chrono::years(1);
constexpr std::size_t most_banner_bytes = std::size_t{1} << 20U;

/// For a command that is told to end. srun needs it to give its job back.
constexpr Seconds time_to_close(2);

/// Takes the script's next line, and all before it, off `received`.
std::optional<std::string> take_saying(std::string& received) {
    const std::size_t start = received.find(script_mark);
    const std::size_t end = start == std::string::npos ? start : received.find('\n', start);
    if (end == std::string::npos) return std::nullopt;
    std::string saying(trim(after(std::string_view(received).substr(start, end - start), script_mark)));
    received.erase(0, end + 1);
    return saying;
}

bool is_queued(std::string_view errors) {
    return errors.contains("waiting for resources") && !errors.contains("has been allocated resources");
}

}  // namespace

std::string describe(ConnectionStage stage, const Remote& remote) {
    switch (stage) {
        case ConnectionStage::connecting: return "Connecting to " + remote.name;
        case ConnectionStage::queued: return "Waiting in Slurm's queue for " + remote.name;
        case ConnectionStage::copying: return "Copying the worker to " + remote.name;
        case ConnectionStage::connected: return "Connected to " + remote.name;
        case ConnectionStage::closed: break;
    }
    return "Not connected to " + remote.name;
}

Connection::Connection(Remote remote, TempFolder scratch, Process process)
    : remote_(std::move(remote)), scratch_(std::move(scratch)), process_(std::move(process)) {}

Result<std::unique_ptr<Connection>> Connection::open(const Remote& remote, const RemoteOptions& options,
                                                     const ConnectionObserver& observer, const std::stop_token& stop) {
    observer(ConnectionStage::connecting);
    // ssh hands its arguments to a shell, and srun does not. A bare `sh` means the same to both, however they nest.
    std::vector<std::string> command = shell_words(remote.command);
    command.emplace_back("sh");
    const auto start = [&]() -> Result<std::unique_ptr<Connection>> {
        SPILLWAY_LET(scratch, TempFolder::create());
        SPILLWAY_LET(process, Process::start({.arguments = command, .error_log = scratch.path() / "errors"}));
        std::unique_ptr<Connection> made(new Connection(remote, std::move(scratch), std::move(process)));
        SPILLWAY_TRY(made->start_relay(options, observer, stop));
        return made;
    };
    auto connection = start();
    observer(connection ? ConnectionStage::connected : ConnectionStage::closed);
    if (stop.stop_requested()) return cancelled();
    if (connection) return connection;
    return fail(ErrorKind::missing, fmt("Cannot launch on {}. {} See what '{} nvidia-smi' does in a terminal.",
                                        remote.name, connection.error().message, remote.command));
}

Result<> Connection::start_relay(const RemoteOptions& options, const ConnectionObserver& observer,
                                 const std::stop_token& stop) {
    SPILLWAY_LET(bundle, bundle_of(options.worker));
    std::vector<std::string> arguments{"--relay", fmt("{:.0f}", options.silence.count() * 1000)};
    arguments.insert(arguments.end(), options.launch_command.begin(), options.launch_command.end());
    // If a write fails, what the command says as it ends tells why.
    std::ignore = process_.write(start_up_script(bundle, arguments), stop, OnStop::leave);

    ConnectionStage stage = ConnectionStage::connecting;
    const auto enter = [&](ConnectionStage next) {
        if (std::exchange(stage, next) == next) return;
        SPILLWAY_LOG(remote, "{}", describe(next, remote_));
        observer(next);
    };
    const auto gives_up = [&] {
        if (stage != ConnectionStage::copying)
            enter(is_queued(read_file(scratch_.path() / "errors").value_or("")) ? ConnectionStage::queued
                                                                                : ConnectionStage::connecting);
        return stop.stop_requested();
    };
    for (std::optional<std::string> saying; saying != "ready";) {
        saying = take_saying(received_);
        if (!saying && received_.size() > most_banner_bytes)
            return fail(ErrorKind::failed, fmt("It wrote more than the limit of {} before a shell started.",
                                               format_bytes(most_banner_bytes)));
        if (!saying) {
            SPILLWAY_TRY(hear(remote_.command.contains("srun") ? unlimited : login_limit, gives_up));
        } else if (saying->starts_with("refused ")) {
            return fail(ErrorKind::failed, std::string(after(*saying, " ")));
        } else if (const auto file = std::ranges::find(bundle.files, after(*saying, "want "), &Bundle::File::name);
                   file != bundle.files.end()) {
            enter(ConnectionStage::copying);
            std::ignore = process_.write(file->bytes, stop, OnStop::leave);
        }
    }
    while (true) {  // until the relay's first beat
        SPILLWAY_LET(message, take_message(received_));
        if (message) break;
        SPILLWAY_TRY(hear(login_limit, gives_up));
    }
    outbox_.emplace(
        [this](std::string_view bytes, const std::stop_token& done) {
            return process_.write(bytes, done, OnStop::leave).has_value();
        },
        options.silence);
    listener_ = std::jthread([this, silence = options.silence](const std::stop_token& done) { listen(silence, done); });
    return {};
}

Connection::~Connection() {
    if (listener_.joinable()) {
        std::ignore = outbox_->post({RelayMessage::Kind::goodbye});
        std::unique_lock lock(mutex_);
        arrived_.wait_for(lock, time_to_close, [this] { return loss_.has_value(); });
    }
    listener_ = {};
    outbox_.reset();
    process_.end(time_to_close);
}

Result<> Connection::hear(Seconds silence, const std::function<bool()>& gives_up) {
    for (const auto deadline = deadline_in(silence); Clock::now() < deadline;) {
        if (gives_up()) return cancelled();
        const auto more = process_.read(received_, deadline_in(Seconds(0.1)), {});
        if (more && *more) return {};
        if (more) return fail(ErrorKind::failed, last_words());
    }
    return fail(ErrorKind::timed_out, fmt("Nothing came from it for {} s.", silence.count()));
}

std::string Connection::last_words() const {
    constexpr std::size_t most_lines = 3;
    constexpr std::size_t most_bytes = 500;
    const std::string errors = read_file(scratch_.path() / "errors").value_or("");
    std::vector<std::string> lines;
    for (const auto line : split(errors, '\n'))
        if (!trim(line).empty()) lines.emplace_back(trim(line).substr(0, most_bytes));
    if (lines.empty()) return "Its command ended with no output.";
    if (lines.size() > most_lines) lines.erase(lines.begin(), lines.end() - most_lines);
    return fmt("Its command ended with \"{}\".", join(lines, " / "));
}

void Connection::listen(Seconds silence, const std::stop_token& stop) {
    const auto until_lost = [&]() -> Result<> {
        while (true) {
            SPILLWAY_LET(message, take_message(received_));
            if (!message) SPILLWAY_TRY(hear(silence, [&] { return stop.stop_requested(); }));
            if (!message || message->kind == RelayMessage::Kind::beat) continue;
            received_.shrink_to_fit();
            const std::scoped_lock lock(mutex_);
            if (message->number == number_) answer_ = std::move(message);
            arrived_.notify_all();
        }
    };
    const Error cause = until_lost().error();
    const std::scoped_lock lock(mutex_);
    loss_ = {ErrorKind::missing, fmt("The connection to {} was lost. {}", remote_.name, cause.message)};
    arrived_.notify_all();
}

Result<RelayMessage> Connection::ask(std::string request, Seconds limit, const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    answer_.reset();
    SPILLWAY_TRY(outbox_->post({RelayMessage::Kind::request, ++number_, std::move(request)}));
    arrived_.wait_until(lock, stop, deadline_in(limit), [this] { return answer_ || loss_; });
    if (stop.stop_requested()) return cancelled();
    if (answer_) return *std::exchange(answer_, std::nullopt);
    return std::unexpected(loss_.value_or(Error{ErrorKind::timed_out, "It timed out."}));
}

void Connection::kill_worker() {
    std::ignore = outbox_->post({RelayMessage::Kind::kill});
}

std::optional<Error> Connection::loss() const {
    const std::scoped_lock lock(mutex_);
    return loss_;
}

}  // namespace spillway
