#include "engine/project/project_listing.hpp"

#include <algorithm>

#include "engine/base/text.hpp"
#include "engine/binary/binary.hpp"
#include "engine/job/input.hpp"
#include "engine/listing/ptx.hpp"
#include "engine/worker/compile_pool.hpp"

namespace spillway {
namespace {

/// The kernels that one build, or one cubin, holds.
struct Unit {
    Build build;
    std::vector<std::size_t> places;  // in the list that was asked for
};

Result<Build> build_again(CompilePool& pool, const Sizing& file, const SizedKernel& kernel,
                          const std::stop_token& stop) {
    const Input embedded{file.binary};
    SPILLWAY_LET(input, file.is_binary ? embedded : read_input(file.file));
    CompileOptions options = file.options;
    options.instance = kernel.footprint.instance;
    if (file.toolkit.empty()) return pool.compile(input.source, options, stop);
    SPILLWAY_LET(toolchain, find_toolchain(file.toolkit));
    return CompilePool(toolchain).compile(input.source, options, stop);
}

Result<std::vector<Unit>> units_of(CompilePool& pool, const std::vector<ProjectKernel>& kernels, const Sizing& file,
                                   const std::vector<std::size_t>& places, const std::stop_token& stop) {
    std::map<std::pair<int, std::string>, std::vector<std::size_t>> groups;
    for (const std::size_t place : places)
        groups[{kernels[place].kernel->cubin, kernels[place].kernel->footprint.instance}].push_back(place);
    std::vector<Unit> units;
    std::vector<int> ordinals;
    for (const auto& [key, own] : groups) {
        ordinals.push_back(key.first);
        SPILLWAY_LET(build, !file.compiler ? Build{.options = file.options}
                                           : build_again(pool, file, *kernels[own.front()].kernel, stop));
        units.push_back({std::move(build), own});
    }
    if (file.compiler) return units;
    SPILLWAY_LET(cubins, cubins_of(pool.toolchain(), file.binary.path, file.options.arch, ordinals, stop));
    for (std::size_t i = 0; i < units.size(); ++i) {
        Build& build = units[i].build;
        build.cubin = std::move(cubins[i]);
        for (const std::size_t place : units[i].places)
            build.kernels.push_back({.signature = kernels[place].kernel->footprint.signature,
                                     .symbol = kernels[place].kernel->symbol,
                                     .resources = kernels[place].kernel->resources});
    }
    return units;
}

Result<> list_unit(const Toolchain& toolchain, const Unit& unit, const std::vector<ProjectKernel>& kernels,
                   Listed listed, std::vector<Disassembly>& listings, const std::stop_token& stop) {
    std::vector<const Kernel*> own;
    for (const std::size_t place : unit.places) {
        const auto& [file, kernel] = kernels[place];
        const auto& built = unit.build.kernels;
        const auto found = file->is_binary ? std::ranges::find(built, kernel->symbol, &Kernel::symbol)
                                           : std::ranges::find(built, kernel->footprint.signature, &Kernel::signature);
        if (found == built.end())
            return bad_input(fmt("{} has changed since it was read. Open it again.", file->file.filename().string()));
        own.push_back(&*found);
        if (listed == Listed::ptx) listings[place].sass = list_ptx(unit.build, found->symbol);
    }
    if (listed == Listed::ptx) return {};
    SPILLWAY_LET(made, disassemble(toolchain, unit.build, own,
                                   listed == Listed::sass ? WithPressure::no : WithPressure::yes, stop));
    for (std::size_t i = 0; i < own.size(); ++i) listings[unit.places[i]] = std::move(made[i]);
    return {};
}

}  // namespace

Result<std::vector<Disassembly>> list_kernels(CompilePool& pool, const std::vector<ProjectKernel>& kernels,
                                              Listed listed, const std::stop_token& stop) {
    constexpr std::size_t most_kernels = 1'000;
    if (kernels.size() > most_kernels)
        return bad_input(
            fmt("That is {} kernels, and the limit for listings is {}. Choose some with --kernel and --arch.",
                format_number(static_cast<double>(kernels.size())), format_number(most_kernels)));
    std::map<const Sizing*, std::vector<std::size_t>> by_file;
    for (std::size_t i = 0; i < kernels.size(); ++i) by_file[kernels[i].file].push_back(i);
    std::vector<Disassembly> listings(kernels.size());
    for (const auto& [file, places] : by_file) {
        if (!file->compiler && listed == Listed::ptx)
            return bad_input(
                fmt("{} is a binary. 'cuobjdump -xptx all' extracts any PTX that it has, which Spillway opens.",
                    file->file.filename().string()));
        SPILLWAY_LET(units, units_of(pool, kernels, *file, places, stop));
        for (const Unit& unit : units) SPILLWAY_TRY(list_unit(pool.toolchain(), unit, kernels, listed, listings, stop));
    }
    return listings;
}

}  // namespace spillway
