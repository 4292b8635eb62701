#pragma once

#include "engine/device/launch_config.hpp"
#include "engine/source/location.hpp"
#include "engine/source/scalar.hpp"

namespace spillway {

/// A number among the parameters, or in a struct among them.
struct ObservedScalar {
    std::string name;  // "n", "p.width"
    std::size_t parameter = 0;
    Scalar scalar = Scalar::i32;
    std::vector<long double> values;  // one for each recorded launch
    bool is_steady = false;           // the launches with those values take nearly all of the kernel's time
};

struct ObservedPointer {
    std::size_t parameter = 0;
    bool may_alias = true;  // in some launch, another pointer led into the same allocation
};

/// What the profile of the first recorded launch says of a line.
struct ObservedLine {
    Location location;
    std::uint64_t instructions = 0;
    bool has_bank_conflicts = false;
};

/// What is known of a kernel's build and of its launches in a program.
struct ObservedLaunches {
    std::vector<LaunchConfig> recorded;  // at least one
    bool has_steady_block = false;
    bool has_steady_grid = false;
    int most_threads = 0;  // in a block
    std::vector<ObservedScalar> scalars;
    std::vector<ObservedPointer> pointers;
    std::vector<ObservedLine> lines;  // empty if there is no profile

    std::string instance;  // "scale<float, 4>"
    int capability = 0;
    int multiprocessors = 0;
    int registers = 0;
    int static_shared_bytes = 0;
    std::optional<int> launch_bound;  // the kernel's own maximum of threads per block
};

}  // namespace spillway
