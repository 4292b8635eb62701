#include "engine/project/source_sizing.hpp"

#include "engine/base/hash.hpp"
#include "engine/base/text.hpp"
#include "engine/experiment/captured_launch.hpp"
#include "engine/system/cached_values.hpp"
#include "engine/worker/compile_pool.hpp"

namespace spillway {
namespace {

struct KeptSizing {
    std::string dependencies;  // each one's state, a line break, its path and a null
    Sizing sizing;
};

}  // namespace

std::string SourceSizer::key_of(const Job& job, const std::vector<Footprint>& saved) const {
    const Experiment& experiment = job.experiment;
    std::vector<std::string> parts{"source", stamp_of("/proc/self/exe"), job.kernel,
                                   stamp_of(experiment.capture().value_or("")),
                                   to_string(experiment.overrides.block.value_or(Dim3{0}))};
    for (const auto& [key, setting] : experiment.settings) parts.push_back(key + "=" + join(setting.items, ","));
    for (const Footprint& kernel : saved)
        if (!kernel.instance.empty()) parts.push_back(kernel.instance);
    parts.push_back(pool_.identity_of(job.source, job.options));
    return join(parts, "\n");
}

bool SourceSizer::are_unchanged(std::string_view dependencies) {
    const std::scoped_lock lock(mutex_);
    for (const auto entry : split(dependencies, '\0')) {
        const auto [verdict, is_new] = verdicts_.try_emplace(hash_of(entry));
        if (is_new) verdict->second = is_unchanged({std::string(after(entry, "\n")), std::string(before(entry, "\n"))});
        if (is_new && !entry.starts_with('\n')) headers_.emplace(after(entry, "\n"));
        if (!verdict->second) return false;
    }
    return true;
}

std::optional<Sizing> SourceSizer::find(const Job& job, const std::vector<Footprint>& saved) {
    auto kept = find_value<KeptSizing>(usage_cache(), key_of(job, saved));
    return kept && are_unchanged(kept->dependencies) ? std::optional(std::move(kept->sizing)) : std::nullopt;
}

Result<Sizing> SourceSizer::size(const Job& job, const std::vector<Footprint>& saved, const std::stop_token& stop) {
    const std::string key = key_of(job, saved);
    SPILLWAY_LET(sizing, size_kernels(pool_, job, Coverage::whole_file, saved, stop));
    const auto dependencies = pool_.dependencies_of(job.source.path);
    if (const std::scoped_lock lock(mutex_); dependencies)
        for (const auto& [path, state] : *dependencies)
            if (!state.empty()) headers_.insert(path);
    if (!dependencies || !sizing.succeeded) return std::move(sizing);
    KeptSizing kept{.sizing = std::move(sizing)};
    for (const auto& [path, state] : *dependencies) kept.dependencies.append(state).append("\n").append(path) += '\0';
    keep_value(usage_cache(), key, kept);
    return std::move(kept.sizing);
}

}  // namespace spillway
