#include "engine/profile/nsight.hpp"

#include <algorithm>

#include "engine/base/text.hpp"
#include "engine/worker/launcher.hpp"

namespace spillway {
namespace {

constexpr const char* occupancy_metric = "sm__warps_active.avg.pct_of_peak_sustained_active";
constexpr const char* reads_metric = "dram__bytes_read.sum";
constexpr const char* writes_metric = "dram__bytes_write.sum";

/// Every field is quoted, and none that matters holds a quote.
std::vector<std::string_view> fields_of(std::string_view row) {
    std::vector<std::string_view> fields;
    const auto parts = split(row, '"');
    for (std::size_t i = 1; i < parts.size(); i += 2) fields.push_back(parts[i]);
    return fields;
}

/// The table has a row of names, a row of units, and a numbered row for each launch.
std::vector<Metrics> parse_table(std::string_view log, const std::vector<std::string>& names) {
    std::vector<std::string_view> heads;
    std::vector<Metrics> launches;
    for (const auto row : split(log, '\n')) {
        if (!row.starts_with('"')) continue;
        const auto fields = fields_of(row);
        if (fields.front() == "ID") heads = fields;
        if (!to_integer(fields.front()) || fields.size() != heads.size()) continue;
        Metrics& metrics = launches.emplace_back();
        for (std::size_t i = 0; i < fields.size(); ++i) {
            const std::string digits = replace_all(fields[i], ",", "");
            double value = 0;
            const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
            if (error == std::errc() && *end == '\0' && std::ranges::contains(names, heads[i]))
                metrics.emplace(heads[i], value);
        }
    }
    return launches;
}

}  // namespace

Result<fs::path> find_ncu(const Toolchain& toolchain) {
    if (fs::path own = toolchain.root / "bin/ncu"; own.is_absolute() && is_file(own)) return own;
    if (const auto found = find_on_path("ncu")) return *found;
    return fail(ErrorKind::missing,
                "Nsight Compute is not installed: ncu is neither in the toolkit nor on PATH. Install the toolkit's "
                "nsight-compute package for achieved occupancy and DRAM traffic. Nothing else in Spillway needs it.");
}

Result<std::vector<Metrics>> read_metrics(const NsightJob& job, const std::vector<std::string>& names,
                                          const std::stop_token& stop) {
    if (job.launches.empty()) return {};
    SPILLWAY_LET(scratch, TempFolder::create());
    const fs::path log_path = scratch.path() / "log";
    // The locale would change how numbers are written.
    std::vector<std::string> command{"env", "LC_ALL=C", job.ncu, "--log-file", log_path, "--metrics", join(names, ",")};
    command.insert(command.end(), {"--clock-control", "none", "--profile-from-start", "off", "--csv", "--page", "raw",
                                   "--print-units", "base"});
    command.insert(command.end(), {"--cache-control", job.cache == CacheMode::warm ? "none" : "all"});
    command.insert(command.end(), job.worker_command.begin(), job.worker_command.end());

    Launcher launcher(command);
    launcher.prepare(job.preparation);
    Result<> launched;
    for (const Launch& launch : job.launches)
        if (launched) launched = launcher.watch({launch, job.preparation.timeout_seconds, job.cache}, stop);
    launcher.quit(stop);
    if (stop.stop_requested()) return cancelled();

    const std::string log = read_file(log_path).value_or("");
    if (log.contains("ERR_NVGPUCTRPERM")) return no_profiler_rights();
    auto table = parse_table(log, names);
    if (launched && table.size() == job.launches.size()) return table;
    if (const auto complaint = trim(before(after(log, "==ERROR=="), "\n")); !complaint.empty())
        return fail(ErrorKind::missing,
                    fmt("Nsight Compute could not read the GPU's counters: {} Nothing else in Spillway needs them.",
                        complaint));
    if (!launched) return fail(launched.error().kind, "Under Nsight Compute: " + launched.error().message);
    return fail(ErrorKind::failed, fmt("Nsight Compute reported on {} of {}. See whether its version suits the driver.",
                                       table.size(), count_of(job.launches.size(), "launch", "launches")));
}

std::string missing_metrics(const HardwareCounts& counts) {
    std::vector<std::string> names;
    if (!counts.achieved_occupancy) names.emplace_back(occupancy_metric);
    if (!counts.dram_read_bytes) names.emplace_back(reads_metric);
    if (!counts.dram_write_bytes) names.emplace_back(writes_metric);
    return names.empty() ? "" : fmt("Missing on this GPU: Nsight Compute has no value for {}.", join(names, ", "));
}

Result<std::vector<HardwareCounts>> read_hardware_counts(const NsightJob& job, const std::stop_token& stop) {
    SPILLWAY_LET(table, read_metrics(job, {occupancy_metric, reads_metric, writes_metric}, stop));
    std::vector<HardwareCounts> counts;
    for (const Metrics& metrics : table) {
        const auto value = [&](const std::string& name, double unit) {
            return metrics.contains(name) ? std::optional(metrics.at(name) / unit) : std::nullopt;
        };
        counts.push_back({value(occupancy_metric, 100), value(reads_metric, 1), value(writes_metric, 1)});
    }
    return counts;
}

}  // namespace spillway
