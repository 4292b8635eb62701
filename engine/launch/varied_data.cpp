#include "engine/launch/varied_data.hpp"

#include <cmath>

namespace spillway {

std::optional<Rewriting> rewriting_for(Variation variation, Scalar scalar, std::uint64_t count, const Tally& survey) {
    if (variation == Variation::output) return Rewriting::displace;
    constexpr std::uint64_t fewest_sorted = 8;  // fewer are in order by chance
    const bool is_sorted = survey.descents == 0 && survey.changes >= fewest_sorted;
    if (variation == Variation::sign)
        return is_floating(scalar) && !is_sorted ? std::optional(Rewriting::negate) : std::nullopt;
    if (variation == Variation::narrow)
        return is_floating(scalar) || is_sorted ? std::nullopt : std::optional(Rewriting::shrink);
    // Wider integers may be indices, and zeros there would have all threads write to one place.
    if (variation == Variation::end)
        return (is_floating(scalar) || size_of(scalar) == 1) && !is_sorted ? std::optional(Rewriting::keep_last)
                                                                           : std::nullopt;
    if (variation == Variation::range) {
        if (is_floating(scalar)) return is_sorted ? std::nullopt : std::optional(Rewriting::spread);
        return is_sorted && survey.steps_of_one == count - 1 ? std::optional(Rewriting::shuffle) : std::nullopt;
    }
    if (is_sorted) return is_floating(scalar) ? std::optional(Rewriting::scale) : std::nullopt;
    const bool is_nearly_constant =
        survey.changes < fewest_sorted || (is_floating(scalar) && survey.changes < count / 8);
    return is_nearly_constant ? Rewriting::randomize : Rewriting::shuffle;
}

Result<DeviceMemory> varied_input(const SupportModule& support, const DeviceBuffer& buffer,
                                  const std::vector<Variation>& variations, std::uint64_t seed, AddressRange pointers) {
    const Buffer& spec = buffer.spec();
    DeviceMemory varied;
    for (const Variation variation : variations) {
        const CUdeviceptr from = varied                           ? varied.address()
                                 : variation == Variation::output ? buffer.first_output()
                                                                  : buffer.input();
        SPILLWAY_LET(next, DeviceMemory::allocate(spec.bytes(), "a second set of data for " + spec.name));
        SPILLWAY_TRY(check(driver().cuMemcpyDtoD(next.address(), from, spec.bytes()), "Copying a buffer"));
        for (const Run& run : spec.runs) {
            const std::uint64_t count = spec.count * run.count;
            SPILLWAY_LET(survey, support.survey(spec, run, from));
            const auto how = rewriting_for(variation, run.scalar, count, survey);
            if (!how) continue;
            const bool may_hold_pointers =
                spec.captured && spec.captured->offset % 8 == 0 &&
                (!spec.captured->is_typed || run.scalar == Scalar::u64 || run.scalar == Scalar::i64);
            const double mean = survey.magnitude / static_cast<double>(count);
            SPILLWAY_TRY(support.rewrite(spec, run, *how, next.address(), from, std::isnormal(mean) ? mean : 1, seed,
                                         may_hold_pointers ? pointers : AddressRange{}));
        }
        SPILLWAY_LET(is_same, support.identical(next.address(), from, spec.bytes()));
        if (!is_same) varied = std::move(next);
    }
    return varied;
}

Result<std::uint64_t> count_not_finite(const SupportModule& support, const Buffer& buffer, CUdeviceptr contents) {
    std::uint64_t count = 0;
    for (const Run& run : buffer.runs) {
        if (!is_floating(run.scalar)) continue;
        SPILLWAY_LET(survey, support.survey(buffer, run, contents));
        count += survey.not_finite;
    }
    return count;
}

}  // namespace spillway
