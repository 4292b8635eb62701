#include "engine/check/baseline_pairing.hpp"

#include <algorithm>
#include <set>

#include "engine/base/text.hpp"
#include "engine/project/identity.hpp"
#include "engine/source/kernel_name.hpp"

namespace spillway {
namespace {

/// A kernel of either side.
struct PlacedKernel {
    const Footprint* own = nullptr;
    const Baseline* saved_file = nullptr;  // for one of the project's, that which its file is paired with
    const SizedKernel* sized = nullptr;
    int capability = 0;
    std::string stable;

    [[nodiscard]] const Footprint& footprint() const { return *own; }
};

void pair_files(const Project& project, const Baselines& baselines, BaselinePairing& found) {
    using Files = Pairing<Baseline, Sizing>;
    Files files;
    for (const Baseline& old : baselines.files) files.gone.push_back(&old);
    for (const Sizing& sizing : project.files)
        if (sizing.is_sized) files.added.push_back(&sizing);
    const auto pair_by = [&](Files::Ties ties, const auto& key_of) {
        files.pair_by(
            [&]<class File>(const File& file) {
                if constexpr (std::is_same_v<File, Baseline>)
                    return key_of(file);
                else
                    return key_of(
                        Baseline{baselines.name_of(file.file), file.options.arch, "", options_in_baseline(file)});
            },
            ties);
    };
    pair_by(Files::Ties::in_order,
            [](const Baseline& each) { return fmt("{} {} {}", each.arch.name(), each.file, each.options); });
    pair_by(Files::Ties::in_order, [](const Baseline& each) { return fmt("{} {}", each.arch.name(), each.file); });
    pair_by(Files::Ties::in_order, [](const Baseline& each) { return fmt("{} {}", each.arch.capability, each.file); });

    const BaselineScope scope(project, baselines);
    const bool is_one_binary = project.file_count() == 1 && project.files.front().is_binary;
    std::erase_if(files.gone, [&](const Baseline* old) {
        const bool exists = baselines.is_of_project && is_present(baselines.folder / old->file);
        const bool is_unbuilt = (exists || !baselines.is_of_project) && scope.holds(*old);
        if (is_unbuilt) found.unbuilt_files.push_back(old);
        return is_unbuilt || (exists && !is_one_binary);
    });
    std::erase_if(files.added, [](const Sizing* sizing) { return sizing->kernels.empty(); });
    pair_by(Files::Ties::skip, [](const Baseline& each) {
        return fmt("{} {}", each.arch.capability, fs::path(each.file).filename().string());
    });
    pair_by(Files::Ties::skip,
            [](const Baseline& each) { return std::to_string(each.arch.capability); });  // one came and one went
    for (const auto& [old, sizing] : files.pairs) found.files[sizing] = old;
    const auto archs = project.archs();
    for (const Baseline* old : files.gone)
        if (baselines.is_of_project && !is_present(baselines.folder / old->file) &&
            std::ranges::contains(archs, old->arch.capability, &Arch::capability))
            found.deleted_files.push_back(old);
}

}  // namespace

BaselinePairing pair_with_baseline(const Project& project, const Baselines& baselines) {
    BaselinePairing found;
    pair_files(project, baselines, found);
    std::vector<PlacedKernel> before;
    std::vector<PlacedKernel> now;
    const auto add_saved = [&](const Baseline* file, const std::set<std::string>& not_asked_for) {
        for (const Footprint& kernel : file->kernels)
            if (std::string stable = stable_signature(kernel.signature); !not_asked_for.contains(kernel.signature))
                before.push_back({&kernel, file, nullptr, file->arch.capability, std::move(stable)});
    };
    bool is_whole = true;
    for (const Sizing& sizing : project.files) {
        const auto paired = found.files.find(&sizing);
        const Baseline* saved = paired == found.files.end() ? nullptr : paired->second;
        is_whole &= sizing.is_whole_file;
        if (saved != nullptr && sizing.succeeded)
            add_saved(saved, {sizing.other_kernels.begin(), sizing.other_kernels.end()});
        for (const SizedKernel& kernel : sizing.kernels)
            now.push_back({&kernel.footprint, saved, &kernel, sizing.options.arch.capability,
                           stable_signature(kernel.footprint.signature)});
    }
    for (const auto* files : {&found.deleted_files, &found.unbuilt_files})
        for (const Baseline* file : *files) add_saved(file, {});

    using Kernels = Pairing<PlacedKernel, PlacedKernel>;
    Kernels kernels;
    for (const PlacedKernel& each : before) kernels.gone.push_back(&each);
    for (const PlacedKernel& each : now) kernels.added.push_back(&each);
    const auto file_of = [&](const PlacedKernel& each) {
        return std::to_string(each.saved_file == nullptr ? -1 : each.saved_file - baselines.files.data());
    };
    const auto capability_of = [](const PlacedKernel& each) { return std::to_string(each.capability); };
    pair_same_kernels(kernels, file_of);
    pair_same_kernels(kernels, capability_of);
    kernels.pair_by([&](const PlacedKernel& each) { return file_of(each) + " " + without_parameters(each.stable); },
                    Kernels::Ties::skip);
    kernels.pair_by(
        [&](const PlacedKernel& each) { return capability_of(each) + " " + without_parameters(each.stable); },
        Kernels::Ties::skip);
    if (is_whole) kernels.pair_by(file_of, Kernels::Ties::skip);  // one came and one went
    for (const auto& [then, sized] : kernels.pairs) found.kernels[sized->sized] = {then->saved_file, then->own};
    if (is_whole)
        for (const PlacedKernel* old : kernels.gone) found.gone_kernels[old->saved_file].push_back(old->own);
    return found;
}

}  // namespace spillway
