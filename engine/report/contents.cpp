#include "engine/report/contents.hpp"

#include <algorithm>

#include "engine/base/text.hpp"
#include "engine/compile/option_text.hpp"
#include "engine/report/profile_tables.hpp"
#include "engine/report/sweep_text.hpp"
#include "engine/results/verdict.hpp"
#include "engine/sweep/recommendation.hpp"

namespace spillway {
namespace {

/// Notes are long and repeat, so the table has only their numbers.
void add_points(ReportContents& contents, const Results& results) {
    Table table = points_table(results, PointsLayout::times_first);
    table.columns.back() = {"Note"};

    for (TableRow& row : table.rows) {
        std::string& text = row.cells.back().text;
        if (text.empty()) continue;
        const std::string note = without_folder(text, results);
        const auto index = std::ranges::find(contents.notes, note) - contents.notes.begin();
        if (index == std::ssize(contents.notes)) contents.notes.push_back(note);
        text = fmt("({})", index + 1);
    }
    contents.points = without_empty_columns(std::move(table));
}

std::vector<std::string> remarks_of(const Results& results) {
    std::vector<std::string> remarks = conclusions_of(results);
    if (results.cancelled)
        remarks.insert(remarks.begin(), "The sweep was interrupted: only the finished points have results.");
    if (!results.guesses.empty())
        remarks.push_back(fmt("Guessed, as the experiment file does not say: {}.", join(results.guesses, "; ")));
    remarks.insert(remarks.end(), results.remarks.begin(), results.remarks.end());
    std::erase(remarks, "");
    for (std::string& remark : remarks) remark = without_folder(remark, results);
    return remarks;
}

std::vector<Fact> environment_of(const Results& results) {
    std::vector<Fact> facts{{"GPU", "none: nothing was launched"}};
    if (const auto& gpu = results.gpu)
        facts = {{"GPU", fmt("{}, sm_{}, {} multiprocessors, {} of memory, {} of L2", gpu->name, gpu->capability,
                             gpu->multiprocessors, format_bytes(gpu->memory_bytes), format_bytes(gpu->l2_bytes))},
                 {"Driver", "runs CUDA " + cuda_version_text(gpu->driver_cuda)}};
    facts.push_back({"Compiler", fmt("{} for {}", compiler_label(results.options.compiler, results.compiler_version),
                                     results.options.arch.name())});
    facts.push_back({"Options", options_text(results.options, results.options.compiler)});
    facts.push_back({"Problem size", problem_size(results)});
    if (results.gpu) {
        const auto floor = results.timer_floor_ms;
        facts.push_back({"Timing", fmt("{}, L2 {}, the median of each point's launches{}",
                                       results.timer == Timer::cupti ? "CUPTI's kernel records" : "CUDA events",
                                       cache_names[results.timing.cache],
                                       floor ? fmt("; an empty kernel reads {:.1f} \u00B5s", *floor * 1000) : "")});
    }
    if (const auto& roofs = results.ceilings)
        facts.push_back(
            {"Measured peak rates", fmt("{} GFLOP/s single, {} double, {} GB/s", format_number(roofs->single_gflops),
                                        format_number(roofs->double_gflops), format_number(roofs->memory_gb_per_s))});
    facts.push_back({"Swept", replace_all(replace_all(results.created, "T", " "), "Z", " UTC")});
    std::erase_if(facts, [](const Fact& fact) { return fact.text.empty(); });
    return facts;
}

}  // namespace

ReportContents report_contents(const Results& results) {
    const std::string subject = subject_of(results);
    ReportContents contents{.title = results.gpu ? fmt("{} on {}", subject, results.gpu->name)
                                                 : fmt("{} for {}", subject, results.options.arch.name()),
                            .verdict = without_folder(summary_of(results), results),
                            .remarks = remarks_of(results),
                            .spill_maps = spills_tables(results),
                            .profile = profile_sections(results),
                            .environment = environment_of(results),
                            .source_name = results.source.path.filename(),
                            .experiment_name = experiment_path(results.source.path).filename()};
    for (ReportSection& map : contents.spill_maps) map.data = without_empty_columns(map.data);
    add_points(contents, results);
    return contents;
}

std::string without_folder(std::string_view text, const Results& results) {
    const fs::path folder = results.source.path.parent_path();
    return folder.has_relative_path() ? replace_all(text, folder.string() + "/", "") : std::string(text);
}

}  // namespace spillway
