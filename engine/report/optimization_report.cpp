#include "engine/report/optimization_report.hpp"

#include "engine/base/text.hpp"
#include "engine/results/json.hpp"

namespace spillway {

namespace {

Json kernel_optimization_json(const KernelOptimization& kernel) {
    Json edits = Json::array();
    for (const PatchEdit& edit : kernel.edits)
        edits.push_back({{"kind", rewrite_names[edit.kind]},
                         {"label", edit.label},
                         {"file", edit.file.string()},
                         {"line", edit.line},
                         {"speedup", or_null(edit.speedup)},
                         {"reason", edit.reason},
                         {"assumes", text_or_null(edit.assumes)}});
    Json rejected = Json::array();
    for (const RejectedEdit& edit : kernel.rejected)
        rejected.push_back({{"kind", rewrite_names[edit.kind]},
                            {"label", edit.label},
                            {"speedup", or_null(edit.speedup)},
                            {"reason", edit.reason}});
    const auto& times = kernel.in_program;
    const bool is_confirmed = times && !kernel.edits.empty();
    return {{"name", kernel.name},
            {"time_share", or_null(kernel.time_share)},
            {"speedup", or_null(kernel.speedup)},
            {"speedup_in_program", is_confirmed ? Json(times->speedup()) : Json()},
            {"program_time_before_ms", times ? Json(times->before_ms) : Json()},
            {"program_time_after_ms", times ? Json(times->after_ms) : Json()},
            {"relative_error", or_null(kernel.relative_error)},
            {"candidates", kernel.candidates},
            {"edits", edits},
            {"rejected", rejected},
            {"why_unchanged", text_or_null(kernel.why_unchanged)},
            {"remarks", kernel.remarks}};
}

}  // namespace

Cell speedup_cell(std::optional<double> speedup) {
    return speedup ? Cell{fmt("{:.2f}×", *speedup), speedup} : Cell{};
}

std::string headline_of(const KernelOptimization& kernel) {
    if (kernel.edits.empty()) return kernel.candidates > 0 ? "No faster version found" : "Not optimized";
    return speedup_cell(kernel.in_program ? kernel.in_program->speedup() : kernel.speedup).text + " faster";
}

std::vector<std::string> sentences_on(const KernelOptimization& kernel) {
    std::vector<std::string> sentences;
    if (kernel.edits.empty()) sentences.push_back(kernel.why_unchanged);
    if (const auto& times = kernel.in_program)
        sentences.push_back(fmt("In the program, a launch takes {} ms as written, and {} ms with the patch.",
                                format_number(times->before_ms), format_number(times->after_ms)));
    if (kernel.speedup)
        sentences.push_back(
            fmt("Measured on its own in {}, the patched kernel passes every check and is {:.2f} times as fast.{}",
                count_of(kernel.launches, "launch", "different launches"), *kernel.speedup,
                kernel.in_program ? "" : " That is not confirmed in a program, as there was none to rebuild."));
    if (kernel.relative_error)
        sentences.push_back(fmt("Its results are inexact: the checks passed with a relative tolerance of {:g}.",
                                *kernel.relative_error));
    if (kernel.candidates > 0)
        sentences.push_back(fmt("{} tried.", count_of(kernel.candidates, "candidate was", "candidates were")));
    sentences.insert(sentences.end(), kernel.remarks.begin(), kernel.remarks.end());
    return sentences;
}

Table edits_table(const KernelOptimization& kernel) {
    Table table{
        {{"edit"}, {"where"}, {"gain", "How much faster the patch is with this edit than without it"}, {"why"}}};
    for (const PatchEdit& edit : kernel.edits)
        table.rows.push_back({{{edit.label},
                               {fmt("{}:{}", edit.file.filename().string(), edit.line)},
                               speedup_cell(edit.speedup),
                               {edit.reason}}});
    return table;
}

Table rejected_table(const KernelOptimization& kernel) {
    Table table{{{"left out"},
                 {"best with it", "The speedup of the fastest candidate that has this edit, on the first launch"},
                 {"why"}}};
    for (const RejectedEdit& edit : kernel.rejected)
        table.rows.push_back({{{edit.label}, speedup_cell(edit.speedup), {edit.reason}}});
    return table;
}

std::vector<std::string> assumptions_of(const KernelOptimization& kernel) {
    std::vector<std::string> sentences;
    for (const PatchEdit& edit : kernel.edits)
        if (!edit.assumes.empty()) sentences.push_back(fmt("\"{}\" assumes: {}", edit.label, edit.assumes));
    return sentences;
}

std::string optimization_text(const Optimization& optimization) {
    std::string text;
    for (const KernelOptimization& kernel : optimization.kernels) {
        text += fmt("{}{}: {}\n", kernel.name,
                    kernel.time_share ? fmt(" ({} of the GPU time)", format_percent(*kernel.time_share)) : "",
                    headline_of(kernel));
        for (const std::string& sentence : sentences_on(kernel)) text += sentence + "\n";
        if (!kernel.edits.empty()) text += "\n" + to_text(edits_table(kernel));
        for (const std::string& assumption : assumptions_of(kernel)) text += assumption + "\n";
        if (!kernel.rejected.empty()) text += "\n" + to_text(rejected_table(kernel));
        text += "\n";
    }
    for (const std::string& remark : optimization.remarks) text += remark + "\n";
    if (!optimization.patch.empty() && !is_same_file(optimization.folder, "."))
        text += fmt("The patch applies in {}.\n", optimization.folder.string());
    return text;
}

Json optimization_json(const Optimization& optimization) {
    Json kernels = Json::array();
    for (const KernelOptimization& kernel : optimization.kernels) kernels.push_back(kernel_optimization_json(kernel));
    return {{"format", json_format},
            {"device", optimization.gpu},
            {"kernels", kernels},
            {"patch", text_or_null(optimization.patch)},
            {"remarks", optimization.remarks},
            {"capture_seconds", optimization.capture_seconds},
            {"seconds", optimization.seconds}};
}

}  // namespace spillway
