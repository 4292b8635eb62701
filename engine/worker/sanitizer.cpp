#include "engine/worker/sanitizer.hpp"

#include "engine/base/text.hpp"
#include "engine/compile/toolchain.hpp"
#include "engine/worker/launcher.hpp"

namespace spillway {
namespace {

/// "a write at k.cu:5" for "Write access at k(float*)+0x70 in /src/k.cu:5 [128 hazards]".
std::string access_in(std::string_view text) {
    const std::string kind = lower_case(before(text, " access at "));
    const auto place = trim(before(after(after(text, "+0x"), " in "), " ["));
    return place.empty() ? "a " + kind : fmt("a {} at {}", kind, fs::path(place).filename().string());
}

}  // namespace

std::optional<fs::path> find_sanitizer(const fs::path& toolkit) {
    if (fs::path own = toolkit / "bin/compute-sanitizer"; own.is_absolute() && is_file(own)) return own;
    return find_on_path("compute-sanitizer");
}

Result<RaceOutcome> read_race_report(std::string_view log) {
    RaceOutcome outcome;
    std::optional<int> hazards;
    std::string_view complaint;
    const std::vector<std::string_view> lines = split(log, '\n');
    for (std::size_t i = 0; i < lines.size(); ++i) {
        const std::string_view line = trim(after(lines[i], "========="));
        if (line.starts_with("RACECHECK SUMMARY:")) hazards = leading_integer(after(line, ":"));
        const auto first = after(line, "Race reported between ");
        if (first.empty()) {
            if (complaint.empty() && (line.starts_with("Error") || line.starts_with("Internal"))) complaint = line;
            continue;
        }
        const Hazard hazard = lower_case(line).starts_with("warn") ? Hazard::within_warp : Hazard::between_warps;
        if (hazard <= outcome.worst) continue;
        outcome.worst = hazard;
        outcome.accesses = access_in(first);
        if (i + 1 < lines.size()) outcome.accesses += " and " + access_in(after(lines[i + 1], " and "));
    }
    if (outcome.worst != Hazard::none || (hazards == 0 && complaint.empty())) return outcome;
    return fail(ErrorKind::missing, complaint.empty() ? "compute-sanitizer did not finish its report."
                                                      : fmt("compute-sanitizer said: {}", complaint));
}

Result<RaceOutcome> check_races_in_worker(RaceTrial trial) {
    const auto sanitizer =
        find_sanitizer(trial.toolkit.empty() ? find_toolchain().value_or(Toolchain{}).root : trial.toolkit);
    if (!sanitizer) return RaceOutcome{.is_installed = false};
    SPILLWAY_LET(scratch, TempFolder::create());
    const fs::path log = scratch.path() / "log";
    Launcher launcher({*sanitizer, "--tool", "racecheck", "--log-file", log, "--kernel-name", "kne=" + trial.symbol,
                       local_worker_command().front()});
    trial.preparation.reproduces = false;
    launcher.prepare(std::move(trial.preparation));
    const Result<> launched = trial.launch ? launcher.watch({std::move(*trial.launch), race_check_seconds})
                                           : launcher.watch(FirstBlocksTrial{race_checked_blocks, race_check_seconds});
    launcher.quit();
    auto outcome = read_race_report(read_file(log).value_or(""));
    if (launched || (outcome && outcome->worst != Hazard::none)) return outcome;
    return fail(ErrorKind::missing, "Under compute-sanitizer: " + launched.error().message);
}

}  // namespace spillway
