#include <algorithm>

#include "app/cli/commands.hpp"
#include "app/cli/console.hpp"
#include "app/cli/loading.hpp"
#include "app/cli/register_report.hpp"
#include "engine/base/text.hpp"
#include "engine/job/arch_guards.hpp"
#include "engine/job/launching.hpp"
#include "engine/listing/ptx.hpp"
#include "engine/listing/sass.hpp"
#include "engine/report/code_tables.hpp"
#include "engine/report/resources.hpp"
#include "engine/report/scheduling.hpp"
#include "engine/results/json.hpp"
#include "engine/worker/compile_pool.hpp"

namespace spillway::cli {
namespace {

struct Report {
    const Kernel* kernel = nullptr;
    KernelOccupancy launch;
    std::string listing;
    std::optional<Disassembly> registers;
    std::optional<Listing> scheduled;
};

std::vector<const Kernel*> kernels_in(const std::vector<Report>& reports) {
    std::vector<const Kernel*> kernels(reports.size());
    std::ranges::transform(reports, kernels.begin(), &Report::kernel);
    return kernels;
}

Result<> add_listings(std::vector<Report>& reports, const Toolchain& toolchain, const Build& build,
                      const InspectArguments& wanted, const std::stop_token& stop) {
    if (wanted.ptx) {
        std::vector<std::string> symbols(reports.size());
        std::ranges::transform(kernels_in(reports), symbols.begin(), &Kernel::symbol);
        const auto listings = list_ptx(build, symbols);
        for (std::size_t i = 0; i < reports.size(); ++i) reports[i].listing = to_text(listings[i]);
    }
    if (!wanted.sass && !wanted.pressure) return {};
    SPILLWAY_LET(all, disassemble(toolchain, build, kernels_in(reports),
                                  wanted.pressure ? WithPressure::yes : WithPressure::no, stop));
    for (std::size_t i = 0; i < reports.size(); ++i) {
        if (wanted.sass) reports[i].listing = wanted.control ? scheduled_text(all[i].sass) : to_text(all[i].sass);
        if (wanted.control) reports[i].scheduled = all[i].sass;
        if (wanted.pressure) reports[i].registers = std::move(all[i]);
    }
    return {};
}

Result<std::vector<Report>> make_reports(CompilePool& pool, const Job& job, const Build& build, const Outline& outline,
                                         const Arguments& arguments, const std::stop_token& stop) {
    std::vector<Report> reports;
    const bool names_one =
        !arguments.source.kernel.empty() || (!arguments.source.variant.empty() && !job.kernel.empty());
    if (!names_one || !build.succeeded) {
        for (const Kernel& kernel : build.kernels) reports.push_back({&kernel});
    } else {
        SPILLWAY_LET(kernel, find_kernel(build, job.kernel));
        reports.push_back({kernel});
    }
    for (Report& report : reports) {
        const KernelOccupancy& launch = report.launch = find_occupancy(pool, job, build, *report.kernel, outline, stop);
        if (!launch.config && &report == &reports.front()) tell("The occupancy is unknown. " + launch.problem);
        if (launch.occupancy && !launch.problem.empty()) tell(fmt("{}: {}", report.kernel->name, launch.problem));
    }
    SPILLWAY_TRY(add_listings(reports, pool.toolchain(), build, arguments.inspect, stop));
    return reports;
}

std::string as_json(const fs::path& file, const Build& build, const std::vector<Report>& reports,
                    const std::vector<KernelText>& templates, const InspectArguments& arguments,
                    bool block_is_guessed) {
    Json root{{"format", json_format},
              {"compiler", compiler_names[build.compiler]},
              {"compiler_version", build.compiler_version},
              {"arch", build.options.arch.name()},
              {"cap", or_null(build.options.cap)},
              {"diagnostics", diagnostics_json(build.diagnostics)},
              {"kernels", Json::array()},
              {"templates", Json::array()}};
    for (const auto& [kernel, launch, listing, registers, scheduled] : reports) {
        const auto block = launch.config.transform([](const LaunchConfig& config) { return threads_in(config.block); });
        Json entry{{"name", kernel->name},
                   {"symbol", kernel->symbol},
                   {"signature", kernel->signature},
                   {"file", file.native()},
                   {"arch", build.options.arch.name()}};
        entry.update(location_json(kernel->location));
        add_resources(entry, kernel->resources);
        entry.update(
            {{"block", or_null(block)}, {"block_guessed", block_is_guessed}, {"notes", notes_on(build, *kernel)}});
        add_occupancy(entry, launch.occupancy);
        if (arguments.ptx || arguments.sass) entry[arguments.ptx ? "ptx" : "sass"] = listing;
        if (registers) add_register_report(entry, *registers);
        if (scheduled) add_scheduling(entry, *scheduled);
        root["kernels"].push_back(entry);
    }
    for (const KernelText& text : templates)
        root["templates"].push_back({{"name", text.name}, {"parameters", text.template_parameters}});
    return json_text(root);
}

std::string as_table(const Build& build, const std::vector<Report>& reports, bool block_is_guessed) {
    std::vector<KernelEntry> kernels;
    std::string notes;
    for (const Report& report : reports) {
        kernels.push_back({report.kernel, report.launch});
        for (const auto& note : notes_on(build, *report.kernel)) notes += fmt("{}: {}\n", report.kernel->name, note);
    }
    if (block_is_guessed) notes += "* a guess; give the block with --block or in the experiment file\n";
    return fmt("{}, {}, {}\n{}{}", compiler_label(build.compiler, build.compiler_version), build.options.arch.name(),
               build.options.cap ? fmt("cap {}", *build.options.cap) : "no cap",
               to_text(kernels_table(build, kernels, block_is_guessed)), notes);
}

}  // namespace

Result<int> inspect(const Arguments& arguments, const std::stop_token& stop) {
    if (names_project(arguments.files, arguments.source)) return inspect_project(arguments, stop);
    SPILLWAY_LET(job, load_job_to_compile(arguments.source, arguments.inspect.block, stop));
    SPILLWAY_LET(toolchain, find_toolchain(arguments.toolkit));
    CompilePool pool(toolchain);
    SPILLWAY_LET(build, compile_job(pool, job, stop));
    const Outline outline = outline_of(job.source, job.options.include_folders);
    SPILLWAY_LET(reports, make_reports(pool, job, build, outline, arguments, stop));
    for (Diagnostic& note : explain_empty_kernels(pool, job, build, kernels_in(reports), stop))
        build.diagnostics.push_back(std::move(note));
    const auto templates = build.succeeded ? uninstantiated_templates(outline, build) : std::vector<KernelText>();
    const bool block_is_guessed =
        !job.experiment.has_block() && !std::ranges::all_of(reports, [](const Report& report) {
            return report.kernel->entry.required_block.has_value();
        });

    if (arguments.json) {
        print(as_json(job.source.path, build, reports, templates, arguments.inspect, block_is_guessed));
    } else {
        tell(build.diagnostics);
        for (const Report& report : reports) print(report.listing);
        if (!reports.empty() && !arguments.inspect.ptx && !arguments.inspect.sass)
            print(as_table(build, reports, block_is_guessed));
        SourceTexts texts(job.source);
        for (const Report& report : reports)
            if (report.registers) print(fmt("\n{}\n{}", report.kernel->name, as_text(*report.registers, texts)));
        for (const KernelText& text : templates)
            tell(fmt("Not instantiated: {0}<{1}>. To compile it: --kernel '{0}<ARGUMENTS>'", text.name,
                     text.template_parameters));
    }
    return build.succeeded ? exit_done : exit_failed;
}

}  // namespace spillway::cli
