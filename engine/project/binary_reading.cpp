#include "engine/project/binary_reading.hpp"

#include <algorithm>
#include <set>

#include "engine/base/parallel.hpp"
#include "engine/base/text.hpp"
#include "engine/binary/binary_format.hpp"
#include "engine/compile/nvcc_arguments.hpp"
#include "engine/project/binary_sizing.hpp"
#include "engine/system/mapped_file.hpp"
#include "engine/worker/compile_pool.hpp"

namespace spillway {
namespace {

/// The latest of the targets whose PTX or LTO code serves for `arch`.
std::optional<std::size_t> best_for(const std::vector<Arch>& targets, const Arch& arch) {
    std::optional<std::size_t> best;
    for (std::size_t i = 0; i < targets.size(); ++i) {
        const Arch& own = targets[i];
        const bool serves = own.suffix.empty() ? own.capability <= arch.capability : own.capability == arch.capability;
        if (serves && (!best || targets[*best] < own)) best = i;
    }
    return best;
}

class BinaryReader {
public:
    BinaryReader(CompilePool& pool, const fs::path& path, const std::vector<Arch>& archs, std::optional<int> block,
                 const std::stop_token& stop)
        : pool_(pool), path_(path), archs_(archs), block_(block), stop_(stop) {}

    Result<std::vector<Sizing>> read() {
        if (is_unreadable_binary(path_)) return std::vector{unreadable("")};
        const bool has_one = !archs_.empty() && std::ranges::all_of(archs_, [&](const Arch& arch) {
            return arch.capability == archs_.front().capability;
        });
        SPILLWAY_LET(binary, read_binary(pool_.toolchain(), path_,
                                         has_one ? std::optional(archs_.front().capability) : std::nullopt, stop_));
        std::vector<Sizing> sizings;
        for (const BinaryArch& code : binary.archs)
            if (archs_.empty() ||
                std::ranges::any_of(archs_, [&](const Arch& arch) { return covers(arch, code.arch); }))
                sizings.push_back(size_binary(path_, binary, code, block_));
        for (const std::string& member : binary.code.unreadable) sizings.push_back(unreadable(member));

        SPILLWAY_LET(file, MappedFile::open(path_));
        std::vector<std::pair<const Fatbin*, Arch>> lacking;
        for (const Fatbin& fatbin : binary.code.fatbins)
            for (const Arch& arch : archs_without_sass(fatbin)) lacking.emplace_back(&fatbin, arch);
        std::vector<Result<std::optional<Sizing>>> others(lacking.size());
        parallel_for(lacking.size(), [&](std::size_t i) {
            const auto& [fatbin, arch] = lacking[i];
            others[i] = size_without_sass(*fatbin, file.bytes().substr(fatbin->offset, fatbin->size), arch);
        });
        for (auto& other : others) {
            SPILLWAY_TRY(other);
            if (*other) sizings.push_back(std::move(**other));
        }
        SPILLWAY_TRY(note_missing_archs(sizings));
        return sizings;
    }

private:
    [[nodiscard]] static std::string subject_of(const std::string& member) {
        return member.empty() ? "It" : "Its member " + member;
    }

    [[nodiscard]] Sizing unreadable(const std::string& member) const {
        return unsized({path_,
                        {},
                        subject_of(member) + " is in a form that cuobjdump does not read, and may hold device code.",
                        fmt("Name the program or library that it is linked into, {}", or_exclude)});
    }

    [[nodiscard]] std::set<Arch> archs_without_sass(const Fatbin& fatbin) const {
        std::set<Arch> lacking(archs_.begin(), archs_.end());
        if (fatbin.is_linked_in_archive) return {};
        if (archs_.empty()) {
            lacking.insert(fatbin.ptx.begin(), fatbin.ptx.end());
            lacking.insert(fatbin.lto.begin(), fatbin.lto.end());
        }
        std::erase_if(lacking, [&](const Arch& arch) {
            return std::ranges::any_of(fatbin.cubins, [&](const Arch& own) {
                return archs_.empty() ? own.capability >= arch.capability : covers(arch, own);
            });
        });
        return lacking;
    }

    /// None if nothing in the fatbin would run on that architecture.
    Result<std::optional<Sizing>> size_without_sass(const Fatbin& fatbin, std::string_view bytes,
                                                    const Arch& arch) const {
        const auto not_judged = [&](const std::string& predicate, const std::string& remedy) {
            return unsized(
                {path_, arch, fmt("{} {}", subject_of(fatbin.member), predicate), fmt("{}, {}", remedy, or_exclude)});
        };
        const std::string name_program = "Name the program or library that it is linked into";
        std::vector<Arch> running = fatbin.cubins;
        std::erase_if(running, [&](const Arch& own) { return !own.runs_on(arch.capability); });
        if (!running.empty()) {
            const Arch own = std::ranges::max(running);
            if (std::ranges::any_of(archs_, [&](const Arch& asked) { return covers(asked, own); })) return std::nullopt;
            SPILLWAY_LET(has_any, has_kernels(pool_.toolchain(), bytes, stop_));
            if (!has_any) return std::nullopt;
            return not_judged(fmt("has SASS for {}, which that GPU runs in place of its own.", own.name()),
                              fmt("Add {} to --arch", own.name()));
        }
        if (best_for(fatbin.lto, arch))
            return not_judged("holds LTO code, which is compiled only when it is linked.", name_program);
        const auto index = best_for(fatbin.ptx, arch);
        if (!index) return std::nullopt;
        SPILLWAY_LET(all, read_embedded_ptx(pool_.toolchain(), bytes, stop_));
        if (all.size() != fatbin.ptx.size())
            return not_judged("holds PTX that cuobjdump does not unpack.", "Use a newer toolkit");
        const auto& [text, ptxas_options] = all[*index];
        if (!text.contains(".entry")) return std::nullopt;
        if (fatbin.is_relocatable) return not_judged("holds only relocatable PTX for it.", name_program);
        SPILLWAY_LET(read, read_nvcc_arguments({"-Xptxas", ptxas_options}, {}));
        if (!read.unsupported.empty())
            return not_judged(fmt("holds PTX for {}, which Spillway cannot pass on.", join(read.unsupported, " ")),
                              "Build SASS for it");
        return assemble(text, std::move(read.options), arch, fatbin.ptx[*index]);
    }

    Result<Sizing> assemble(const std::string& ptx, CompileOptions options, Arch arch, const Arch& target) const {
        constexpr int oldest_capability = 75;  // that CUDA 13 assembles for
        if (!target.suffix.empty()) arch = target;
        if (archs_.empty()) arch.capability = std::max(arch.capability, oldest_capability);
        options.arch = arch;
        Job job = as_built({{path_, ptx}, {}, std::move(options)});
        if (block_) job.experiment.overrides.block = Dim3{static_cast<std::uint32_t>(*block_)};
        SPILLWAY_LET(sizing, size_kernels(pool_, job, Coverage::whole_file, {}, stop_));
        for (SizedKernel& kernel : sizing.kernels) kernel.location = {};
        sizing.is_binary = true;
        sizing.binary = job.source;
        return std::move(sizing);
    }

    /// A file with kernels must have something for each architecture that was asked for.
    Result<> note_missing_archs(std::vector<Sizing>& sizings) const {
        std::vector<Arch> missing = archs_;
        std::erase_if(missing, [&](const Arch& arch) {
            return std::ranges::any_of(sizings, [&](const Sizing& each) { return covers(arch, each.options.arch); });
        });
        if (missing.empty()) return {};
        SPILLWAY_LET(whole, read_binary(pool_.toolchain(), path_, std::nullopt, stop_));
        std::set<Arch> own;
        for (const BinaryArch& code : whole.archs) own.insert(code.arch);
        for (const Fatbin& fatbin : whole.code.fatbins)
            if (fatbin.cubins.empty())
                for (const auto* targets : {&fatbin.ptx, &fatbin.lto}) own.insert(targets->begin(), targets->end());
        for (const Arch& arch : missing)
            if (!own.empty())
                sizings.push_back(unsized({path_, arch,
                                           fmt("It has no kernel for that. It has code for {}.",
                                               names_of(std::vector(own.begin(), own.end()))),
                                           fmt("Build it for {}, change --arch, {}", arch.name(), or_exclude)}));
        return {};
    }

    CompilePool& pool_;
    const fs::path& path_;
    const std::vector<Arch>& archs_;
    std::optional<int> block_;
    const std::stop_token& stop_;
};

}  // namespace

Result<std::vector<Sizing>> size_device_code(CompilePool& pool, const fs::path& path, const std::vector<Arch>& archs,
                                             std::optional<int> block, const std::stop_token& stop) {
    return BinaryReader(pool, path, archs, block, stop).read();
}

}  // namespace spillway
