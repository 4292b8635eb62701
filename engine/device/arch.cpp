#include "engine/device/arch.hpp"

#include <algorithm>

#include "engine/base/text.hpp"
#include "engine/device/gpu_models.hpp"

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
    if (const auto model = find_gpu_model(text)) return Arch{model->capability};
    const bool has_prefix = text.starts_with("sm_") || text.starts_with("compute_");
    const bool has_point = after(text, ".").find_last_of("0123456789") == 0;
    const std::string number = has_point ? fmt("{}{}", before(text, "."), after(text, ".")) : std::string(text);
    std::string_view digits = has_prefix ? after(text, "_") : std::string_view(number);
    const std::string suffix(digits.ends_with('a') || digits.ends_with('f') ? digits.substr(digits.size() - 1) : "");
    digits.remove_suffix(suffix.size());
    if (const auto capability = to_integer(digits); capability >= 10 && (has_prefix || capability < 200))
        return Arch{*capability, suffix};
    return bad_input(
        fmt("'{}' is not an architecture. Write one such as sm_80, sm_90a, compute_100f or 8.6, or a common GPU such "
            "as A100.",
            text));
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
