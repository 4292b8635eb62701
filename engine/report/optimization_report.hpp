#pragma once

#include "engine/optimize/optimization.hpp"
#include "engine/table/json_values.hpp"
#include "engine/table/table.hpp"

namespace spillway {

/// "1.31× faster", or "No faster version found".
[[nodiscard]] std::string headline_of(const KernelOptimization& kernel);

/// How that was measured, or why the kernel stays as it is, and the remarks.
[[nodiscard]] std::vector<std::string> sentences_on(const KernelOptimization& kernel);

/// "1.31×"; empty for none.
[[nodiscard]] Cell speedup_cell(std::optional<double> speedup);

[[nodiscard]] Table edits_table(const KernelOptimization& kernel);
[[nodiscard]] Table rejected_table(const KernelOptimization& kernel);

/// A sentence for each edit that assumes something.
[[nodiscard]] std::vector<std::string> assumptions_of(const KernelOptimization& kernel);

/// Without the patch.
[[nodiscard]] std::string optimization_text(const Optimization& optimization);
[[nodiscard]] Json optimization_json(const Optimization& optimization);

}  // namespace spillway
