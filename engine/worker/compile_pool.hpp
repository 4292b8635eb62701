#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <mutex>

#include "engine/system/cache.hpp"
#include "engine/worker/compilers.hpp"

namespace spillway {

/// Compiles in worker processes, unless the cache has the answer. Any number of threads may call it, and one waits
/// for another only if both ask for the same compile. A call that is stopped returns at once.
class CompilePool {
public:
    explicit CompilePool(Toolchain toolchain, std::vector<std::string> worker_command = local_worker_command(),
                         Seconds limit = Seconds(120), Cache& cache = build_cache());

    [[nodiscard]] const Toolchain& toolchain() const { return toolchain_; }

    /// Has workers start and load NVRTC for compiles that are about to come. It does not wait for them.
    void warm_up() { compilers_.warm_up({toolchain_}); }

    /// With an automatic compiler and flags that call for neither, nvcc is tried when NVRTC fails. If NVRTC's errors
    /// look like the source's own fault, `on_first_failure` gets them while nvcc is at work. Relocatable code is
    /// linked.
    [[nodiscard]] Result<Build> compile(const Source& source, const CompileOptions& options,
                                        const std::stop_token& stop = {},
                                        const std::function<void(const Build&)>& on_first_failure = {});

    /// The parameters and variables of a build of `source`.
    [[nodiscard]] Result<Interface> describe(const Source& source, const Build& build,
                                             const std::stop_token& stop = {});

    /// The bytes of an executable, from a source that has a main function.
    [[nodiscard]] Result<std::string> build_program(const Source& source, CompileOptions options,
                                                    const std::stop_token& stop = {});

    [[nodiscard]] Result<ToolVersions> versions(const std::stop_token& stop = {});

    /// How many compiles have been handed to a worker.
    [[nodiscard]] std::size_t compiles_run() const { return compiles_run_; }

    /// Whether a compile so far has read that file.
    [[nodiscard]] bool has_read(const fs::path& path) const;

    /// What the compiles of that source so far have depended on.
    [[nodiscard]] Dependencies dependencies_of(const fs::path& source) const;
    /// All else that its build depends on, whichever compiler makes it.
    [[nodiscard]] std::string identity_of(const Source& source, const CompileOptions& options) const;

private:
    struct SourceDependencies {
        std::map<std::string, std::string> states;  // by path, the latest
        bool are_all_known = true;
    };

    [[nodiscard]] Result<Build> compile_alone(const Source& source, const CompileOptions& options,
                                              const std::stop_token& stop,
                                              const std::function<void(const Build&)>& on_first_failure);
    void note_read(const fs::path& source, const Dependencies& dependencies);
    template <class Answer>
    [[nodiscard]] Result<Answer> cached(const CompileJob& job, Product product, const std::stop_token& stop);

    Toolchain toolchain_;
    std::vector<std::string> worker_command_;
    Cache& cache_;
    Compilers compilers_;
    std::atomic<std::size_t> compiles_run_ = 0;
    mutable std::mutex mutex_;
    std::map<fs::path, SourceDependencies> dependencies_;
};

}  // namespace spillway
