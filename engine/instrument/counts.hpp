#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "engine/base/names.hpp"
#include "engine/source/location.hpp"

/// What one launch did, as an instrumented copy of its PTX counted it.
namespace spillway {

enum class ProfileLevel { totals, lines };

enum class Precision { narrow, half, bfloat16, tf32, fp32, fp64 };  // narrow: 8 bits or fewer
inline constexpr auto precision_names = make_names<Precision>({{Precision::narrow, "narrow"},
                                                               {Precision::half, "half"},
                                                               {Precision::bfloat16, "bfloat16"},
                                                               {Precision::tf32, "tf32"},
                                                               {Precision::fp32, "single"},
                                                               {Precision::fp64, "double"}});

/// The operations of all threads in one precision. A packed pair is two.
struct FloatWork {
    Precision precision = Precision::fp32;
    std::uint64_t adds = 0;
    std::uint64_t multiplies = 0;
    std::uint64_t fmas = 0;
    std::uint64_t others = 0;  // divisions, roots, special functions and atomic adds
    std::uint64_t matrix_flops = 0;

    [[nodiscard]] std::uint64_t flops() const { return adds + multiplies + (2 * fmas) + others + matrix_flops; }
    bool operator==(const FloatWork&) const = default;
};

/// An instruction's name and a sum over all that have it.
struct NamedCount {
    std::string name;
    std::uint64_t count = 0;
    bool operator==(const NamedCount&) const = default;
};

/// What warps' requests to memory cost: passes through the banks of shared memory, or 32-byte sectors of global.
struct Traffic {
    std::uint64_t requests = 0;
    std::uint64_t cost = 0;
    std::uint64_t least = 0;  // had the same data been laid out ideally

    /// The conflict degree, or the sectors for each one needed. None if there was no request.
    [[nodiscard]] std::optional<double> ratio() const;
    Traffic& operator+=(const Traffic& more);
    bool operator==(const Traffic&) const = default;
};

struct LineCounts {
    Location location;
    std::uint64_t executions = 0;           // of its most run instruction, by threads
    std::uint64_t warp_instructions = 0;    // of PTX: the line's heat
    std::uint64_t thread_instructions = 0;  // the same, times the lanes that took part
    std::uint64_t flops = 0;
    std::uint64_t branches = 0;  // conditional ones, by warps
    std::uint64_t split_branches = 0;
    Traffic shared;
    Traffic global;

    /// Of a warp's 32. None if the line never ran.
    [[nodiscard]] std::optional<double> active_lanes() const;
    /// Takes in code that was inlined at this line.
    LineCounts& operator+=(const LineCounts& more);
    bool operator==(const LineCounts&) const = default;
};

/// One load or store of the PTX, together with those that ptxas merged into it.
struct AccessCounts {
    int ptx_line = 0;
    Location location;
    bool is_shared = false;
    bool is_store = false;
    Traffic traffic;
    std::uint64_t addresses = 0;  // distinct within a request, summed
    bool operator==(const AccessCounts&) const = default;
};

struct Counts {
    ProfileLevel level = ProfileLevel::totals;
    std::vector<FloatWork> arithmetic;     // the precisions that were used
    std::vector<NamedCount> matrix_flops;  // by shape: "mma.m16n8k16.f16"
    std::uint64_t integer_operations = 0;  // with those on addresses
    std::uint64_t global_load_bytes = 0;   // as threads asked for them, before any cache
    std::uint64_t global_store_bytes = 0;
    std::vector<NamedCount> not_understood;  // executions by threads, which the figures above leave out
    std::vector<LineCounts> lines;           // in order; these two are empty at `ProfileLevel::totals`
    std::vector<AccessCounts> accesses;
    std::vector<std::string> remarks;
    std::map<int, std::uint64_t> warps_by_ptx_line;  // executions; empty at `ProfileLevel::totals`

    [[nodiscard]] std::uint64_t flops() const;
    [[nodiscard]] FloatWork in(Precision precision) const;
    /// Null if that line of the source has no code of its own.
    [[nodiscard]] const LineCounts* at(int line) const;
    bool operator==(const Counts&) const = default;
};

}  // namespace spillway
