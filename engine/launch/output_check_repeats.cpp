// How the reference is held to its own output: a capture's cubin to the captured one, and any on a second set of data.

#include "engine/base/text.hpp"
#include "engine/launch/output_check.hpp"

namespace spillway {
namespace {

constexpr std::size_t reproducing_launches = 3;

using Outputs = std::vector<DeviceMemory>;

/// For each buffer that is not exactly as wanted, what those launches left in it.
Result<std::map<DeviceBuffer*, Outputs>> inexact_outputs(const SupportModule& support,
                                                         const OutputCheck::Buffers& buffers,
                                                         const std::function<Result<>()>& launch) {
    std::map<DeviceBuffer*, Outputs> found;
    for (std::size_t i = 0; i < reproducing_launches; ++i) {
        SPILLWAY_TRY(launch());
        for (DeviceBuffer* buffer : buffers) {
            if (!buffer->spec().checked) continue;
            SPILLWAY_LET(
                same, support.identical(buffer->address(), buffer->expected_output_or_input(), buffer->spec().bytes()));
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

Result<std::optional<Leniency>> OutputCheck::find_leniency(const SupportModule& support, DeviceBuffer& buffer,
                                                           const Outputs& outputs, std::optional<double> tolerance,
                                                           bool varies) {
    const CUdeviceptr want = buffer.expected_output_or_input();
    const Scalar own = buffer.spec().runs.front().scalar;
    const bool is_typed = !buffer.spec().captured || buffer.spec().captured->is_typed || is_floating(own);
    const auto are_within = [&](Scalar scalar, Tolerance allowed) -> Result<bool> {
        if (!is_typed && !buffer.reinterpret(scalar)) return false;
        return hold_for_all(outputs, [&](CUdeviceptr output) {
            return compare_contents(support, buffer, output, want, allowed).transform([](const Tally& tally) {
                return tally.differing == 0;
            });
        });
    };
    const auto are_reordered = [&] {
        if (!is_typed) buffer.reinterpret(own);
        return hold_for_all(outputs,
                            [&](CUdeviceptr output) { return support.are_permutations(buffer.spec(), output, want); });
    };
    return least_leniency(
        {varies, are_within, are_reordered},
        is_typed ? std::vector{own} : std::vector{Scalar::f64, Scalar::f32, Scalar::f16, Scalar::bf16}, tolerance);
}

Result<> OutputCheck::find_pairs(const SupportModule& support, const std::map<DeviceBuffer*, Outputs>& outputs) {
    std::vector<DeviceBuffer*> reordered;
    for (const auto& [buffer, own] : outputs)
        if (own.size() == reproducing_launches && leniencies_.contains(buffer) &&
            leniencies_.at(buffer).takes_any_order)
            reordered.push_back(buffer);
    pairs_.clear();
    for (auto first = reordered.begin(); first != reordered.end(); ++first)
        for (DeviceBuffer* second : std::ranges::subrange(first + 1, reordered.end())) {
            bool holds = (*first)->spec().count == second->spec().count;
            for (std::size_t i = 0; holds && i < reproducing_launches; ++i) {
                SPILLWAY_LET(same, has_same_pairs(support, {*first, second}, outputs.at(*first)[i].address(),
                                                  outputs.at(second)[i].address()));
                holds = same;
            }
            if (holds) pairs_.emplace(*first, second);
        }
    return {};
}

Result<std::string> OutputCheck::settle(const SupportModule& support, const Buffers& buffers,
                                        std::optional<double> tolerance, const std::function<Result<>()>& again) {
    is_on_first_data_ = false;
    SPILLWAY_LET(inexact, inexact_outputs(support, buffers, again));
    for (const auto& [buffer, outputs] : inexact) {
        if (!compares(*buffer)) continue;
        SPILLWAY_LET(needed, find_leniency(support, *buffer, outputs, tolerance, true));
        if (!needed) return buffer->spec().name;
        Leniency& leniency = leniencies_[buffer];
        leniency = {std::max(leniency.tolerance_scale, needed->tolerance_scale),
                    leniency.takes_any_order || needed->takes_any_order};
    }
    SPILLWAY_TRY(find_pairs(support, inexact));
    return "";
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
            const CUdeviceptr want = buffer->expected_output_or_input();
            SPILLWAY_LET(tally, compare_contents(support, *buffer, buffer->address(), want, {tolerance}));
            SPILLWAY_LET(difference, describe_difference(*buffer, want, "it", tally));
            return bad_input(
                fmt("The captured cubin does not reproduce the captured output: {} Does the kernel read a "
                    "clock, or memory that a capture does not hold? To leave that buffer out, set "
                    "args.\"{}\".check = false.",
                    difference, spec.name));
        }
    }
    SPILLWAY_TRY(find_pairs(support, inexact));
    if (!coverage(buffers, {}).has_compared_output) {
        if (!unstable_.empty())
            return bad_input(
                fmt("The captured cubin gives another '{0}' on each launch, far from the captured one, so no "
                    "output can be checked. To time it unchecked, set args.\"{0}\".check = false.",
                    *unstable_.begin()));
        note(Reproduction::nothing_written,
             "The captured launch changed no buffer that is checked, so its own data cannot tell whether a build "
             "writes anything. "
             "If the program repeats its work, capture the first launch, with --skip 0.");
    }
    has_reference_ = true;
    return found;
}

}  // namespace spillway
