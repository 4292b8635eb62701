#include "engine/optimize/candidate_builder.hpp"

#include "engine/base/text.hpp"
#include "engine/compile/flags.hpp"
#include "engine/worker/compile_pool.hpp"

namespace spillway {

namespace {

Result<> compile_draft(CompilePool& pool, Job job, const RewritableKernel& kernel, std::optional<KeptHeaders> slice,
                       BuiltCandidate& candidate, const std::stop_token& stop) {
    const std::string& name = candidate.draft.instance;
    SPILLWAY_LET(edits, edits_for(candidate.draft, kernel.syntax, kernel.observed));
    SPILLWAY_LET(
        source, with_edits(job.source, slice ? within_slice(device_slice(kernel.syntax, name, *slice), edits) : edits));

    if (slice && name.ends_with('>')) job.options.instance = name;
    if (slice == KeptHeaders::cuda) {
        job.options.compiler = Compiler::nvrtc;
        std::erase_if(job.options.flags,
                      [](const std::string& flag) { return compiler_for_flags({.flags = {flag}}) == Compiler::nvcc; });
        job.options.flags.emplace_back("--device-as-default-execution-space");
    }
    SPILLWAY_LET(build, pool.compile(source, job.options, stop));
    if (!build.succeeded) return fail(ErrorKind::failed, "It does not compile. " + first_error(build));
    candidate.edits = std::move(edits);
    candidate.build = std::make_shared<const Build>(std::move(build));
    auto found = find_kernel(*candidate.build, slice ? "" : name);
    if (!found) found = find_kernel(*candidate.build, slice ? name : job.kernel);
    SPILLWAY_TRY(found);
    candidate.kernel = *found;
    return {};
}

}  // namespace

PatchDraft RewritableKernel::draft_of(const RewriteSet& combination) const {
    PatchDraft draft = empty_draft(syntax, observed);
    for (const auto& [rewrite, value] : combination) rewrites[rewrite].values[value].apply(draft);
    return draft;
}

std::string RewritableKernel::label_of(const RewriteSet& combination) const {
    std::vector<std::string> labels;
    for (const auto& [rewrite, value] : combination) labels.push_back(rewrites[rewrite].values[value].label);
    return labels.empty() ? "as written" : join(labels, ", ");
}

Result<BuiltCandidate> build_candidate(CompilePool& pool, Job job, const RewritableKernel& kernel,
                                       const RewriteSet& combination, std::optional<KeptHeaders> slice,
                                       const std::stop_token& stop) {
    BuiltCandidate candidate{kernel.label_of(combination), kernel.draft_of(combination)};
    SPILLWAY_TRY(compile_draft(pool, job, kernel, slice, candidate, stop));
    const ObservedLaunches& observed = kernel.observed;
    const int threads = candidate.draft.most_threads.value_or(largest_block(observed.capability, observed.registers));
    if (combination.empty() || observed.launch_bound ||
        largest_block(observed.capability, candidate.kernel->resources.registers) >= threads)
        return candidate;
    candidate.draft.register_limit = most_registers(observed.capability, threads);
    candidate.has_added_limit = true;
    SPILLWAY_TRY(compile_draft(pool, std::move(job), kernel, slice, candidate, stop));
    return candidate;
}

}  // namespace spillway
