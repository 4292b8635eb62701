#include "engine/launch/fill.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numbers>
#include <numeric>
#include <span>

#include "engine/base/parallel.hpp"

namespace spillway {
namespace {

/// SplitMix64. The standard library's distributions differ between implementations, so they are not used.
class Random {
public:
    Random(std::uint64_t seed, std::string_view name) : state_(seed) {
        for (const char c : name) state_ = next() ^ static_cast<unsigned char>(c);
    }
    std::uint64_t next() {
        std::uint64_t bits = state_ += step;
        bits = (bits ^ (bits >> 30U)) * 0xBF58476D1CE4E5B9U;
        bits = (bits ^ (bits >> 27U)) * 0x94D049BB133111EBU;
        return bits ^ (bits >> 31U);
    }
    void skip(std::uint64_t draws) { state_ += draws * step; }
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
    static constexpr std::uint64_t step = 0x9E3779B97F4A7C15U;
    std::uint64_t state_;
};

/// How far a uniform number lies above the minimum, which is added apart so that a 64-bit one stays exact.
double uniform_offset(Random& random, const Fill& fill, Scalar scalar) {
    const long double low = fill.min.value_or(0);
    if (is_floating(scalar)) return random.unit(scalar) * static_cast<double>(fill.max.value_or(1) - low);
    const double usual = scalar == Scalar::boolean ? 1 : scalar == Scalar::i8 ? 127 : 255;
    return std::floor(random.unit() * static_cast<double>(fill.max.value_or(usual) - low + 1));
}

long double above_minimum(const Fill& fill, Scalar scalar, double offset) {
    const long double low = fill.min.value_or(0);
    return is_floating(scalar) ? static_cast<double>(low) + offset : low + offset;
}

/// For the fills in which a number depends on the others.
std::vector<double> ordered_values(const Buffer& buffer, Random random) {
    const Fill& fill = buffer.fill;
    std::vector<double> values(buffer.count * numbers_in(buffer.runs));
    if (fill.kind == FillKind::permutation) {
        std::iota(values.begin(), values.end(), 0.0);
        for (std::size_t i = values.size(); i > 1; --i) std::swap(values[i - 1], values[random.next() % i]);
        return values;
    }
    std::ranges::generate(values, [&] { return uniform_offset(random, fill, buffer.runs.front().scalar); });
    const std::size_t length = fill.run_length == 0 ? values.size() : fill.run_length;
    for (std::size_t start = 0; start < values.size(); start += length)
        std::sort(values.data() + start, values.data() + std::min(start + length, values.size()));
    return values;
}

/// Writes whole elements, from the one numbered `first`.
void fill_elements(const Buffer& buffer, Random random, const std::vector<double>& ordered, std::uint64_t first,
                   std::span<char> bytes) {
    const Fill& fill = buffer.fill;
    std::size_t index = first * numbers_in(buffer.runs);
    random.skip(fill.kind == FillKind::normal ? 2 * index : index);
    const Run& only = buffer.runs.front();
    if (fill.kind == FillKind::uniform && only.scalar == Scalar::f32 &&
        only.count * sizeof(float) == buffer.element_bytes) {
        // The usual case, several times quicker than the general one.
        const auto low = static_cast<double>(fill.min.value_or(0));
        const double width = static_cast<double>(fill.max.value_or(1)) - low;
        for (std::size_t at = 0; at < bytes.size(); at += sizeof(float)) {
            const auto number = static_cast<float>(low + (random.unit(Scalar::f32) * width));
            std::memcpy(bytes.data() + at, &number, sizeof number);
        }
        return;
    }
    const auto value = [&](Scalar scalar) -> long double {
        switch (fill.kind) {
            case FillKind::constant: return fill.value;
            case FillKind::iota: return static_cast<double>(index);
            case FillKind::uniform: return above_minimum(fill, scalar, uniform_offset(random, fill, scalar));
            case FillKind::normal: return static_cast<double>(fill.value) + (fill.deviation * random.normal());
            default: return above_minimum(fill, only.scalar, ordered[index]);
        }
    };
    for (char* element = bytes.data(); element != bytes.data() + bytes.size(); element += buffer.element_bytes)
        for (const Run& run : buffer.runs)
            for (std::size_t i = 0; i < run.count; ++i, ++index)
                store(run.scalar, value(run.scalar), element + run.offset + (i * size_of(run.scalar)));
}

}  // namespace

std::size_t numbers_in(const std::vector<Run>& runs) {
    std::size_t count = 0;
    for (const Run& run : runs) count += run.count;
    return count;
}

Result<> fill_in_pieces(const Buffer& buffer, std::uint64_t seed,
                        const std::function<Result<>(std::uint64_t, std::string_view)>& take) {
    const FillKind kind = buffer.fill.kind;
    if (kind == FillKind::file) return take(0, buffer.fill.bytes);
    const Random random(seed, buffer.name);
    std::vector<double> ordered;
    if (kind == FillKind::permutation || kind == FillKind::sorted) ordered = ordered_values(buffer, random);

    constexpr std::size_t shares = 8;  // of a piece, each for one thread
    const std::size_t size = std::max<std::size_t>(buffer.element_bytes, 1);
    const std::size_t share = std::max<std::size_t>((std::size_t{1} << 20U) / size, 1);
    std::string piece(std::min<std::uint64_t>(buffer.count, shares * share) * buffer.element_bytes, '\0');
    const bool is_blank = kind == FillKind::zeros || kind == FillKind::initial || buffer.runs.empty();
    for (std::uint64_t first = 0; first < buffer.count; first += shares * share) {
        const std::size_t count = std::min<std::uint64_t>(buffer.count - first, shares * share);
        parallel_for(is_blank ? 0 : (count + share - 1) / share, [&](std::size_t i) {
            fill_elements(buffer, random, ordered, first + (i * share),
                          std::span(piece).subspan(i * share * size, std::min(share, count - (i * share)) * size));
        });
        SPILLWAY_TRY(take(first * size, std::string_view(piece).substr(0, count * size)));
    }
    return {};
}

std::string fill_bytes(const Buffer& buffer, std::uint64_t seed) {
    std::string bytes;
    bytes.reserve(buffer.bytes());
    std::ignore = fill_in_pieces(buffer, seed, [&](std::uint64_t, std::string_view piece) {
        bytes += piece;
        return Result<>();
    });
    return bytes;
}

}  // namespace spillway
