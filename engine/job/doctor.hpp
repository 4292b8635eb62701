#pragma once

#include <string>
#include <vector>

#include "engine/base/names.hpp"
#include "engine/compile/toolchain.hpp"
#include "engine/device/gpu.hpp"

namespace spillway {

enum class Health { ok, limited, broken };
inline constexpr auto health_names =
    make_names<Health>({{Health::ok, "ok"}, {Health::limited, "limited"}, {Health::broken, "broken"}});

struct Checkup {
    std::string part;
    Health health = Health::ok;  // broken: nothing can be compiled
    std::string found;
    std::string remedy;
};

/// What this machine has.
struct Machine {
    Result<Toolchain> toolchain;
    Result<ToolVersions> versions;
    Result<std::vector<Gpu>> gpus;
};

[[nodiscard]] std::vector<Checkup> diagnose(const Machine& machine);

}  // namespace spillway
