#include "engine/api/engine.hpp"
#include "engine/base/text.hpp"
#include "engine/job/arch_guards.hpp"
#include "engine/job/whole_file.hpp"
#include "engine/listing/ptx.hpp"

namespace spillway {
namespace {

std::vector<const Kernel*> kernels_in(const std::vector<KernelEntry>& entries) {
    std::vector<const Kernel*> kernels(entries.size());
    std::ranges::transform(entries, kernels.begin(), &KernelEntry::kernel);
    return kernels;
}

Result<> list_code(std::vector<KernelEntry>& entries, const Toolchain& toolchain, const Build& build,
                   const InspectRequest& wanted, const std::stop_token& stop) {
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
                                              const Outline& outline, const SourceRequest& source,
                                              const InspectRequest& wanted, const std::stop_token& stop) {
    std::vector<KernelEntry> entries;
    const bool names_one = !source.kernel.empty() || (!source.variant.empty() && !job.kernel.empty());
    if (!names_one || !build.succeeded) {
        for (const Kernel& kernel : build.kernels) entries.push_back({&kernel});
    } else {
        SPILLWAY_LET(kernel, find_kernel(build, job.kernel));
        entries.push_back({kernel});
    }
    const KernelUses uses(job.source, job.options.include_folders, outline);
    for (KernelEntry& entry : entries)
        entry.launch = find_occupancy(pool, job, {build, *entry.kernel, outline}, uses, stop);
    SPILLWAY_TRY(list_code(entries, pool.toolchain(), build, wanted, stop));
    for (auto& [kernel, launch, listings] : entries)
        if (const auto peak = listings.pressure ? peak_row(listings.pressure->pressure) : std::nullopt)
            if (const auto syntax = syntax_of(job.source, build, *kernel))
                listings.variables = variables_at(*syntax, listings.pressure->sass, listings.pressure->pressure, *peak);
    return entries;
}

}  // namespace

Result<SourceReport> Engine::inspect(const SourceRequest& source, const InspectRequest& wanted,
                                     const std::stop_token& stop) {
    SPILLWAY_LET(job, load_job_to_compile(source, wanted.block, stop));
    SPILLWAY_LET(compilers, pool());
    SPILLWAY_LET(compiled, compile_whole_file(*compilers, job, stop));
    const auto build = std::make_shared<Build>(std::move(compiled));
    const Outline outline = outline_of(job.source, job.options.include_folders);
    SPILLWAY_LET(entries, make_entries(*compilers, job, *build, outline, source, wanted, stop));
    for (const auto& [kernel, launch, listings] : entries) {
        if (!launch.config && kernel == entries.front().kernel) tell("The occupancy is unknown. " + launch.problem);
        if (launch.occupancy && !launch.problem.empty()) tell(fmt("{}: {}", kernel->name, launch.problem));
    }
    for (Diagnostic& note : explain_empty_kernels(*compilers, job, *build, kernels_in(entries), stop))
        build->diagnostics.push_back(std::move(note));
    return SourceReport{job.source, build, std::move(entries),
                        build->succeeded ? uninstantiated_templates(outline, *build) : std::vector<KernelText>()};
}

Result<std::vector<KernelListings>> Engine::listings_of(const std::vector<ProjectKernel>& kernels,
                                                        const InspectRequest& wanted, const std::stop_token& stop) {
    SPILLWAY_LET(compilers, pool());
    const auto list_if = [&](bool is_wanted, Listed listed) {
        return is_wanted ? list_kernels(*compilers, kernels, listed, stop) : std::vector<Disassembly>();
    };
    SPILLWAY_LET(code, list_if(wanted.ptx || wanted.sass, wanted.ptx ? Listed::ptx : Listed::sass));
    SPILLWAY_LET(pressure, list_if(wanted.pressure, Listed::sass_with_pressure));
    std::vector<KernelListings> listings(std::max(code.size(), pressure.size()), {.with_control = wanted.control});
    for (std::size_t i = 0; i < code.size(); ++i)
        (wanted.ptx ? listings[i].ptx : listings[i].sass) = std::move(code[i].sass);
    for (std::size_t i = 0; i < pressure.size(); ++i) listings[i].pressure = std::move(pressure[i]);
    return listings;
}

}  // namespace spillway
