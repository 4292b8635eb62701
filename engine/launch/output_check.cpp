#include "engine/launch/output_check.hpp"

#include "engine/base/text.hpp"

namespace spillway {

Result<std::string> describe_difference(const DeviceBuffer& buffer, CUdeviceptr want, std::string_view whose,
                                        const Tally& tally) {
    const Buffer& spec = buffer.spec();
    Scalar scalar = spec.runs.front().scalar;
    for (const Run& run : spec.runs)
        if (run.offset <= tally.first % spec.element_bytes) scalar = run.scalar;
    SPILLWAY_LET(got, buffer.read(buffer.address(), tally.first, size_of(scalar)));
    SPILLWAY_LET(wanted, buffer.read(want, tally.first, size_of(scalar)));
    const int digits = scalar <= Scalar::u64 ? 20 : scalar == Scalar::f64 ? 15 : 7;
    return fmt("'{}' differs from {} in {}; the first is in element {}: {:.{}g} instead of {:.{}g}.", spec.name, whose,
               count_of(tally.differing, "number", "numbers"), tally.first / spec.element_bytes,
               load(scalar, got.data()), digits, load(scalar, wanted.data()), digits);
}

Result<Tally> compare_contents(const SupportModule& support, const DeviceBuffer& buffer, CUdeviceptr got,
                               CUdeviceptr want, Tolerance tolerance) {
    return support.compare(buffer.spec(), got, want, tolerance, buffer.spec().captured ? buffer.input() : 0);
}

Result<std::string> OutputCheck::find_mismatch(const SupportModule& support, const Buffers& buffers,
                                               std::optional<double> tolerance) const {
    for (const DeviceBuffer* buffer : buffers) {
        const bool is_known = has_reference_ || buffer->has_expected_file();
        if (!is_known || !compares(*buffer)) continue;
        const Buffer& spec = buffer->spec();
        const CUdeviceptr want = buffer->expected_output_or_input();
        const Leniency leniency = leniencies_.contains(buffer) ? leniencies_.at(buffer) : Leniency{};
        const char* whose = buffer->has_expected_file() ? "the expected file"
                            : is_on_first_data_
                                ? (spec.captured ? "the captured output" : "the reference output")
                                : (spec.captured ? "the captured cubin's output" : "the reference output");
        if (leniency.takes_any_order) {
            SPILLWAY_LET(same, support.are_permutations(spec, buffer->address(), want));
            if (!same) return fmt("'{}' does not have the elements of {}, in any order.", spec.name, whose);
            continue;
        }
        SPILLWAY_LET(
            tally, compare_contents(support, *buffer, buffer->address(), want, {tolerance, leniency.tolerance_scale}));
        if (tally.differing > 0) return describe_difference(*buffer, want, whose, tally);
    }
    for (const auto& [first, second] : pairs_) {
        SPILLWAY_LET(same, has_same_pairs(support, {first, second}, first->address(), second->address()));
        if (!same)
            return fmt("'{}' and '{}' have the right elements, but not in the same order as each other.",
                       first->spec().name, second->spec().name);
    }
    return "";
}

Result<bool> OutputCheck::has_same_pairs(const SupportModule& support, Pair buffers, CUdeviceptr first,
                                         CUdeviceptr second) {
    const auto& [one, other] = buffers;
    SPILLWAY_LET(got, support.checksum(one->spec(), first, other->spec(), second));
    SPILLWAY_LET(expected, support.checksum(one->spec(), one->expected_output_or_input(), other->spec(),
                                            other->expected_output_or_input()));
    return got == expected;
}

OutputCoverage OutputCheck::coverage(const Buffers& buffers, const Buffers& written) const {
    const auto is_compared_output = [&](const DeviceBuffer* buffer) {
        return buffer->expected_output() != 0 && compares(*buffer);
    };
    OutputCoverage coverage{std::ranges::any_of(buffers, is_compared_output), {unstable_.begin(), unstable_.end()}};
    const bool is_capture =
        std::ranges::any_of(buffers, [](const DeviceBuffer* each) { return each->spec().captured.has_value(); });
    for (const DeviceBuffer* buffer : written)  // a variable that an edit has added to a capture's is no output
        if (const Buffer& spec = buffer->spec(); !spec.checked && (spec.captured || !is_capture))
            coverage.excluded.push_back(spec.name);
    return coverage;
}

Result<std::vector<std::string>> OutputCheck::adopt(const SupportModule& support, const Buffers& written,
                                                    std::optional<double> tolerance,
                                                    const std::function<Result<>()>& again) {
    std::vector<std::string> remarks;
    if (written.empty())
        remarks.emplace_back("The reference launch wrote nothing: every buffer is as it was before the launch.");
    for (DeviceBuffer* buffer : written)
        if (!buffer->has_expected_file()) SPILLWAY_TRY(buffer->keep_as_expected_output());
    SPILLWAY_TRY(again());
    for (const DeviceBuffer* buffer : written) {
        const Buffer& spec = buffer->spec();
        SPILLWAY_LET(tally, support.compare(spec, buffer->address(), buffer->expected_output(), {tolerance}));
        SPILLWAY_LET(same, support.identical(buffer->address(), buffer->expected_output(), spec.bytes()));
        if (tally.nans > 0)
            remarks.push_back(
                fmt("The reference launch leaves {} in '{}'.", count_of(tally.nans, "NaN", "NaNs"), spec.name));
        if (same || !spec.checked || buffer->has_expected_file()) continue;
        if (tally.differing > 0) unstable_.insert(spec.name);
        remarks.push_back(
            fmt("The reference output varies in '{}' from one launch to the next (atomics, or a race), {}.", spec.name,
                tally.differing > 0 ? "so that buffer is not checked" : "but within the tolerance"));
    }
    has_reference_ = true;
    return remarks;
}

}  // namespace spillway
