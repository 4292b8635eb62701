#include "engine/report/profile_report.hpp"

#include <future>

#include "engine/base/text.hpp"
#include "engine/report/profile_tables.hpp"
#include "engine/results/finding_json.hpp"
#include "engine/results/time_columns.hpp"
#include "engine/sweep/profiling.hpp"

namespace spillway {
namespace {

Json named_json(const std::vector<NamedCount>& counts) {
    Json object = Json::object();
    for (const auto& [name, count] : counts) object[name] = count;
    return object;
}

Json counts_json(const Counts& counts) {
    Json object{{"flops", counts.flops()},
                {"flops_by_precision", Json::object()},
                {"matrix_flops", named_json(counts.matrix_flops)},
                {"integer_operations", counts.integer_operations},
                {"global_load_bytes", counts.global_load_bytes},
                {"global_store_bytes", counts.global_store_bytes},
                {"not_understood", named_json(counts.not_understood)}};
    for (const FloatWork& part : counts.arithmetic)
        object["flops_by_precision"][precision_names[part.precision]] = {
            {"flops", part.flops()}, {"adds", part.adds},     {"multiplies", part.multiplies},
            {"fmas", part.fmas},     {"others", part.others}, {"matrix_flops", part.matrix_flops}};
    return object;
}

std::string findings_text(const ProfileReport& report) {
    std::string text;
    for (const Finding& finding : report.findings) {
        const std::string stake = describe_stake(finding);
        text +=
            fmt("{}:{}: {}{}. {}\n", finding.location.file(report.seen.job.source.path).filename().string(),
                finding.location.line(), title_of(finding.kind), stake.empty() ? "" : ", " + stake, finding.evidence);
        if (!finding.advice.empty()) text += fmt("    {}\n", finding.advice);
        if (has_rewrite(finding.kind)) text += "    'spillway optimize' tries a rewrite for this.\n";
    }
    if (!text.empty()) return text;
    return report.profile.counts ? "No findings.\n" : "No static findings. Run on a GPU for the rest.\n";
}

}  // namespace

Result<ProfileReport> make_profile_report(CompilePool& pool, Launcher* launcher, const Job& job, const Result<Gpu>& gpu,
                                          const std::stop_token& stop) {
    auto launching = std::async(std::launch::async, [&]() -> Result<KernelProfile> {
        if (launcher == nullptr) return fail(ErrorKind::missing, "Launches were turned off.");
        return gpu.and_then([&](const Gpu& found) { return profile_job(pool, *launcher, job, found, stop); });
    });
    SPILLWAY_LET(seen, inspect_kernel(pool, job, stop));
    const auto target = gpu ? std::optional(Target{*gpu}) : std::nullopt;
    SPILLWAY_TRY(inspect(pool, job, Inspection(seen), target, stop, [&](const Inspection& now) { seen = now; }));
    const auto launched = launching.get();
    if (stop.stop_requested()) return cancelled();
    ProfileReport report{std::move(seen), label_of({job.options.cap}), launched ? gpu->name : "",
                         launched ? *launched : KernelProfile::failed(launched.error())};
    const KernelProfile& profile = report.profile;
    report.findings = findings_on(report.seen, gpu ? &*gpu : nullptr, profile.counts ? &*profile.counts : nullptr,
                                  profile.time ? &*profile.time : nullptr, std::nullopt);
    return report;
}

Json profile_json(const ProfileReport& report, const ProfileReport* against) {
    const Build& build = *report.seen.build;
    const auto& [counts, time, time_ms, issue_cycles] = report.profile;
    Json root{{"format", json_format},
              {"kernel", unique_name(build, *report.seen.kernel)},
              {"device", text_or_null(counts || time ? report.device : "")},
              {"compiler", compiler_names[build.compiler]},
              {"compiler_version", build.compiler_version},
              {"arch", build.options.arch.name()},
              {"cap", or_null(build.options.cap)},
              {"why_not_counted", counts ? Json() : Json(counts.error().message)},
              {"why_not_sampled", time ? Json() : Json(time.error().message)},
              {"time_ms", or_null(time_ms)},
              {"samples", time ? Json(time->samples) : Json()}};
    root["stalls"] = time ? stalls_json(time->whole) : Json();
    root["spill_share"] = time ? Json(rounded_share(time->whole.spills)) : Json();
    const Counts known = counts.value_or(Counts{});
    merge(root, counts_json(known), counts.has_value());
    root["remarks"] = known.remarks;
    root["lines"] = lines_json(report.profile);
    root["findings"] = Json::array();
    for (const Finding& finding : report.findings) root["findings"].push_back(finding_json(finding));
    if (against == nullptr) return root;
    root["against"] = profile_json(*against);
    const auto& other_time = against->profile.time;
    root["difference"] =
        time && other_time ? difference_json({report.name, *time}, {against->name, *other_time}) : Json();
    return root;
}

std::string profile_text(const ProfileReport& report, const ProfileReport* against) {
    const KernelProfile& profile = report.profile;
    const Kernel& kernel = *report.seen.kernel;
    const Source& source = report.seen.job.source;
    std::string text;
    if (profile.counts || profile.time) {
        text = fmt("{}, {}: {}\n", kernel.name, report.name, describe_time(profile, kernel.resources.spills()));
        if (profile.counts) text += describe(*profile.counts) + "\n";
        text += fmt("\n{}\n", to_text(lines_table(profile, source)));
        if (profile.time) text += to_text(stalls_table(*profile.time)) + "\n";
    }
    text += findings_text(report);
    if (against == nullptr || !against->profile.time_ms) return text;
    if (!profile.time || !against->profile.time) return text + "\n" + profile_text(*against);
    for (const ReportSection& section :
         difference_sections({report.name, *profile.time}, {against->name, *against->profile.time}, source))
        text += "\n" + to_text(section);
    return text;
}

}  // namespace spillway
