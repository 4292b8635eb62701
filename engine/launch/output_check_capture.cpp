// How a capture's own cubin is held to the captured output.

#include "engine/base/text.hpp"
#include "engine/launch/output_check.hpp"

namespace spillway {
namespace {

constexpr std::size_t reproducing_launches = 3;

using Outputs = std::vector<DeviceMemory>;

/// For each buffer that is not exactly as captured, what those launches left in it.
Result<std::map<DeviceBuffer*, Outputs>> inexact_outputs(const SupportModule& support,
                                                         const OutputCheck::Buffers& buffers,
                                                         const std::function<Result<>()>& launch) {
    std::map<DeviceBuffer*, Outputs> found;
    for (std::size_t i = 0; i < reproducing_launches; ++i) {
        SPILLWAY_TRY(launch());
        for (DeviceBuffer* buffer : buffers) {
            if (!buffer->spec().checked) continue;
            SPILLWAY_LET(same, support.identical(buffer->address(), buffer->wanted_or_input(), buffer->spec().bytes()));
            if (same) continue;
            SPILLWAY_LET(output, buffer->duplicate("a replay's"));
            found[buffer].push_back(std::move(output));
        }
    }
    return found;
}

Result<bool> hold_for_all(const Outputs& outputs, const std::function<Result<bool>(CUdeviceptr)>& test) {
    for (const DeviceMemory& output : outputs)
        if (auto holds = test(output.address()); !holds.value_or(false)) return holds;
    return true;
}

std::string how_it_is_compared(const Buffer& spec, Tolerance tolerance) {
    const auto run = std::ranges::find_if(spec.runs, [](const Run& each) { return is_floating(each.scalar); });
    if (run == spec.runs.end()) return "without its padding";
    return fmt("{}with a relative tolerance of {:g}",
               spec.captured->is_typed ? "" : fmt("as {}, ", scalar_names[run->scalar]), tolerance.of(run->scalar));
}

}  // namespace

Result<std::optional<OutputCheck::Leniency>> OutputCheck::find_leniency(const SupportModule& support,
                                                                        DeviceBuffer& buffer, const Outputs& outputs,
                                                                        std::optional<double> tolerance, bool varies) {
    constexpr double loosest = 0.05;
    const CUdeviceptr want = buffer.wanted_or_input();
    const Scalar own = buffer.spec().runs.front().scalar;
    const bool is_typed = buffer.spec().captured->is_typed;
    const auto passes = [&](double scale) {
        return hold_for_all(outputs, [&](CUdeviceptr output) {
            return compare_contents(support, buffer, output, want, {tolerance, scale})
                .transform([](const Tally& tally) { return tally.differing == 0; });
        });
    };
    for (const Scalar scalar :
         is_typed ? std::vector{own} : std::vector{Scalar::f64, Scalar::f32, Scalar::f16, Scalar::bf16}) {
        if (!is_typed && !buffer.reinterpret(scalar)) continue;
        std::optional<Leniency> least;
        for (const double scale : {1, 10, 100}) {
            if (scale > 1 && (tolerance || !varies || Tolerance{tolerance, scale}.of(scalar) > loosest)) break;
            SPILLWAY_LET(has_room, passes(scale / 4));  // later launches may stray further than these few
            SPILLWAY_LET(fits, has_room ? true : passes(scale));
            if (fits) least = Leniency{scale};
            if (has_room) break;
        }
        if (least) return least;
    }
    if (!is_typed) buffer.reinterpret(own);
    SPILLWAY_LET(is_reordered, hold_for_all(outputs, [&](CUdeviceptr output) {
                     return support.are_permutations(buffer.spec(), output, want);
                 }));
    return is_reordered ? std::optional(Leniency{.takes_any_order = true}) : std::nullopt;
}

Result<OutputCheck::Reproduced> OutputCheck::reproduce(const SupportModule& support, const Buffers& buffers,
                                                       std::optional<double> tolerance,
                                                       const std::function<Result<>()>& launch) {
    SPILLWAY_LET(inexact, inexact_outputs(support, buffers, launch));
    Reproduced found;
    const auto note = [&](Reproduction how, const std::string& remark) {
        constexpr std::size_t most_remarks = 8;
        found.reproduction = std::max(found.reproduction, how);
        if (found.remarks.size() < most_remarks) found.remarks.push_back(remark);
    };
    for (const auto& [buffer, outputs] : inexact) {
        const Buffer& spec = buffer->spec();
        SPILLWAY_LET(are_alike, hold_for_all(outputs, [&](CUdeviceptr output) {
                         return support.identical(output, outputs.front().address(), spec.bytes());
                     }));
        const bool varies = !are_alike || outputs.size() < reproducing_launches;
        SPILLWAY_LET(leniency, find_leniency(support, *buffer, outputs, tolerance, varies));
        const std::string cause =
            fmt("The kernel is not deterministic in '{}' (atomics, or a race), so that buffer is", spec.name);
        if (leniency) {
            leniencies_[buffer] = *leniency;
            if (leniency->takes_any_order)
                note(Reproduction::any_order, cause + " compared in any order.");
            else
                note(Reproduction::within_tolerance,
                     fmt("{} compared {}.", cause, how_it_is_compared(spec, {tolerance, leniency->tolerance_scale})));
        } else if (varies) {
            unstable_.insert(spec.name);
            note(Reproduction::partial, cause + " not checked.");
        } else {
            const CUdeviceptr want = buffer->wanted_or_input();
            SPILLWAY_LET(tally, compare_contents(support, *buffer, buffer->address(), want, {tolerance}));
            SPILLWAY_LET(difference, describe_difference(*buffer, want, "it", tally));
            return bad_input(
                fmt("The captured cubin does not reproduce the captured output: {} Does the kernel read a "
                    "clock, or memory that a capture does not hold? To leave that buffer out, set "
                    "args.\"{}\".check = false.",
                    difference, spec.name));
        }
    }
    const auto is_checked_output = [&](const DeviceBuffer* buffer) {
        return buffer->wanted() != 0 && buffer->spec().checked && !unstable_.contains(buffer->spec().name);
    };
    if (std::ranges::none_of(buffers, is_checked_output)) {
        if (!unstable_.empty())
            return bad_input(
                fmt("The captured cubin gives another '{0}' on each launch, far from the captured one, so no "
                    "output can be checked. To time it unchecked, set args.\"{0}\".check = false.",
                    *unstable_.begin()));
        note(Reproduction::nothing_written,
             "The captured launch changed no buffer that is checked, so a build that writes nothing would pass. If the "
             "program repeats its work, capture the first launch, with --skip 0.");
    }
    has_reference_ = true;
    return found;
}

}  // namespace spillway
