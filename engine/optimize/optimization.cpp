#include "engine/optimize/optimization.hpp"

namespace spillway {

void KernelOptimization::withdraw(const std::string& why) {
    for (const PatchEdit& edit : std::exchange(edits, {}) | std::views::reverse)
        rejected.insert(rejected.begin(), {edit.kind, edit.label, speedup, why});
    why_unchanged = why;
    speedup.reset();
    relative_error.reset();
    change = {};
}

}  // namespace spillway
