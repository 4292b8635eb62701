#include "engine/optimize/confirmation.hpp"

#include "engine/base/text.hpp"
#include "engine/source/kernel_name.hpp"

namespace spillway {

namespace {

struct LaunchTotal {
    double ms = 0;
    double launches = 0;
};

/// With `is_any_instance`, of all the instances of its template.
LaunchTotal total_of(const CaptureReport& report, const std::string& kernel, bool is_any_instance = false) {
    const auto key = [&](const std::string& name) { return is_any_instance ? without_template_arguments(name) : name; };
    LaunchTotal total;
    for (const KernelUse& use : report.kernels)
        if (key(without_parameters(readable_signature(use.symbol))) == key(kernel)) {
            total.ms += static_cast<double>(use.total_ns) / 1e6;
            total.launches += static_cast<double>(use.timed_launches);
        }
    return total;
}

std::size_t count_in(const std::string& printed, std::string_view word) {
    const std::string text = lower_case(printed);
    return (text.size() - replace_all(text, word, "").size()) / word.size();
}

}  // namespace

bool has_undisturbed_time(const CaptureReport& report, const std::string& kernel) {
    constexpr double long_enough_ms = 20;
    return total_of(report, kernel).ms >= long_enough_ms;
}

std::string difference_between(const CaptureReport& before, const CaptureReport& after) {
    if (before.end.status != after.end.status)
        return fmt("With the patch the program ends with status {}, and without it with {}.", after.end.status,
                   before.end.status);
    for (const std::string_view word : {"fail", "mismatch", "error", "incorrect", "wrong"})
        if (count_in(after.printed, word) > count_in(before.printed, word))
            return fmt("With the patch the program prints \"{}\" more often than without it.", word);
    return {};
}

void confirm(KernelOptimization& kernel, const CaptureReport& before, const CaptureReport& after) {
    const LaunchTotal old_total = total_of(before, kernel.name);
    const LaunchTotal new_total = total_of(after, kernel.patched_name);
    if (old_total.ms == 0 || new_total.ms == 0)
        return kernel.withdraw("The rebuilt program did not launch the kernel, or its launches were not timed.");
    kernel.in_program = {old_total.ms / old_total.launches, new_total.ms / new_total.launches};
    const LaunchTotal old_all = total_of(before, kernel.name, true);
    const LaunchTotal new_all = total_of(after, kernel.name, true);
    if (kernel.in_program->speedup() < least_program_speedup)
        kernel.withdraw(
            fmt("A replay was {:.2f} times as fast, but the rebuilt program does not show a gain.", *kernel.speedup));
    else if (new_all.ms / new_all.launches > old_all.ms / old_all.launches)
        kernel.withdraw("The patch slows the template's other instances by more than this one gains.");
}

}  // namespace spillway
