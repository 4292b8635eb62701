#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/compile/options.hpp"
#include "engine/experiment/setting_axes.hpp"
#include "engine/source/kernel_edits.hpp"

namespace spillway {

/// What tells one build and launch of a file from the others.
struct Configuration {
    Cap cap;
    std::string variant;          // of the experiment file; empty for none
    std::vector<Define> defines;  // those that are varied
    std::optional<Dim3> block;    // none for the experiment's
    int padding_bytes = 0;        // unused shared memory, which lowers the occupancy
    KernelEdit edit;
    std::vector<AxisChoice> choices;
    bool operator==(const Configuration&) const = default;

    /// Without the cap, the block and the padding.
    [[nodiscard]] Configuration program() const {
        return {.variant = variant, .defines = defines, .edit = edit, .choices = choices};
    }
    /// The same launch too.
    [[nodiscard]] Configuration series() const {
        return {.variant = variant, .defines = defines, .block = block, .edit = edit, .choices = choices};
    }
};

/// Puts no cap after every cap.
[[nodiscard]] int cap_rank(Cap cap);

/// "96", "none".
[[nodiscard]] std::string to_string(Cap cap);
/// "256", "32x8".
[[nodiscard]] std::string to_string(const Dim3& block);

/// "tiled MODE=1"; empty if there is neither a variant nor a varied define.
[[nodiscard]] std::string program_label(const Configuration& configuration);
/// "tiled, block 128".
[[nodiscard]] std::string series_label(const Configuration& configuration);
/// "cap 96", "no cap", "tiled, block 128, cap 96, 28 KiB unused".
[[nodiscard]] std::string label_of(const Configuration& configuration);

/// 0 for "block_x", 1 for "block_y", 2 for "block_z".
[[nodiscard]] std::optional<std::size_t> block_axis_index(std::string_view name);

/// What it has chosen, by the names that restrictions use: the variant, each define, the block's sizes and the cap.
[[nodiscard]] std::vector<AxisChoice> parameters_of(const Configuration& configuration);

}  // namespace spillway
