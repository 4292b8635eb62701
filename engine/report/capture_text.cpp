#include "engine/report/capture_text.hpp"

#include "engine/base/text.hpp"
#include "engine/results/resource_columns.hpp"
#include "engine/results/verdict.hpp"
#include "engine/source/kernel_name.hpp"

namespace spillway {
namespace {

std::optional<double> total_ms(const KernelUse& kernel) {
    return kernel.timed_launches > 0 ? std::optional(static_cast<double>(kernel.total_ns) / 1e6) : std::nullopt;
}

std::optional<double> mean_ms(const KernelUse& kernel) {
    return total_ms(kernel).transform([&](double total) { return total / static_cast<double>(kernel.timed_launches); });
}

std::optional<double> occupancy_in_program(const KernelUse& kernel) {
    if (kernel.timed_launches == 0) return std::nullopt;
    return occupancy_of(Arch{kernel.capability},
                        {.registers = kernel.registers, .shared_bytes = kernel.static_shared_bytes}, kernel.config)
        .transform([](const Occupancy& known) { return known.fraction; });
}

std::string_view in_words(Reproduction reproduction) {
    switch (reproduction) {
        case Reproduction::exact: return "gives the captured output exactly";
        case Reproduction::within_tolerance: return "gives the captured output within a tolerance";
        case Reproduction::any_order: return "gives the captured output in another order";
        case Reproduction::partial: return "gives the captured output where that can be checked";
        case Reproduction::nothing_written: break;
    }
    return "leaves memory unchanged, as captured";
}

/// What is known only of a kernel that was timed.
Columns<KernelUse> launch_columns() {
    const auto size_column = [](const std::string& name, Dim3 LaunchConfig::* size) {
        return ColumnOf<KernelUse>{name, [size](const KernelUse& kernel) { return dim3_json(kernel.config.*size); },
                                   Column{name, "Of its longest launch"},
                                   [size](const KernelUse& kernel) { return Cell{to_string(kernel.config.*size)}; }};
    };
    return {size_column("grid", &LaunchConfig::grid),
            size_column("block", &LaunchConfig::block),
            {"registers", &KernelUse::registers, registers_column().heading},
            {"shared_bytes", &KernelUse::static_shared_bytes},
            {"dynamic_shared_bytes", [](const KernelUse& kernel) { return kernel.config.shared_bytes; }}};
}

Cell note_cell(const KernelUse& kernel) {
    if (kernel.direct_launches == 0) return {"in a graph"};
    return {kernel.timed_launches < kernel.launches() ? fmt("{} timed", kernel.timed_launches) : ""};
}

Columns<KernelUse> use_columns(const std::vector<KernelUse>& kernels) {
    double all_ms = 0;
    for (const KernelUse& kernel : kernels) all_ms += total_ms(kernel).value_or(0);
    const auto share_of_all = [all_ms](const KernelUse& kernel) {
        Cell share =
            all_ms > 0 ? percent_cell(total_ms(kernel).transform([&](double ms) { return ms / all_ms; })) : Cell{};
        share.bar = share.number.value_or(0);
        return share;
    };
    Columns<KernelUse> columns{{"time_ms", [](const KernelUse& kernel) { return or_null(total_ms(kernel)); },
                                Column{"GPU time", "Of all its launches", "ms", "GPU ms"}},
                               {"mean_time_ms", [](const KernelUse& kernel) { return or_null(mean_ms(kernel)); }},
                               {.heading = Column{"share", "Of all the kernels' time"}, .cell_of = share_of_all},
                               {"launches", &KernelUse::launches, Column{"launches"}},
                               {"graph_launches", &KernelUse::graph_launches},
                               {"timed_launches", &KernelUse::timed_launches}};
    add_columns(columns, launch_columns(),
                [](const KernelUse& kernel) { return kernel.timed_launches > 0 ? &kernel : nullptr; });
    columns.insert(
        columns.end(),
        {{"occupancy", [](const KernelUse& kernel) { return or_null(occupancy_in_program(kernel)); },
          occupancy_column().heading,
          [](const KernelUse& kernel) { return percent_cell(occupancy_in_program(kernel)); }},
         {.heading = Column{"note"}, .cell_of = note_cell},
         {"name", [](const KernelUse& kernel) { return without_parameters(readable_signature(kernel.symbol)); },
          Column{"kernel"}},
         {"signature", [](const KernelUse& kernel) { return readable_signature(kernel.symbol); }},
         {"symbol", &KernelUse::symbol}});
    return columns;
}

}  // namespace

Table kernels_table(const std::vector<KernelUse>& kernels) {
    Table table = table_of(use_columns(kernels), kernels);
    for (const auto& [row, kernel] : std::views::zip(table.rows, kernels))
        row.about = readable_signature(kernel.symbol);
    return table;
}

Json capture_report_json(const CaptureReport& report) {
    Json capture;
    if (const auto& made = report.capture)
        capture = {{"file", report.output.string()},
                   {"remote_file", text_or_null(made->remote_path)},
                   {"kernel", made->kernel()},
                   {"launch_index", made->origin.launch_index},
                   {"memory_bytes", made->memory_bytes()},
                   {"source", text_or_null(made->origin.source)},
                   {"time_in_program_ms", or_null(summary_of(*made, "").time_in_program_ms)}};
    return {{"format", json_format},
            {"exit_status", report.end.status},
            {"signal", report.end.signal != 0 ? Json(report.end.signal) : Json()},
            {"complete", report.is_complete},
            {"problem", text_or_null(report.problem)},
            {"capture", capture},
            {"kernels", json_of(use_columns(report.kernels), report.kernels)}};
}

std::vector<std::string> remarks_on(const CaptureReport& report) {
    std::vector<std::string> remarks{describe(report.end), report.problem};
    if (!report.is_complete && !report.kernels.empty())
        remarks.emplace_back(
            "A process ended without running its exit handlers, so its last tenth of a second may be missing.");
    std::erase(remarks, "");
    return remarks;
}

std::string describe_capture(const CaptureReport& report) {
    const Capture& capture = *report.capture;
    const std::string place = capture.remote_path.empty() ? report.output.string()
                                                          : fmt("{} on the remote machine; {} stands for it here",
                                                                capture.remote_path, report.output.string());
    return fmt(
        "Captured launch {} of {}, with {} of memory, in {}. It holds the program's data, and only you can read it.",
        capture.origin.launch_index + 1, capture.kernel(), format_bytes(capture.memory_bytes()), place);
}

std::string describe(const ReplayedCapture& replayed) {
    const CaptureSummary& summary = replayed.summary;
    if (!replayed.times || !replayed.reproduction) return {};
    return fmt("The captured cubin, with {} registers, {} and takes {} ms{}.", summary.registers,
               in_words(*replayed.reproduction), format_number(replayed.times->median_ms),
               summary.time_in_program_ms ? fmt("; in {} it took {} ms", fs::path(summary.program).filename().string(),
                                                format_number(*summary.time_in_program_ms))
                                          : "");
}

std::string against_the_capture(const Results& results) {
    if (!results.capture || !results.capture->times) return {};
    std::string text = describe(*results.capture);
    if (!results.default_point || !results.default_point->times) return text;
    const Point& point = *results.default_point;
    const Times& original = *results.capture->times;
    if (point.status != Status::ok) return text + " The source as written gives another output.";
    if (!point.not_checked.empty())
        return text + " The source as written has not passed every check, so it is not compared with that.";
    if (is_tie(*point.times, original)) return text + " The source as written is as fast.";
    const bool is_faster = point.times->median_ms < original.median_ms;
    return text + (is_faster ? fmt(" The source as written is {}.", describe(gain_of(*point.times, original), "that"))
                             : fmt(" It is {}.", describe(gain_of(original, *point.times), "the source as written")));
}

}  // namespace spillway
