#pragma once

#include <compare>
#include <string>
#include <string_view>
#include <vector>

#include "engine/base/result.hpp"

namespace spillway {

/// A real GPU architecture, such as sm_90 or sm_90a.
struct Arch {
    int capability = 90;  // ten times the compute capability
    std::string suffix;   // "a" or "f" for the targets with instructions of their own

    [[nodiscard]] std::string name() const;
    /// "compute_90a".
    [[nodiscard]] std::string virtual_name() const;
    /// Whether its code runs on a GPU of that capability.
    [[nodiscard]] bool runs_on(int gpu_capability) const;
    auto operator<=>(const Arch&) const = default;
};

/// A virtual architecture stands for the real one of its number: compute_90a gives sm_90a.
[[nodiscard]] Result<Arch> parse_arch(std::string_view text);

/// "sm_80, sm_90".
[[nodiscard]] std::string names_of(const std::vector<Arch>& archs);

/// "sm_80,sm_90"; none for an empty text.
[[nodiscard]] Result<std::vector<Arch>> parse_archs(std::string_view text);

}  // namespace spillway
