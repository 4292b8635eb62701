#pragma once

#include <memory>
#include <stop_token>

#include "engine/compile/toolchain.hpp"
#include "engine/experiment/plan.hpp"
#include "engine/instrument/counts.hpp"

namespace spillway {

class Launcher;
struct Instrumented;

/// A kernel with probes in it, for one shape of launch.
struct CountingCopy {
    std::shared_ptr<const Instrumented> instrumented;
    std::string image;  // a cubin; PTX for the driver to compile, if the toolkit has no ptxas
    std::vector<std::string> remarks;
};

/// Needs no GPU, and any thread may call it. At `ProfileLevel::lines` it also runs nvdisasm.
[[nodiscard]] Result<CountingCopy> make_counting_copy(const Toolchain& toolchain, const Build& build,
                                                      const Kernel& kernel, const LaunchConfig& config,
                                                      ProfileLevel level, const std::stop_token& stop = {});

/// Launches the build and then its copy, untimed, on the inputs that the launcher was prepared with. If their outputs
/// differ, the error says how.
[[nodiscard]] Result<Counts> count_launch(Launcher& launcher, const CountingCopy& copy, const Build& build,
                                          const Kernel& kernel, const LaunchPlan& plan,
                                          const std::stop_token& stop = {});

}  // namespace spillway
