#include "engine/project/footprint.hpp"

#include <algorithm>
#include <set>

#include "engine/base/text.hpp"
#include "engine/experiment/own_launch.hpp"
#include "engine/job/arch_guards.hpp"
#include "engine/job/kernel_occupancy.hpp"
#include "engine/job/launching.hpp"
#include "engine/job/whole_file.hpp"
#include "engine/project/identity.hpp"
#include "engine/project/kernel_uses.hpp"
#include "engine/project/lambdas.hpp"
#include "engine/ptx/module.hpp"
#include "engine/source/kernel_name.hpp"

namespace spillway {
namespace {

void add_occupancy(SizedKernel& sized, const Kernel& kernel, const KernelOccupancy& found) {
    sized.why_no_occupancy = found.problem;
    if (!found.config || !check_block_for(kernel, found.config->block)) return;
    sized.guesses = guesses_in(found.guesses);
    sized.demand = demand_of(kernel.resources, *found.config);
    sized.occupancy = found.occupancy;
    sized.footprint.block = sized.demand->threads;
    sized.footprint.launch_is_guessed = !sized.guesses.empty();
    sized.footprint.occupancy = sized.occupancy.transform([](const Occupancy& known) { return known.fraction; });
}

/// Where the source itself tells the block of every launch, nothing is guessed: the worst of them counts.
void take_own_launches(SizedKernel& sized, const Subject& subject, const KernelOccupancy& found) {
    if (!found.config || found.guesses.empty()) return;
    const bool guesses_block = std::ranges::contains(found.guesses, "launch.block", &Field::key);
    const bool guesses_shared = std::ranges::contains(found.guesses, "launch.shared", &Field::key);
    std::optional<KernelOccupancy> worst;
    for (const auto& [block, shared_bytes] : known_launches(subject)) {
        KernelOccupancy own{found.config};
        if (!guesses_block && block.volume() != own.config->block.volume()) return;
        own.config->block = block;
        if (guesses_shared || !subject.kernel.entry.dynamic_shared) own.config->shared_bytes = shared_bytes;
        own.occupancy = occupancy_of(subject.build.options.arch, subject.kernel, *own.config);
        if (!own.occupancy || !check_block_for(subject.kernel, block)) return;
        if (!worst || own.occupancy->fraction < worst->occupancy->fraction) worst = own;
    }
    if (!worst) return;
    add_occupancy(sized, subject.kernel, *worst);
    sized.block_is_guessed = false;
    sized.is_from_own_launches = guesses_block;
}

NotJudged uninstantiated(const fs::path& file, const KernelText& text) {
    return {file,
            {},
            "It is a template that nothing instantiates.",
            fmt("Check an instance with --kernel '{}<ARGUMENTS>', {}", text.name, or_exclude),
            text.name,
            text.line,
            true};
}

void note_templates(Sizing& sizing, const Job& job) {
    const auto add = [&](const fs::path& file, std::string_view text) {
        if (!text.contains("__global__")) return;
        for (const KernelText& kernel : outline_of(text).kernels)
            if (!kernel.template_parameters.empty()) sizing.not_judged.push_back(uninstantiated(file, kernel));
    };
    add(job.source.path, job.source.text);
    for (const Header& header : local_headers(job.source, job.options.include_folders))
        add(real_path(header.path), header_text(job.source, header.path).value_or(""));
    std::set<std::string> compiled;
    for (const SizedKernel& sized : sizing.kernels) compiled.insert(defined_name(sized.footprint.signature));
    std::erase_if(sizing.not_judged,
                  [&](const NotJudged& each) { return compiled.contains(unqualified_name(each.kernel)); });
}

void add_kernels(Sizing& sizing, CompilePool& pool, const Job& job, const Build& build,
                 const std::vector<const Kernel*>& kernels, const std::stop_token& stop) {
    const Outline outline = outline_of(job.source, job.options.include_folders);
    const KernelUses uses(job.source, job.options.include_folders, outline);
    sizing.launches_of_others = uses.other_files_kernels();
    LambdaFinder lambdas(job.source, build);
    for (const Kernel* kernel : kernels) {
        SizedKernel sized{
            .footprint = {.name = unique_name(build, *kernel),
                          .signature = kernel->signature,
                          .registers = kernel->resources.registers,
                          .local_bytes = kernel->stack.bytes,
                          .spill_bytes = kernel->resources.spill_bytes(),
                          .instance = kernel->symbol == build.instance_symbol ? build.options.instance : ""},
            .symbol = kernel->symbol,
            .resources = kernel->resources,
            .stack = kernel->stack,
            .location = kernel->location,
            .block_is_guessed = !job.experiment.has_block() && !kernel->entry.required_block,
            .notes = notes_on(build, *kernel)};
        const KernelOccupancy found = find_occupancy(pool, job, build, *kernel, outline, stop);
        add_occupancy(sized, *kernel, found);
        if (uses.are_all_launches_read(unqualified_name(kernel->name)))
            take_own_launches(sized, {build, *kernel, outline}, found);
        if (const auto lambda = lambdas.run_by(*kernel)) {
            sized.location = lambda->location;
            sized.footprint.lambda_hash = lambda->hash;
        }
        sizing.kernels.push_back(std::move(sized));
    }
    for (Diagnostic& note : explain_empty_kernels(pool, job, build, kernels, stop))
        sizing.guard_notes.push_back(std::move(note));
}

/// A baseline that does not say which kernels it instantiated has them among the templates that the file does not.
std::vector<std::string> instances_in(const std::vector<Footprint>& saved, const Build& build,
                                      const std::vector<KernelText>& templates) {
    std::vector<std::string> instances;
    for (const Footprint& kernel : saved) {
        if (std::ranges::contains(build.kernels, kernel.signature, &Kernel::signature)) continue;
        if (!kernel.instance.empty())
            instances.push_back(kernel.instance);
        else if (std::ranges::contains(templates, without_template_arguments(kernel.name), &KernelText::name))
            instances.push_back(without_parameters(kernel.name));
    }
    return instances;
}

}  // namespace

Result<Sizing> size_kernels(CompilePool& pool, const Job& job, Coverage coverage, const std::vector<Footprint>& saved,
                            const std::stop_token& stop) {
    SPILLWAY_LET(build, compile_whole_file(pool, job, stop));
    Sizing sizing{.file = job.source.path,
                  .compiler = build.compiler,
                  .compiler_version = build.compiler_version,
                  .options = build.options,
                  .succeeded = build.succeeded,
                  .diagnostics = build.diagnostics,
                  .is_whole_file = coverage == Coverage::whole_file};
    std::vector<const Kernel*> kernels;
    if (sizing.is_whole_file) {
        for (const Kernel& kernel : build.kernels) kernels.push_back(&kernel);
    } else if (build.succeeded) {
        SPILLWAY_LET(chosen, find_kernel(build, job.kernel));
        kernels.push_back(chosen);
        for (const Kernel& kernel : build.kernels)
            if (&kernel != chosen) sizing.other_kernels.push_back(kernel.signature);
    }
    add_kernels(sizing, pool, job, build, kernels, stop);

    if (build.succeeded && sizing.is_whole_file) {
        sizing.templates = uninstantiated_templates(outline_of(job.source.text), build);
        const auto templates = uninstantiated_templates(outline_of(job.source, job.options.include_folders), build);
        for (const std::string& instance : instances_in(saved, build, templates)) {
            Job own = job;
            own.kernel = instance;
            SPILLWAY_LET(with_it, compile_job(pool, own, stop));
            const auto kernel = find_kernel(with_it, instance);
            if (!kernel) continue;  // the check says that it is gone
            if (std::ranges::contains(build.kernels, (*kernel)->signature, &Kernel::signature)) continue;
            add_kernels(sizing, pool, own, with_it, {*kernel}, stop);
            std::erase_if(sizing.templates, [&](const KernelText& text) {
                return text.name == without_template_arguments((*kernel)->name);
            });
            if (build.kernels.empty()) sizing.diagnostics = with_it.diagnostics;
        }
        note_templates(sizing, job);
    }
    if (stop.stop_requested()) return cancelled();
    return sizing;
}

std::pair<Occupancy, int> comparable_occupancy(const SizedKernel& now, const Footprint& then, const Arch& arch) {
    BlockDemand demand = *now.demand;
    if (then.launch_is_guessed || now.footprint.launch_is_guessed) demand.threads = *then.block;
    return {demand == *now.demand ? *now.occupancy : occupancy_of(arch.capability, demand).value_or(*now.occupancy),
            demand.threads};
}

std::string SizedKernel::label(const fs::path& source) const {
    if (footprint.lambda_hash.empty()) return footprint.name;
    return fmt("lambda at {}:{}", location.file(source).filename().string(), location.line());
}

Sizing unsized(NotJudged why) {
    Sizing sizing{
        .file = why.file, .options = {.arch = why.arch.value_or(Arch{})}, .succeeded = true, .is_sized = false};
    sizing.not_judged.push_back(std::move(why));
    return sizing;
}

}  // namespace spillway
