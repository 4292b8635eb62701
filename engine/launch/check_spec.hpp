#pragma once

#include "engine/launch/spec.hpp"

/// The launches that check a kernel beyond its output on one set of data: what the worker is told, and what it answers.
namespace spillway {

/// How a buffer's contents are changed.
enum class Variation {
    values,  // other values from the range that it has: the same in another order, or random ones for a constant
    range,   // other sizes and signs of floats, and another order of 0, 1, 2, ...
    sign,    // negative floats
    narrow,  // smaller integers, so that more of them are equal or close
    end,     // zeros but for the last few elements, which then decide a sum or a minimum
    output,  // each number differs from the one that the reference leaves there
};

struct BufferChange {
    std::size_t buffer = 0;
    Variation variation = Variation::values;
    bool operator==(const BufferChange&) const = default;
};

/// Another value for a scalar in an argument.
struct ArgumentChange {
    enum class Kind {
        real,      // a float that is no round number
        smaller,   // an integer that keeps its alignment
        one_less,  // one that does not
        larger,    // for 0 or 1, which may be a flag, an offset or a stride
    };

    std::string name;
    std::string value;  // for messages
    std::size_t argument = 0;
    std::size_t offset = 0;
    std::string bytes;
    Kind kind = Kind::real;
    bool operator==(const ArgumentChange&) const = default;
};

/// Another set of data, as changes to the workload's own.
struct DataSet {
    std::vector<BufferChange> buffers;
    std::vector<ArgumentChange> arguments;
    std::uint64_t seed = 0;
    bool operator==(const DataSet&) const = default;
};

/// Launches the reference on another set of data, and then `launch`, if there is one, to compare the two.
struct DataTrial {
    DataSet data;
    std::optional<Launch> launch;
    double timeout_seconds = 10;
    std::optional<double> tolerance;
};

struct DataOutcome {
    std::string why_unusable;          // what makes the reference's output on this data no good for a comparison
    std::string mismatch;              // how the launch's output differs from it
    std::vector<std::size_t> varied;   // the buffers whose contents did change
    std::vector<std::size_t> written;  // the checked buffers that the reference writes, on this data or on the first
};

/// Eight bytes of a kernel's arguments.
struct ArgumentWord {
    std::size_t argument = 0;
    std::size_t offset = 0;
    auto operator<=>(const ArgumentWord&) const = default;
};

/// The values that an address is computed from by adding offsets. Both lists are empty if they are not known.
struct AddressOrigin {
    std::vector<ArgumentWord> words;     // those that lie in no allocation are offsets themselves
    std::vector<std::size_t> variables;  // of `BoundsLayout::variables`
    auto operator<=>(const AddressOrigin&) const = default;
};

struct GlobalVariable {
    std::string name;
    std::uint64_t bytes = 0;
};

/// The variables through which a bounds-checking copy of a kernel and the worker talk, in 64-bit words.
struct BoundsLayout {
    /// The address and the length of a sorted list of allocations, and a counter. Then the start and the end of the one
    /// allocation of each origin, or zeros. Then for each site: the complement of its lowest stray address, its
    /// highest, and the counter's value when it first strayed.
    static constexpr const char* table = "spillway_bounds";
    static constexpr std::size_t head_words = 4;
    static constexpr std::size_t site_words = 3;
    /// The address of each of `variables`.
    static constexpr const char* addresses = "spillway_variables";

    std::vector<AddressOrigin> origins;
    std::vector<std::size_t> site_origins;
    std::vector<GlobalVariable> variables;

    [[nodiscard]] std::size_t origin_word(std::size_t origin) const { return head_words + (2 * origin); }
    [[nodiscard]] std::size_t site_word(std::size_t site) const {
        return origin_word(origins.size()) + (site_words * site);
    }
    [[nodiscard]] std::size_t words() const { return site_word(site_origins.size()); }
};

/// One launch of a copy of a build that checks each access to global memory.
struct BoundsTrial {
    Launch plain;
    std::string copy;  // a cubin, or PTX for the driver to compile
    BoundsLayout layout;
    double timeout_seconds = 10;
};

/// The farthest that one instruction strayed from an allocation, on one side.
struct Overrun {
    std::size_t site = 0;
    std::string buffer;
    std::uint64_t elements = 0;           // of that buffer; 0 if it is only a part of the allocation
    std::optional<std::size_t> captured;  // the allocation, where it is one of a capture's
    std::uint64_t allocation_bytes = 0;
    std::int64_t offset = 0;  // of the access, from the allocation's start
};

struct BoundsOutcome {
    std::vector<Overrun> overruns;  // in the order that they first happened
    bool is_captured_code = false;  // the build is the program's own
};

/// One launch of the captured cubin with an allocation moved, so that it faults if it reaches a place outside that.
struct ReachTrial {
    std::size_t captured = 0;
    std::int64_t boundary = 0;  // from the allocation's start: the first byte past it, or the end of those before it
    bool only_stores = false;
    double timeout_seconds = 10;
    auto operator<=>(const ReachTrial&) const = default;
};

/// All but the first leave the context broken.
enum class Reach { stays_inside, reaches, unknown };

/// An untimed launch of the captured cubin's first few blocks, for a tool around the worker to look at.
struct FirstBlocksTrial {
    std::uint32_t blocks = 1;
    double timeout_seconds = 10;
};

/// One launch under compute-sanitizer's race check, in a worker of its own.
struct RaceTrial {
    Preparation preparation;
    std::string symbol;
    std::optional<Launch> launch;   // none for the captured cubin
    std::filesystem::path toolkit;  // where to look for compute-sanitizer before PATH
};

enum class Hazard { none, within_warp, between_warps };

struct RaceOutcome {
    bool is_installed = true;
    Hazard worst = Hazard::none;
    std::string accesses;  // of the worst: "a write at k.cu:5 and a read at k.cu:6"
};

}  // namespace spillway
