#pragma once

#include <functional>
#include <mutex>

#include "engine/worker/worker.hpp"

namespace spillway {

/// Compiles in worker processes, which stay warm between jobs. Any number of threads may call it, and none waits
/// for another. Stopping a call kills its worker.
class CompilePool {
public:
    explicit CompilePool(Toolchain toolchain, std::vector<std::string> worker_command = local_worker_command(),
                         Seconds limit = Seconds(120));

    [[nodiscard]] const Toolchain& toolchain() const { return toolchain_; }

    /// With an automatic compiler, nvcc is tried when NVRTC fails. If NVRTC's errors look like the source's own
    /// fault, `on_first_failure` gets them while nvcc is at work.
    [[nodiscard]] Result<Build> compile(const Source& source, const CompileOptions& options,
                                        const std::stop_token& stop = {},
                                        const std::function<void(const Build&)>& on_first_failure = {});

    /// The parameters and variables of a build of `source`.
    [[nodiscard]] Result<Interface> describe(const Source& source, const Build& build,
                                             const std::stop_token& stop = {});

    [[nodiscard]] Result<ToolVersions> versions(const std::stop_token& stop = {});

private:
    template <class Answer>
    [[nodiscard]] Result<Answer> call(const Request& request, const std::stop_token& stop);

    Toolchain toolchain_;
    std::vector<std::string> worker_command_;
    Seconds limit_;
    std::mutex mutex_;
    std::vector<Worker> idle_;
};

}  // namespace spillway
