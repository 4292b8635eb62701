#pragma once

#include <set>

#include "engine/launch/device_buffer.hpp"
#include "engine/launch/support_module.hpp"

namespace spillway {

/// Says where the buffer first differs from `want`, which is `whose`: "the reference".
[[nodiscard]] Result<std::string> describe_difference(const DeviceBuffer& buffer, CUdeviceptr want,
                                                      std::string_view whose, const Tally& tally);

/// Holds launches to the output of the first sound one, or to expected files.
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

private:
    bool has_reference_ = false;
    std::set<std::string> unstable_;  // buffers in which the reference disagrees with itself
};

}  // namespace spillway
