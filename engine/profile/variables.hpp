#pragma once

#include "engine/listing/sass.hpp"
#include "engine/syntax/kernel_syntax.hpp"

/// Registers and local memory by the names of the source. The compiler does not record that, so it is inferred from the
/// lines that instructions come from.
namespace spillway {

struct VariableUse {
    std::string name;  // empty for all that has none
    Location location;
    RegisterSet registers;
    int spilled_bytes = 0;
    std::optional<std::int64_t> array_bytes = 0;  // if it is an array in local memory; none if its size cannot be told
    std::vector<Location> lines;                  // that name it
    std::string index;                            // that keeps such an array there, if only one can

    [[nodiscard]] std::optional<std::int64_t> local_bytes() const {
        return array_bytes.transform([this](std::int64_t bytes) { return bytes + spilled_bytes; });
    }
};

/// The arrays that are indexed at run time on lines with accesses to local memory. A line that indexes several names
/// none.
[[nodiscard]] std::vector<VariableUse> local_arrays(const KernelSyntax& kernel, const Listing& sass);

/// Those, the spills, and the registers that are live at `row`. The largest comes first, and what has no name last.
[[nodiscard]] std::vector<VariableUse> variables_at(const KernelSyntax& kernel, const Listing& sass,
                                                    const Pressure& pressure, std::size_t row);

/// The live registers along a kernel, divided among its variables.
struct VariablesAlong {
    std::vector<std::size_t> rows;  // the listing is cut into equal parts, and this is the peak of each

    struct Band {
        std::string name;
        Location location;
        std::vector<int> registers;  // at each of `rows`
    };
    std::vector<Band> bands;  // those that hold the most, then "other variables" and "no name"
};

[[nodiscard]] VariablesAlong variables_along(const KernelSyntax& kernel, const Listing& sass, const Pressure& pressure);

/// The variables that are spilled, the one with the most bytes first.
[[nodiscard]] std::vector<VariableUse> spilled_variables(const KernelSyntax& kernel, const Listing& sass,
                                                         const Pressure& pressure);

[[nodiscard]] Result<KernelSyntax> syntax_of(const Source& source, const Build& build, const Kernel& kernel);

}  // namespace spillway
