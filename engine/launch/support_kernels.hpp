#pragma once

#include "engine/source/outline.hpp"

namespace spillway {

/// The kernels that time and check the user's. They are compiled with the user's toolkit, so they load wherever
/// the user's kernel does.
[[nodiscard]] Source support_kernels();

// The kernels' source declares each of the types below again.

/// One run of numbers in every element of a buffer.
struct Numbers {
    std::uint64_t elements = 0;
    std::uint64_t element_bytes = 0;
    std::uint64_t offset = 0;
    std::uint64_t run = 0;
    int size = 0;
    int scalar = 0;
};

struct AddressRange {
    std::uint64_t start = 0;
    std::uint64_t bytes = 0;

    [[nodiscard]] std::uint64_t end() const { return start + bytes; }
    [[nodiscard]] bool holds(std::uint64_t address) const { return address - start < bytes; }
};

/// What the `rewrite` kernel does to each number.
enum class Rewriting {
    shuffle,    // takes it from another element
    scale,      // makes a float a quarter smaller, which keeps the order
    randomize,  // gives it a random value between half of its own and its own; up to 1 for a zero
    spread,     // does so to a float that is not zero, and changes the sign of one in eight
    displace,   // changes it by more than any tolerance allows
    shrink,     // divides an integer by 16
    keep_last,  // makes it zero, unless it is in the last thousandth of the buffer
    negate,     // makes a float negative
};

/// What the `compare`, `checksum` and `survey` kernels add up.
struct Tally {
    unsigned long long differing = 0;
    unsigned long long first = ~0ULL;  // the byte offset of the first number that differs
    unsigned long long nans = 0;       // in what was got
    unsigned long long summed = 0;     // numbers in `magnitude`
    unsigned long long checksum = 0;
    double magnitude = 0;  // the sum of the finite numbers that were wanted, without their signs
    // Only a survey counts these. The first three compare each number with the same one of the element before.
    unsigned long long changes = 0;
    unsigned long long descents = 0;
    unsigned long long steps_of_one = 0;
    unsigned long long not_finite = 0;
};

}  // namespace spillway
