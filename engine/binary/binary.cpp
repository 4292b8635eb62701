#include "engine/binary/binary.hpp"

#include <algorithm>
#include <deque>
#include <map>
#include <unordered_map>

#include "engine/base/text.hpp"
#include "engine/binary/binary_format.hpp"
#include "engine/compile/dependencies.hpp"
#include "engine/source/kernel_name.hpp"
#include "engine/system/cached_values.hpp"
#include "engine/system/mapped_file.hpp"

namespace spillway {
namespace {

std::string key_for(const Toolchain& toolchain, const fs::path& path, const std::string& part) {
    return join(
        {"binary", stamp_of("/proc/self/exe"), stamp_of(toolchain.cuobjdump), real_path(path), stamp_of(path), part},
        "\n");
}

}  // namespace

Result<Binary> read_binary(const Toolchain& toolchain, const fs::path& path, std::optional<int> capability,
                           const std::stop_token& stop) {
    const std::string key = key_for(toolchain, path, std::to_string(capability.value_or(0)));
    for (const std::string& known : {key, key_for(toolchain, path, "0")})
        if (auto binary = find_value<Binary>(usage_cache(), known)) return std::move(*binary);
    SPILLWAY_TRY(check_not_truncated(path));
    const bool is_settled = has_settled(path);

    SPILLWAY_LET(file, MappedFile::open(path));
    Binary binary{.code = find_device_code(file.bytes())};
    file.release(file.bytes());
    std::map<int, std::deque<const Fatbin*>> awaited;  // by capability, the fatbin of each cubin that is still to come
    for (const Fatbin& fatbin : binary.code.fatbins)
        for (const Arch& arch : fatbin.cubins)
            if (!capability || arch.capability == capability) awaited[arch.capability].push_back(&fatbin);
    std::unordered_map<std::string, std::size_t> places;
    const auto add = [&](const CubinId& id, std::string_view cubin) {
        if (auto& fatbins = awaited[id.arch.capability]; !fatbins.empty()) {
            const bool is_superseded = fatbins.front()->is_linked_in_archive;
            fatbins.pop_front();
            if (is_superseded) return true;
        }
        for (const auto& [symbol, usage] : kernels_in_cubin(cubin, id.arch.capability)) {
            const auto [place, is_new] = places.try_emplace(std::string(symbol), binary.names.size());
            if (is_new) binary.names.push_back({place->first, readable_signature(place->first)});
            auto own = std::ranges::find(binary.archs, id.arch, &BinaryArch::arch);
            if (own == binary.archs.end()) own = binary.archs.insert(own, {id.arch});
            own->kernels.push_back({place->second, id.ordinal, usage});
        }
        return true;
    };
    SPILLWAY_LET(has_device_code, read_cubins(toolchain, path, capability, add, stop));
    for (const auto& [own, fatbins] : awaited)
        if (!fatbins.empty())
            return bad_input(fmt("cuobjdump left out {} for {} of {}. See whether {} has room, or use a newer toolkit.",
                                 count_of(fatbins.size(), "cubin", "cubins"), Arch{own}.name(),
                                 path.filename().string(), fs::temp_directory_path().string()));
    binary.has_device_code = has_device_code;
    std::ranges::sort(binary.archs, {}, &BinaryArch::arch);
    for (BinaryArch& each : binary.archs)
        std::ranges::stable_sort(each.kernels, {}, [&](const BinaryKernel& kernel) -> const std::string& {
            return binary.names[kernel.name].signature;
        });
    if (is_settled) keep_value(usage_cache(), key, binary);
    return binary;
}

Result<std::vector<std::string>> cubins_of(const Toolchain& toolchain, const fs::path& path, const Arch& arch,
                                           const std::vector<int>& ordinals, const std::stop_token& stop) {
    const auto key_of = [&](int ordinal) { return key_for(toolchain, path, fmt("{} {}", arch.name(), ordinal)); };
    std::vector<std::string> cubins(ordinals.size());
    std::ranges::transform(ordinals, cubins.begin(),
                           [&](int ordinal) { return build_cache().find(key_of(ordinal)).value_or(""); });
    const auto lacks_one = [&] { return std::ranges::any_of(cubins, &std::string::empty); };
    const bool is_settled = has_settled(path);
    const auto keep_wanted = [&](const CubinId& id, std::string_view cubin) {
        if (const auto wanted = std::ranges::find(ordinals, id.ordinal); id.arch == arch && wanted != ordinals.end()) {
            const std::string& kept = cubins[wanted - ordinals.begin()] = cubin;
            if (is_settled) build_cache().keep(key_of(id.ordinal), kept);
        }
        return lacks_one();
    };
    if (lacks_one()) SPILLWAY_TRY(read_cubins(toolchain, path, arch.capability, keep_wanted, stop));
    if (lacks_one())
        return bad_input(fmt("{} has changed since it was read. Open it again.", path.filename().string()));
    return cubins;
}

}  // namespace spillway
