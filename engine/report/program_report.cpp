#include "engine/report/program_report.hpp"

#include "engine/base/text.hpp"
#include "engine/report/launch_summary_report.hpp"
#include "engine/results/json.hpp"
#include "engine/results/resource_columns.hpp"
#include "engine/results/results.hpp"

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

/// A kernel, with what is known of it if it was recorded.
struct SurveyedKernel {
    const KernelUse* use = nullptr;
    std::optional<double> share;  // of all the kernels' time
    const RecordedKernel* recorded = nullptr;
    const KernelHeadroom* headroom = nullptr;

    [[nodiscard]] std::string name() const { return without_parameters(readable_signature(use->symbol)); }
    [[nodiscard]] const Capture* capture() const {
        return recorded != nullptr && !recorded->launches.empty() ? &recorded->launches[0].capture : nullptr;
    }
    [[nodiscard]] const Headroom* measured() const {
        return headroom != nullptr && headroom->headroom ? &*headroom->headroom : nullptr;
    }
    [[nodiscard]] bool has_source() const { return headroom != nullptr && headroom->source; }
    [[nodiscard]] bool is_library() const { return !has_source() && is_library_kernel(use->symbol); }
    [[nodiscard]] std::optional<double> most_saved() const {
        return measured() != nullptr && share ? std::optional(*share * measured()->spare_fraction) : std::nullopt;
    }
};

std::vector<SurveyedKernel> surveyed_kernels(const ProgramSurvey& survey) {
    const auto& [report, headrooms] = survey;
    const auto all_ns = static_cast<double>(report.all_kernels_ns());
    std::vector<SurveyedKernel> kernels;
    for (const KernelUse& use : report.kernels) {
        SurveyedKernel& kernel = kernels.emplace_back(&use);
        if (use.timed_launches > 0 && all_ns > 0) kernel.share = static_cast<double>(use.total_ns) / all_ns;
        const std::size_t rank =
            std::ranges::find(report.recorded, use.symbol, &RecordedKernel::symbol) - report.recorded.begin();
        if (rank < report.recorded.size()) kernel.recorded = &report.recorded[rank];
        if (rank < headrooms.size()) kernel.headroom = &headrooms[rank];
    }
    return kernels;
}

Cell note_cell(const SurveyedKernel& kernel) {
    const KernelUse& use = *kernel.use;
    std::vector<std::string> notes{use.phase == KernelPhase::steady ? "" : phase_names[use.phase],
                                   use.direct_launches == 0 ? "in a graph" : "",
                                   use.timed_launches < use.launches() ? fmt("{} timed", use.timed_launches) : ""};
    std::erase(notes, "");
    return {join(notes, ", ")};
}

std::string source_text(const SurveyedKernel& kernel) {
    if (kernel.has_source()) return kernel.headroom->source->file.filename();
    return kernel.is_library() ? "library" : kernel.capture() != nullptr ? "not found" : "";
}

Columns<SurveyedKernel> of_use(const Columns<KernelUse>& more) {
    Columns<SurveyedKernel> columns;
    add_columns(columns, more, [](const SurveyedKernel& kernel) { return kernel.use; });
    return columns;
}

ColumnOf<SurveyedKernel> share_column() {
    return {"time_share", [](const SurveyedKernel& kernel) { return or_null(kernel.share); },
            Column{"share", "Of all the kernels' time"},
            [](const SurveyedKernel& kernel) {
                Cell share = percent_cell(kernel.share);
                share.bar = share.number.value_or(0);
                return share;
            }};
}

ColumnOf<SurveyedKernel> name_column() {
    return {"name", &SurveyedKernel::name, Column{"kernel"}};
}

ColumnOf<SurveyedKernel> saving_column() {
    return {
        "most_time_saved", [](const SurveyedKernel& kernel) { return or_null(kernel.most_saved()); },
        Column{"could save", "The most that tuning it could save, as a share of all the kernels' time", "", "To win"},
        [](const SurveyedKernel& kernel) { return percent_cell(kernel.most_saved()); }};
}

Columns<KernelUse> occupancy_in_program_columns() {
    return {{"occupancy", [](const KernelUse& kernel) { return or_null(occupancy_in_program(kernel)); },
             occupancy_column().heading,
             [](const KernelUse& kernel) { return percent_cell(occupancy_in_program(kernel)); }}};
}

Columns<SurveyedKernel> use_columns() {
    Columns<KernelUse> counts{{"launches", &KernelUse::launches, Column{"launches"}},
                              {"graph_launches", &KernelUse::graph_launches},
                              {"timed_launches", &KernelUse::timed_launches}};
    add_columns(counts, launch_columns(),
                [](const KernelUse& kernel) { return kernel.timed_launches > 0 ? &kernel : nullptr; });
    return joined<SurveyedKernel>(
        {of_use({{"time_ms", [](const KernelUse& kernel) { return or_null(total_ms(kernel)); },
                  Column{"GPU time", "Of all its launches", "ms", "GPU ms"}},
                 {"mean_time_ms", [](const KernelUse& kernel) { return or_null(mean_ms(kernel)); }}}),
         {share_column()},
         of_use(counts),
         of_use(occupancy_in_program_columns()),
         {{.heading = Column{"note"}, .cell_of = note_cell}, name_column()},
         of_use({{"signature", [](const KernelUse& kernel) { return readable_signature(kernel.symbol); }},
                 {"symbol", &KernelUse::symbol},
                 {"phase", [](const KernelUse& kernel) { return phase_names[kernel.phase]; }},
                 {"launch_summary", launch_summary_json}})});
}

Json kept_json(const KeptCapture& kept) {
    const Capture& made = kept.capture;
    const KernelInProgram program = made.in_program.value_or(KernelInProgram{});
    const bool has_share = program.kernel_ns > 0 && !program.siblings.empty();
    return {{"file", kept.path.string()},
            {"remote_file", text_or_null(made.remote_path)},
            {"kernel", made.kernel()},
            {"launch_index", made.origin.launch_index},
            {"memory_bytes", made.memory_bytes()},
            {"source", text_or_null(made.origin.source)},
            {"time_in_program_ms", or_null(summary_of(made, "").time_in_program_ms)},
            {"share", has_share ? Json(static_cast<double>(program.siblings[0].represented_ns) /
                                       static_cast<double>(program.kernel_ns))
                                : Json()}};
}

Columns<SurveyedKernel> headroom_columns() {
    Columns<SurveyedKernel> columns{share_column()};
    add_columns<SurveyedKernel, Capture>(
        columns,
        {{"registers", &Capture::registers, registers_column().heading},
         {"local_bytes", [](const Capture& each) { return or_null(each.origin.local_bytes); },
          Column{"stack", "Local memory of a thread", "B"}},
         {"spill_instructions", [](const Capture& each) { return or_null(each.origin.spill_instructions); },
          Column{"spills", "Spill and refill instructions"}}},
        std::mem_fn(&SurveyedKernel::capture));
    columns = joined({columns, of_use(occupancy_in_program_columns())});
    add_columns<SurveyedKernel, Headroom>(
        columns,
        {{"ceiling_fraction", &Headroom::fraction,
          Column{.name = "of peak",
                 .about = "How near it comes to the peak rate that it is nearest to",
                 .placeholder = "?"},
          [](const Headroom& each) { return percent_cell(each.fraction); }},
         {"ceiling", [](const Headroom& each) { return ceiling_names[each.ceiling]; }, Column{"peak"}}},
        std::mem_fn(&SurveyedKernel::measured));
    columns.insert(columns.end(),
                   {saving_column(),
                    {"source",
                     [](const SurveyedKernel& each) {
                         return each.has_source() ? Json(each.headroom->source->file.string()) : Json();
                     },
                     Column{"source"}, [](const SurveyedKernel& each) { return Cell{source_text(each)}; }},
                    {"library", &SurveyedKernel::is_library},
                    name_column(),
                    {"symbol", [](const SurveyedKernel& each) { return each.use->symbol; }},
                    {"problem", [](const SurveyedKernel& each) { return text_or_null(each.recorded->problem); }},
                    {"captures", [](const SurveyedKernel& each) {
                         Json list = Json::array();
                         for (const KeptCapture& kept : each.recorded->launches) list.push_back(kept_json(kept));
                         return list;
                     }}});
    return columns;
}

std::vector<SurveyedKernel> recorded_kernels(const ProgramSurvey& survey) {
    std::vector<SurveyedKernel> kernels = surveyed_kernels(survey);
    std::erase_if(kernels, [](const SurveyedKernel& each) { return each.recorded == nullptr; });
    std::ranges::sort(kernels, {}, &SurveyedKernel::recorded);
    return kernels;
}

std::string details_of(const SurveyedKernel& kernel) {
    const KernelUse& use = *kernel.use;
    std::vector<std::string> lines{readable_signature(use.symbol), count_of(use.launches(), "launch", "launches")};
    if (use.timed_launches > 0)
        lines.back() += fmt(", {} ms in all; {} registers, {} occupancy", format_number(*total_ms(use)), use.registers,
                            occupancy_in_program(use).transform(format_percent).value_or("unknown"));
    if (const Capture* capture = kernel.capture(); capture != nullptr && capture->origin.spill_instructions)
        lines.back() += ", " + count_of(*capture->origin.spill_instructions, "spill instruction", "spill instructions");
    if (const Headroom* headroom = kernel.measured())
        lines.push_back(fmt("It reaches {} of the peak rate of the GPU's {}.", format_percent(headroom->fraction),
                            ceiling_names[headroom->ceiling]));
    lines.insert(lines.end(), {describe_launches(use),
                               kernel.is_library() ? "It belongs to a library, and its source was not found." : "",
                               kernel.recorded != nullptr ? kernel.recorded->problem
                                                          : "It was not recorded. Opening it runs the program again."});
    std::erase(lines, "");
    return join(lines, "\n");
}

std::optional<double> busy_fraction(const CaptureReport& report) {
    if (!report.program_ns || !report.is_complete || report.all_kernels_ns() == 0) return std::nullopt;
    return std::min(1.0, static_cast<double>(report.all_kernels_ns()) / static_cast<double>(*report.program_ns));
}

}  // namespace

Table kernels_table(const ProgramSurvey& survey) {
    return table_of(use_columns(), surveyed_kernels(survey));
}

Table headroom_table(const ProgramSurvey& survey) {
    return table_of(headroom_columns(), recorded_kernels(survey));
}

Table brief_kernels_table(const ProgramSurvey& survey) {
    const std::vector<SurveyedKernel> kernels = surveyed_kernels(survey);
    const auto short_name = [](const SurveyedKernel& kernel) {
        const std::string name = unqualified_name(kernel.name());
        if (kernel.use->phase != KernelPhase::steady) return Cell{fmt("{} ({})", name, phase_names[kernel.use->phase])};
        return Cell{kernel.is_library() ? name + " (library)" : name};
    };
    Table table =
        table_of({share_column(), saving_column(), {.heading = Column{"kernel"}, .cell_of = short_name}}, kernels);
    for (const auto& [row, kernel] : std::views::zip(table.rows, kernels)) {
        row.about = details_of(kernel);
        row.is_bold = kernel.capture() != nullptr;
    }
    return table;
}

Json capture_report_json(const ProgramSurvey& survey) {
    const CaptureReport& report = survey.report;
    return {{"format", json_format},
            {"exit_status", report.end.status},
            {"signal", report.end.signal != 0 ? Json(report.end.signal) : Json()},
            {"complete", report.is_complete},
            {"stopped", report.was_stopped},
            {"problem", text_or_null(report.problem)},
            {"capture", report.first_capture() != nullptr ? kept_json(*report.first_capture()) : Json()},
            {"gpu_busy_fraction", or_null(busy_fraction(report))},
            {"recorded", json_of(headroom_columns(), recorded_kernels(survey))},
            {"kernels", json_of(use_columns(), surveyed_kernels(survey))}};
}

std::vector<std::string> remarks_on(const CaptureReport& report) {
    std::vector<std::string> remarks{describe(report.end),
                                     report.was_stopped ? "The program was stopped at the time that you set." : "",
                                     report.problem};
    if (!report.is_complete && !report.kernels.empty())
        remarks.emplace_back(
            "A process ended without running its exit handlers, so its last tenth of a second may be missing.");
    std::erase(remarks, "");
    return remarks;
}

std::vector<std::string> headroom_remarks(const ProgramSurvey& survey) {
    std::vector<std::string> remarks;
    for (const SurveyedKernel& kernel : recorded_kernels(survey))
        if (kernel.has_source() && kernel.measured() == nullptr &&
            kernel.headroom->headroom.error().kind != ErrorKind::cancelled)
            remarks.push_back(
                fmt("The work of {} was not counted. {}", kernel.name(), kernel.headroom->headroom.error().message));
    return remarks;
}

std::string idle_remark(const CaptureReport& report) {
    const auto busy = busy_fraction(report);
    if (!busy || *busy >= 0.5) return {};
    return fmt(
        "The GPU ran kernels for only {} ms of the program's {} s, and was idle or copying for the rest. No kernel is "
        "what makes this run long.",
        format_number(static_cast<double>(report.all_kernels_ns()) / 1e6),
        format_number(std::round(static_cast<double>(*report.program_ns) / 1e7) / 100));
}

std::string describe_capture(const RecordedKernel& kernel) {
    const auto& [path, capture] = kernel.launches.front();
    const std::string place = capture.remote_path.empty() ? path.string()
                                                          : fmt("{} on the remote machine; {} stands for it here",
                                                                capture.remote_path, path.string());
    return fmt(
        "Captured launch {} of {}, with {} of memory, in {}.{} It holds the program's data, and only you can read it.",
        capture.origin.launch_index + 1, capture.kernel(), format_bytes(capture.memory_bytes()), place,
        kernel.launches.size() > 1
            ? fmt(" Beside it {} that {}.", kernel.launches.size() > 2 ? "are two more launches" : "is one more launch",
                  kernel.launches.size() > 2 ? "differ" : "differs")
            : "");
}

Table stored_captures_table(const std::vector<StoredCapture>& stored, const fs::path& folder) {
    const auto column = [](const char* name, std::function<Cell(const StoredCapture&)> cell_of) {
        return ColumnOf<StoredCapture>{.heading = Column{name}, .cell_of = std::move(cell_of)};
    };
    return table_of<StoredCapture>(
        {column("size", [](const StoredCapture& each) { return Cell{format_bytes(each.file_bytes), each.file_bytes}; }),
         column("written (UTC)",
                [](const StoredCapture& each) {
                    return Cell{fmt("{:%F %R}", std::chrono::floor<std::chrono::minutes>(
                                                    std::chrono::file_clock::to_sys(each.written)))};
                }),
         column("program",
                [](const StoredCapture& each) {
                    return Cell{each.capture ? fs::path(each.capture->origin.program).filename() : ""};
                }),
         column("kernel",
                [](const StoredCapture& each) {
                    return Cell{each.capture ? unqualified_name(each.capture->kernel()) : "cannot be read"};
                }),
         column("file", [&](const StoredCapture& each) { return Cell{each.path.lexically_relative(folder)}; }),
         column("data on the remote machine",
                [](const StoredCapture& each) { return Cell{each.capture ? each.capture->remote_path : ""}; })},
        stored);
}

}  // namespace spillway
