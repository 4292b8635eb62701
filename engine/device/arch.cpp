#include "engine/device/arch.hpp"

#include <algorithm>

#include "engine/base/text.hpp"

namespace spillway {

std::string Arch::name() const {
    return fmt("sm_{}{}", capability, suffix);
}

std::string Arch::virtual_name() const {
    return fmt("compute_{}{}", capability, suffix);
}

bool Arch::runs_on(int gpu_capability) const {
    if (suffix == "a") return capability == gpu_capability;
    return capability / 10 == gpu_capability / 10 && capability <= gpu_capability;
}

Result<Arch> parse_arch(std::string_view text) {
    std::string_view digits = text.starts_with("sm_") || text.starts_with("compute_") ? after(text, "_") : "";
    const std::string suffix(digits.ends_with('a') || digits.ends_with('f') ? digits.substr(digits.size() - 1) : "");
    digits.remove_suffix(suffix.size());
    if (const auto capability = to_integer(digits); capability && *capability >= 10) return Arch{*capability, suffix};
    return bad_input(fmt("'{}' is not an architecture. Write one such as sm_80, sm_90a or compute_100f.", text));
}

std::string names_of(const std::vector<Arch>& archs) {
    std::vector<std::string> names(archs.size());
    std::ranges::transform(archs, names.begin(), &Arch::name);
    return join(names, ", ");
}

Result<std::vector<Arch>> parse_archs(std::string_view text) {
    std::vector<Arch> archs;
    for (const std::string& name : split_list(replace_all(text, ";", ","))) {
        SPILLWAY_LET(arch, parse_arch(name));
        if (!std::ranges::contains(archs, arch)) archs.push_back(arch);
    }
    return archs;
}

}  // namespace spillway
