#pragma once

#include <future>

#include "engine/job/launching.hpp"
#include "engine/sweep/sweep_plan.hpp"

namespace spillway {

/// Makes a search's points ready to launch, each as a series of its own. Any number of threads may call it.
class SearchCompiler {
public:
    SearchCompiler(CompilePool& pool, const SweepRequest& request, OpeningGpu opening);

    /// Its `default_build` has the configuration's cap. An error is a fault of the whole search.
    [[nodiscard]] Result<Series> compile(const Configuration& configuration, const std::stop_token& stop);

private:
    [[nodiscard]] Result<Build> build(Job job, const std::stop_token& stop);

    /// Spares the debug compile where the build's own types say that the answer would be one that is known.
    [[nodiscard]] Result<Interface> describe(const Series& series, const std::stop_token& stop);

    CompilePool& pool_;
    const SweepRequest& request_;
    OpeningGpu opening_;
    Outline outline_;
    std::atomic<Compiler> compiler_;  // that of the first build to succeed, for all
    std::mutex mutex_;
    std::map<std::string, Interface> interfaces_;
};

}  // namespace spillway
