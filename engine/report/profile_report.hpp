#pragma once

#include "engine/results/json.hpp"
#include "engine/sweep/kernel_profile.hpp"

namespace spillway {

/// What 'spillway profile' says of one build.
struct ProfileReport {
    Inspection seen;
    std::string name;    // "cap 80"
    std::string device;  // empty if nothing was launched
    KernelProfile profile;
    std::vector<Finding> findings;
};

/// Inspects the job's kernel while it is launched on `gpu`. With no launcher it has only the static findings. It fails
/// only if the kernel does not compile.
[[nodiscard]] Result<ProfileReport> make_profile_report(CompilePool& pool, Launcher* launcher, const Job& job,
                                                        const Result<Gpu>& gpu, const std::stop_token& stop);

/// With `against`, also what accounts for the difference between the two.
[[nodiscard]] Json profile_json(const ProfileReport& report, const ProfileReport* against = nullptr);
[[nodiscard]] std::string profile_text(const ProfileReport& report, const ProfileReport* against = nullptr);

}  // namespace spillway
