#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "engine/base/names.hpp"
#include "engine/base/result.hpp"
#include "engine/device/launch_config.hpp"
#include "engine/device/texture.hpp"
#include "engine/launch/stall.hpp"
#include "engine/source/signature.hpp"

/// A launch with every expression evaluated: what the launch worker is told, and what it answers.
namespace spillway {

enum class FillKind { zeros, constant, iota, uniform, normal, permutation, sorted, file, initial };
inline constexpr auto fill_names = make_names<FillKind>({{FillKind::zeros, "zeros"},
                                                         {FillKind::constant, "constant"},
                                                         {FillKind::iota, "iota"},
                                                         {FillKind::uniform, "uniform"},
                                                         {FillKind::normal, "normal"},
                                                         {FillKind::permutation, "permutation"},
                                                         {FillKind::sorted, "sorted"},
                                                         {FillKind::file, "file"}});

struct Fill {
    FillKind kind = FillKind::zeros;  // `initial` leaves a variable as the source initialises it
    long double value = 0;            // the constant, or the mean; a long double holds any 64-bit integer
    double deviation = 1;
    std::optional<long double> min;  // by default floats lie in [0, 1) and integers in [0, 255]
    std::optional<long double> max;
    std::uint64_t run_length = 0;  // of each sorted run; 0 for all of it
    std::string bytes;             // of a file
    bool operator==(const Fill&) const = default;
};

/// What the kernel is given for a buffer, if not its address.
struct BufferAccess {
    std::optional<Texture> texture;
    std::optional<TensorMap> tensor_map;
    std::uint64_t pointers = 0;  // an array of this many, to equal parts of the buffer

    bool operator==(const BufferAccess&) const = default;
};

/// Where a buffer lies in a capture.
struct CapturedPlace {
    std::size_t memory = 0;
    std::uint64_t offset = 0;
    std::string symbol;          // of a variable, in the captured cubin
    bool is_typed = false;       // otherwise it is taken as unsigned integers
    bool may_be_output = false;  // it is not const, and holds no pointer

    bool operator==(const CapturedPlace&) const = default;
};

/// Memory that a pointer parameter points at, or a variable of the module.
struct Buffer {
    std::string name;
    std::string symbol;  // of a variable
    bool is_constant = false;
    std::size_t element_bytes = 1;
    std::vector<Run> runs;  // of one element
    std::uint64_t count = 0;
    Fill fill;
    bool checked = true;
    std::string expected;  // what it must hold after a launch; empty to go by the reference
    BufferAccess access;
    std::optional<CapturedPlace> captured;
    bool keeps_values = false;  // in a second set of data, as the kernel may rely on them

    [[nodiscard]] std::uint64_t bytes() const { return count * element_bytes; }
    bool operator==(const Buffer&) const = default;
};

/// A capture file on the launch worker's machine.
struct CaptureFile {
    std::filesystem::path path;
    std::uint64_t id = 0;

    bool operator==(const CaptureFile&) const = default;
};

struct Workload {
    std::vector<Buffer> buffers;
    std::uint64_t seed = 1;
    std::optional<CaptureFile> capture;  // gives the buffers their contents, and the output to check against
    bool operator==(const Workload&) const = default;
};

/// Where in an argument the address of a buffer goes, or its texture object or tensor map.
struct Address {
    std::size_t offset = 0;
    std::size_t buffer = 0;
    std::uint64_t offset_in_buffer = 0;
    bool operator==(const Address&) const = default;
};

struct Argument {
    std::string bytes;
    std::vector<Address> addresses;
    bool operator==(const Argument&) const = default;
};

struct Call {
    std::string kernel;  // its signature
    LaunchConfig config;
    std::vector<Argument> arguments;
    bool operator==(const Call&) const = default;
};

/// A call of one build's kernel. The cubin is loaded as it is: from PTX, the driver would compile without the cap.
struct Launch {
    std::string cubin;
    std::string symbol;
    Call call;
};

enum class CacheMode { flushed, warm };
inline constexpr auto cache_names = make_names<CacheMode>({{CacheMode::flushed, "flushed"}, {CacheMode::warm, "warm"}});

enum class Timer { events, cupti };
inline constexpr auto timer_names = make_names<Timer>({{Timer::events, "events"}, {Timer::cupti, "cupti"}});

/// Two events add about 2.5 µs to a launch. Below this time that is more than 1%, and CUPTI times it instead.
inline constexpr double short_launch_ms = 0.25;

struct Timing {
    CacheMode cache = CacheMode::flushed;
    std::optional<int> samples;   // none leaves it to the stop rule
    double timeout_seconds = 10;  // for one launch
    bool operator==(const Timing&) const = default;
};

/// Fills the GPU's memory for a series of launches, and forgets the last reference.
struct Preparation {
    int device = 0;
    std::string support_cubin;
    Workload workload;
    std::optional<Launch> setup;  // runs once, after the fills
    double timeout_seconds = 10;
    std::optional<double> tolerance;
    bool looks_for_outputs = true;  // of a captured launch that changed nothing; see `Session::clear_outputs`
    bool reproduces = true;         // whether the captured cubin must first give the captured output
    std::filesystem::path cupti;    // empty for that of the worker's machine
};

/// A first look at a build: enough to tell whether it is worth more launches.
struct InitialSamples {
    int samples = 1;
    double far_behind_ms = 0;  // a checked launch that takes longer than this is the only sample
};

/// The first trial to succeed after a preparation is the reference that later ones are compared with.
struct Trial {
    Launch launch;
    Timing timing;
    std::optional<double> tolerance;        // none for each type's own
    std::optional<InitialSamples> initial;  // in place of the stop rule
};

/// A trial of a capture's own cubin.
struct OriginalTrial {
    Timing timing;
    std::optional<double> tolerance;
};

/// How well a capture's own cubin gives the captured output again, from best to worst.
enum class Reproduction { exact, within_tolerance, any_order, partial, nothing_written };

inline constexpr auto reproduction_names =
    make_names<Reproduction>({{Reproduction::exact, "exact"},
                              {Reproduction::within_tolerance, "within_tolerance"},
                              {Reproduction::any_order, "any_order"},
                              {Reproduction::partial, "partial"},
                              {Reproduction::nothing_written, "nothing_written"}});

/// Times builds whose output has been checked, one launch of each in turn, so that a drift falls on all alike.
struct Round {
    std::vector<Launch> launches;
    Timing timing;  // its samples are the turns
};

struct RoundTimes {
    std::vector<std::vector<double>> samples_ms;  // for each launch
    std::vector<std::string> remarks;
};

/// What one probe of a counting copy adds up.
struct Counter {
    std::uint64_t warps = 0;
    std::uint64_t lanes = 0;
    std::uint64_t cost = 0;
    std::uint64_t least = 0;
};

/// A variable of a counting copy: several copies of its counters, which are to be summed.
struct CounterTable {
    std::string symbol;
    std::size_t counters = 0;
    std::size_t copies = 1;

    [[nodiscard]] std::size_t bytes() const { return counters * copies * sizeof(Counter); }
};

/// One untimed launch of a build and one of its counting copy. The reference is left alone.
struct CountingTrial {
    Launch plain;
    std::string copy;  // a cubin, or PTX for the driver to compile
    CounterTable table;
    double timeout_seconds = 10;  // for the uninstrumented launch
    std::optional<double> tolerance;

    [[nodiscard]] double copy_timeout_seconds() const { return 5 * timeout_seconds; }
};

struct Counted {
    std::vector<Counter> counters;
    std::string mismatch;  // how the copy's output differs from the uninstrumented launch's
    std::vector<std::string> remarks;
};

/// One untimed launch, and the only one that a profiler around the worker is to look at.
struct WatchedTrial {
    Launch launch;
    double timeout_seconds = 10;
    CacheMode cache = CacheMode::flushed;  // a warm one takes a launch before it
};

/// Launches of a build whose program counters are sampled. The reference is left alone.
struct SamplingTrial {
    Launch launch;
    Timing timing;
    std::optional<double> time_ms;  // none to have it timed first, without the sampler
    std::filesystem::path cupti;    // empty for that of the worker's machine
};

struct PcSamples {
    std::string function;
    std::uint64_t offset = 0;
    Stall stall = Stall::misc;
    std::uint64_t count = 0;
};

struct Sampled {
    double time_ms = 0;
    std::vector<PcSamples> samples;
    std::string why_not_sampled;
};

enum class Status { ok, not_launched, compile_error, invalid_launch, fault, timeout, mismatch };
inline constexpr auto status_names = make_names<Status>({{Status::ok, "ok"},
                                                         {Status::not_launched, "not_launched"},
                                                         {Status::compile_error, "compile_error"},
                                                         {Status::invalid_launch, "invalid_launch"},
                                                         {Status::fault, "fault"},
                                                         {Status::timeout, "timeout"},
                                                         {Status::mismatch, "mismatch"}});

/// The status of a point whose launch ended in `error`.
[[nodiscard]] inline Status status_of(const Error& error) {
    switch (error.kind) {
        case ErrorKind::bad_input: return Status::invalid_launch;
        case ErrorKind::failed: return Status::fault;
        case ErrorKind::timed_out: return Status::timeout;
        default: return Status::not_launched;
    }
}

/// How much of a launch's output the check has looked at.
struct OutputCoverage {
    bool has_compared_output = false;   // a buffer that the reference writes
    std::vector<std::string> unstable;  // buffers in which the reference disagrees with itself
    std::vector<std::string> excluded;  // written buffers that the experiment file leaves out
};

struct Outcome {
    Status status = Status::ok;
    std::string cause;  // unless it is ok
    std::vector<double> samples_ms;
    std::optional<int> blocks_per_sm;  // by the driver's own occupancy calculation
    bool is_reference = false;
    std::vector<std::string> remarks;      // on a poor reference, or on the state of the GPU
    std::string printed;                   // by one launch
    std::optional<double> timer_floor_ms;  // what the timer reads for a kernel that does nothing
    std::optional<Reproduction> reproduction;
    OutputCoverage coverage;
    Timer timer = Timer::events;
};

}  // namespace spillway
