#pragma once

#include <map>
#include <set>

#include "engine/launch/device_buffer.hpp"
#include "engine/launch/support_module.hpp"

namespace spillway {

/// Says where the buffer first differs from `want`, which is `whose`: "the reference".
[[nodiscard]] Result<std::string> describe_difference(const DeviceBuffer& buffer, CUdeviceptr want,
                                                      std::string_view whose, const Tally& tally);

/// Compares `got` with `want`, as the buffer's type.
[[nodiscard]] Result<Tally> compare_contents(const SupportModule& support, const DeviceBuffer& buffer, CUdeviceptr got,
                                             CUdeviceptr want, Tolerance tolerance);

/// Holds launches to the output of the first one that passed, or to expected files.
class OutputCheck {
public:
    using Buffers = std::vector<DeviceBuffer*>;

    [[nodiscard]] bool has_reference() const { return has_reference_; }

    /// How the present contents differ from what is wanted; empty if they do not.
    [[nodiscard]] Result<std::string> find_mismatch(const SupportModule& support, const Buffers& buffers,
                                                    std::optional<double> tolerance) const;

    /// Takes the present contents of `written` as the reference, and runs it `again` to see whether it agrees with
    /// itself. Gives remarks on whatever makes it a poor reference.
    [[nodiscard]] Result<std::vector<std::string>> adopt(const SupportModule& support, const Buffers& written,
                                                         std::optional<double> tolerance,
                                                         const std::function<Result<>()>& again);

    struct Reproduced {
        Reproduction reproduction = Reproduction::exact;
        std::vector<std::string> remarks;
    };

    /// Takes a capture's output as the reference, if `launch` of the captured cubin gives it again. A buffer in which
    /// that varies is from then on compared as leniently as it has to be.
    [[nodiscard]] Result<Reproduced> reproduce(const SupportModule& support, const Buffers& buffers,
                                               std::optional<double> tolerance,
                                               const std::function<Result<>()>& launch);

    /// For a copy of the check, on another set of data: runs the reference `again`, and compares each buffer as
    /// leniently as that takes. Gives the name of one in which nothing is lenient enough, or nothing.
    [[nodiscard]] Result<std::string> settle(const SupportModule& support, const Buffers& buffers,
                                             std::optional<double> tolerance, const std::function<Result<>()>& again);

    [[nodiscard]] bool compares(const DeviceBuffer& buffer) const {
        return buffer.spec().checked && !unstable_.contains(buffer.spec().name);
    }
    /// `written` are the buffers that the last launch changed.
    [[nodiscard]] OutputCoverage coverage(const Buffers& buffers, const Buffers& written) const;

private:
    /// The least that lets all of `outputs` pass; none if nothing does. This may give the buffer a type.
    [[nodiscard]] static Result<std::optional<Leniency>> find_leniency(const SupportModule& support,
                                                                       DeviceBuffer& buffer,
                                                                       const std::vector<DeviceMemory>& outputs,
                                                                       std::optional<double> tolerance, bool varies);

    using Pair = std::pair<const DeviceBuffer*, const DeviceBuffer*>;
    /// Whether those contents of the two buffers make the pairs of elements that the reference's do.
    [[nodiscard]] static Result<bool> has_same_pairs(const SupportModule& support, Pair buffers, CUdeviceptr first,
                                                     CUdeviceptr second);
    /// Finds the buffers whose order varies, but alike: keys and their values. `outputs` has those of each launch.
    [[nodiscard]] Result<> find_pairs(const SupportModule& support,
                                      const std::map<DeviceBuffer*, std::vector<DeviceMemory>>& outputs);

    bool has_reference_ = false;
    std::set<Pair> pairs_;
    bool is_on_first_data_ = true;
    std::map<const DeviceBuffer*, Leniency> leniencies_;
    std::set<std::string> unstable_;  // buffers in which the reference disagrees with itself
};

}  // namespace spillway
