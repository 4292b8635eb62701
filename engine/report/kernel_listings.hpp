#pragma once

#include "engine/listing/sass.hpp"
#include "engine/report/variables_report.hpp"
#include "engine/table/json_values.hpp"

namespace spillway {

/// What `inspect` was asked to show of one kernel's code.
struct KernelListings {
    std::optional<Listing> ptx;
    std::optional<Listing> sass;
    bool with_control = false;
    std::optional<Disassembly> pressure;
    std::optional<std::vector<VariableUse>> variables;  // at the peak; none without a source that shows the kernel

    /// The PTX or the SASS; empty if there is neither.
    [[nodiscard]] std::string code_text() const;
};

void add_listings(Json& kernel, const KernelListings& listings);

}  // namespace spillway
