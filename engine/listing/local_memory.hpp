#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>

#include "engine/listing/listing.hpp"

namespace spillway {

/// Gives each local load and store of `sass` its cause. `spills` has the addresses that ptxas marked as spills;
/// toolkits before 13 mark none, and there, in a kernel that spills, every access that the PTX does not ask for counts
/// as one.
void explain_local_accesses(Listing& sass, const Kernel& kernel, const PtxModule& module,
                            const std::vector<std::string_view>& ptx_lines,
                            const std::optional<std::set<unsigned>>& spills);

/// Local loads and stores in the code, each counted once however often it runs.
struct LocalUse {
    Location location;  // not known where the compiler names none
    LocalCause cause = LocalCause::spill;
    int loads = 0;
    int stores = 0;
    std::optional<int> loop_depth;  // of the deepest of them; older results files have none
    bool operator==(const LocalUse&) const = default;
};

/// By line, then by cause.
[[nodiscard]] std::vector<LocalUse> local_uses(const Listing& sass);

/// "spills", "an array indexed at run time", "a call".
[[nodiscard]] std::string describe(LocalCause cause);

/// "Local loads and stores: 209 for spills (lines 24, 9), 1 for a call (line 30)." The line that is deepest in loops
/// comes first. Empty if there are none.
[[nodiscard]] std::string describe(const std::vector<LocalUse>& uses);

}  // namespace spillway
