#include "engine/project/footprint.hpp"

#include <algorithm>

#include "engine/base/hash.hpp"
#include "engine/base/text.hpp"
#include "engine/binary/cubin_usage.hpp"
#include "engine/compile/cubin.hpp"
#include "engine/compile/nvcc_arguments.hpp"
#include "engine/experiment/launch_limits.hpp"
#include "engine/job/arch_guards.hpp"
#include "engine/job/kernel_occupancy.hpp"
#include "engine/job/launching.hpp"
#include "engine/job/whole_file.hpp"
#include "engine/project/definitions.hpp"
#include "engine/project/lambdas.hpp"
#include "engine/ptx/module.hpp"
#include "engine/source/kernel_name.hpp"
#include "engine/syntax/python_source.hpp"

namespace spillway {
namespace {

void add_occupancy(SizedKernel& sized, const Kernel& kernel, const KernelOccupancy& found) {
    sized.why_no_occupancy = found.problem;
    sized.block_is_guessed = found.block_is_guessed;
    sized.is_from_own_launches = found.is_from_own_launches;
    if (!found.config || !check_block_for(kernel, found.config->block)) return;
    sized.guesses = guesses_in(found.guesses);
    sized.demand = demand_of(kernel.resources, *found.config);
    sized.occupancy = found.occupancy;
    sized.footprint.block = sized.demand->threads;
    sized.footprint.launch_is_guessed = !sized.guesses.empty();
    sized.footprint.occupancy = sized.occupancy.transform([](const Occupancy& known) { return known.fraction; });
}

void note_templates(Sizing& sizing, const Job& job) {
    std::vector<std::pair<fs::path, std::string>> texts{{job.source.path, job.source.text}};
    for (const Header& header : local_headers(job.source, job.options.include_folders))
        texts.emplace_back(real_path(header.path), header_text(job.source, header.path).value_or(""));
    KernelMacros macros;
    for (const auto& [file, text] : texts) macros.read(text);
    CompiledKernels compiled;
    compiled.add(sizing);
    for (const auto& [file, text] : texts)
        for (const KernelText& kernel : macros.kernels_in(text)) {
            if (kernel.template_parameters.empty()) continue;
            NotJudged why =
                uncompiled_kernel(file, kernel, "It is a template that nothing instantiates.",
                                  fmt("Check an instance with --kernel '{}<ARGUMENTS>', {}", kernel.name, or_exclude));
            if (!compiled.has(why)) sizing.not_judged.push_back(std::move(why));
        }
}

/// For a Python script, which may compile something else than Spillway does.
void add_script_doubts(Sizing& sizing, const Job& job, const Build& build) {
    if (!is_python(job.source.path)) return;
    const auto add = [&](std::string_view reason) {
        sizing.not_judged.push_back({sizing.file, sizing.options.arch, std::string(reason),
                                     fmt("Check the code that the script builds, {}", or_exclude)});
    };
    for (const Diagnostic& diagnostic : build.diagnostics)
        if (diagnostic.message.contains(script_doubt_start)) add(after(diagnostic.message, script_doubt_start));
    for (const std::string& flag : python_build_of(job.source.text).flags)
        if (CompileOptions ignored; flag != "nvcc" && !add_flag(ignored, flag, job.source.path.parent_path()))
            add(fmt("The script passes {}, which Spillway does not pass to the compiler.", flag));
}

void add_kernels(Sizing& sizing, CompilePool& pool, const Job& job, const Build& build,
                 const std::vector<const Kernel*>& kernels, const std::stop_token& stop) {
    add_script_doubts(sizing, job, build);
    const Outline outline = outline_of(job.source, job.options.include_folders);
    const KernelUses uses(job.source, job.options.include_folders, outline);
    sizing.launches_of_others = uses.other_files_kernels();
    LambdaFinder lambdas(job.source, build);
    std::map<std::string_view, CubinUsage> usages;
    for (const auto& [symbol, usage] : kernels_in_cubin(build.cubin, build.options.arch.capability))
        usages[symbol] = usage;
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

            .notes = notes_on(build, *kernel),
            .definition = kernel->location,
            .code_hash = hash_of(instructions_of(build.cubin, kernel->symbol))};
        if (const auto& counts = usages[kernel->symbol].slow_paths)
            sized.slow_paths = for_signature(*counts, kernel->signature);
        add_occupancy(sized, *kernel, find_occupancy(pool, job, {build, *kernel, outline}, uses, stop));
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
