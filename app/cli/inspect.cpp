#include <algorithm>

#include "app/cli/commands.hpp"
#include "app/cli/console.hpp"
#include "app/cli/loading.hpp"
#include "engine/base/text.hpp"
#include "engine/job/arch_guards.hpp"
#include "engine/job/launching.hpp"
#include "engine/job/whole_file.hpp"
#include "engine/listing/ptx.hpp"
#include "engine/listing/sass.hpp"
#include "engine/report/source_report.hpp"
#include "engine/results/json.hpp"
#include "engine/worker/compile_pool.hpp"

namespace spillway::cli {
namespace {

std::vector<const Kernel*> kernels_in(const std::vector<KernelEntry>& entries) {
    std::vector<const Kernel*> kernels(entries.size());
    std::ranges::transform(entries, kernels.begin(), &KernelEntry::kernel);
    return kernels;
}

Result<> list_code(std::vector<KernelEntry>& entries, const Toolchain& toolchain, const Build& build,
                   const InspectArguments& wanted, const std::stop_token& stop) {
    if (wanted.ptx) {
        std::vector<std::string> symbols(entries.size());
        std::ranges::transform(kernels_in(entries), symbols.begin(), &Kernel::symbol);
        auto listings = list_ptx(build, symbols);
        for (std::size_t i = 0; i < entries.size(); ++i) entries[i].listings.ptx = std::move(listings[i]);
    }
    if (!wanted.sass && !wanted.pressure) return {};
    SPILLWAY_LET(all, disassemble(toolchain, build, kernels_in(entries),
                                  wanted.pressure ? WithPressure::yes : WithPressure::no, stop));
    for (std::size_t i = 0; i < entries.size(); ++i) {
        KernelListings& listings = entries[i].listings;
        if (wanted.sass) listings.sass = all[i].sass;
        listings.with_control = wanted.control;
        if (wanted.pressure) listings.pressure = std::move(all[i]);
    }
    return {};
}

Result<std::vector<KernelEntry>> make_entries(CompilePool& pool, const Job& job, const Build& build,
                                              const Outline& outline, const Arguments& arguments,
                                              const std::stop_token& stop) {
    std::vector<KernelEntry> entries;
    const bool names_one =
        !arguments.source.kernel.empty() || (!arguments.source.variant.empty() && !job.kernel.empty());
    if (!names_one || !build.succeeded) {
        for (const Kernel& kernel : build.kernels) entries.push_back({&kernel});
    } else {
        SPILLWAY_LET(kernel, find_kernel(build, job.kernel));
        entries.push_back({kernel});
    }
    for (KernelEntry& entry : entries) {
        const KernelOccupancy& launch = entry.launch = find_occupancy(pool, job, build, *entry.kernel, outline, stop);
        if (!launch.config && &entry == &entries.front()) tell("The occupancy is unknown. " + launch.problem);
        if (launch.occupancy && !launch.problem.empty()) tell(fmt("{}: {}", entry.kernel->name, launch.problem));
    }
    SPILLWAY_TRY(list_code(entries, pool.toolchain(), build, arguments.inspect, stop));
    for (auto& [kernel, launch, listings] : entries)
        if (const auto peak = listings.pressure ? peak_row(listings.pressure->pressure) : std::nullopt)
            if (const auto syntax = syntax_of(job.source, build, *kernel))
                listings.variables = variables_at(*syntax, listings.pressure->sass, listings.pressure->pressure, *peak);
    return entries;
}

}  // namespace

Result<int> inspect(const Arguments& arguments, const std::stop_token& stop) {
    if (names_project(arguments.files, arguments.source)) return inspect_project(arguments, stop);
    SPILLWAY_LET(job, load_job_to_compile(arguments.source, arguments.inspect.block, stop));
    SPILLWAY_LET(toolchain, find_toolchain(arguments.toolkit));
    CompilePool pool(toolchain);
    SPILLWAY_LET(build, compile_whole_file(pool, job, stop));
    const Outline outline = outline_of(job.source, job.options.include_folders);
    SPILLWAY_LET(entries, make_entries(pool, job, build, outline, arguments, stop));
    for (Diagnostic& note : explain_empty_kernels(pool, job, build, kernels_in(entries), stop))
        build.diagnostics.push_back(std::move(note));
    const auto templates = build.succeeded ? uninstantiated_templates(outline, build) : std::vector<KernelText>();
    const bool block_is_guessed =
        !job.experiment.has_block() && !std::ranges::all_of(entries, [](const KernelEntry& entry) {
            return entry.kernel->entry.required_block.has_value();
        });

    const SourceReport report{job.source, build, std::move(entries), templates, block_is_guessed};
    if (arguments.json) {
        print(json_text(source_report_json(report)));
    } else {
        tell(build.diagnostics);
        print(source_report_text(report));
        for (const KernelText& text : templates)
            tell(fmt("Not instantiated: {0}<{1}>. To compile it: --kernel '{0}<ARGUMENTS>'", text.name,
                     text.template_parameters));
    }
    return build.succeeded ? exit_done : exit_failed;
}

}  // namespace spillway::cli
