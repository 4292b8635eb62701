#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/compile/options.hpp"
#include "engine/launch/spec.hpp"
#include "engine/source/kernel_edits.hpp"

namespace spillway {

/// What tells one build and launch of a file from the others.
struct Recipe {
    Cap cap;
    std::string variant;          // of the experiment file; empty for none
    std::vector<Define> defines;  // those that are varied
    std::optional<Dim3> block;    // none for the experiment's
    int padding_bytes = 0;        // unused shared memory, which lowers the occupancy
    KernelEdit edit;
    bool operator==(const Recipe&) const = default;

    /// The same source code: only the variant, the defines and the edit.
    [[nodiscard]] Recipe program() const { return {.variant = variant, .defines = defines, .edit = edit}; }
    /// The same launch too.
    [[nodiscard]] Recipe series() const {
        return {.variant = variant, .defines = defines, .block = block, .edit = edit};
    }
};

/// "96", "none".
[[nodiscard]] std::string to_string(Cap cap);
/// "256", "32x8".
[[nodiscard]] std::string to_string(const Dim3& block);

/// "tiled MODE=1"; empty if there is neither a variant nor a varied define.
[[nodiscard]] std::string program_label(const Recipe& recipe);
/// "tiled, block 128".
[[nodiscard]] std::string series_label(const Recipe& recipe);
/// "cap 96", "no cap", "tiled, block 128, cap 96, 28 KiB unused".
[[nodiscard]] std::string label_of(const Recipe& recipe);

}  // namespace spillway
