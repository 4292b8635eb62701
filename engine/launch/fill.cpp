#include "engine/launch/fill.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

namespace spillway {
namespace {

/// SplitMix64. The standard library's distributions differ between implementations, so they are not used.
class Random {
public:
    Random(std::uint64_t seed, std::string_view name) : state_(seed) {
        for (const char c : name) state_ = next() ^ static_cast<unsigned char>(c);
    }
    std::uint64_t next() {
        std::uint64_t bits = state_ += 0x9E3779B97F4A7C15U;
        bits = (bits ^ (bits >> 30U)) * 0xBF58476D1CE4E5B9U;
        bits = (bits ^ (bits >> 27U)) * 0x94D049BB133111EBU;
        return bits ^ (bits >> 31U);
    }
    /// In [0, 1), with few enough bits that rounding to `scalar` never gives 1.
    double unit(Scalar scalar = Scalar::f64) {
        if (scalar == Scalar::f32) return static_cast<double>(next() >> 40U) * 0x1p-24;
        if (scalar == Scalar::f16) return static_cast<double>(next() >> 53U) * 0x1p-11;
        if (scalar == Scalar::bf16) return static_cast<double>(next() >> 56U) * 0x1p-8;
        return static_cast<double>(next() >> 11U) * 0x1p-53;
    }
    double normal() {
        const double radius = std::sqrt(-2 * std::log(1 - unit()));
        return radius * std::cos(2 * std::numbers::pi * unit());
    }

private:
    std::uint64_t state_;
};

double uniform(Random& random, const Fill& fill, Scalar scalar) {
    const double low = fill.min.value_or(0);
    if (is_floating(scalar)) return low + (random.unit(scalar) * (fill.max.value_or(1) - low));
    const double usual = scalar == Scalar::boolean ? 1 : scalar == Scalar::i8 ? 127 : 255;
    return low + std::floor(random.unit() * (fill.max.value_or(usual) - low + 1));
}

/// For the fills in which a number depends on the others.
std::vector<double> ordered_values(const Buffer& buffer, Random& random) {
    const Fill& fill = buffer.fill;
    std::vector<double> values(buffer.count * numbers_in(buffer.runs));
    if (fill.kind == FillKind::permutation) {
        std::iota(values.begin(), values.end(), 0.0);
        for (std::size_t i = values.size(); i > 1; --i) std::swap(values[i - 1], values[random.next() % i]);
        return values;
    }
    std::ranges::generate(values, [&] { return uniform(random, fill, buffer.runs.front().scalar); });
    const std::size_t length = fill.run_length == 0 ? values.size() : fill.run_length;
    for (std::size_t start = 0; start < values.size(); start += length)
        std::sort(values.data() + start, values.data() + std::min(start + length, values.size()));
    return values;
}

}  // namespace

std::size_t numbers_in(const std::vector<Run>& runs) {
    std::size_t count = 0;
    for (const Run& run : runs) count += run.count;
    return count;
}

std::string fill_bytes(const Buffer& buffer, std::uint64_t seed) {
    const Fill& fill = buffer.fill;
    if (fill.kind == FillKind::file) return fill.bytes;
    std::string bytes(buffer.bytes(), '\0');
    if (fill.kind == FillKind::zeros || fill.kind == FillKind::initial) return bytes;

    Random random(seed, buffer.name);
    const bool is_ordered = fill.kind == FillKind::permutation || fill.kind == FillKind::sorted;
    const std::vector<double> ordered = is_ordered ? ordered_values(buffer, random) : std::vector<double>();
    const auto value = [&](std::size_t index, Scalar scalar) {
        switch (fill.kind) {
            case FillKind::constant: return fill.value;
            case FillKind::iota: return static_cast<double>(index);
            case FillKind::uniform: return uniform(random, fill, scalar);
            case FillKind::normal: return fill.value + (fill.deviation * random.normal());
            default: return ordered[index];
        }
    };
    std::size_t index = 0;
    for (char* element = bytes.data(); element != bytes.data() + bytes.size(); element += buffer.element_bytes)
        for (const Run& run : buffer.runs)
            for (std::size_t i = 0; i < run.count; ++i)
                store(run.scalar, value(index++, run.scalar), element + run.offset + (i * size_of(run.scalar)));
    return bytes;
}

}  // namespace spillway
