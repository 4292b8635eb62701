#pragma once

#include "engine/source/outline.hpp"

namespace spillway {

/// The kernels that time and check the user's. They are compiled with the user's toolkit, so they load wherever
/// the user's kernel does.
[[nodiscard]] Source support_kernels();

/// What the `compare` and `checksum` kernels add up.
struct Tally {
    unsigned long long differing = 0;
    unsigned long long first = ~0ULL;  // the byte offset of the first number that differs
    unsigned long long nans = 0;       // in what was got
    unsigned long long summed = 0;     // numbers in `magnitude`
    unsigned long long checksum = 0;
    double magnitude = 0;  // the sum of the finite numbers that were wanted, without their signs
};

}  // namespace spillway
