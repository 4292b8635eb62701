#pragma once

#include "engine/job/kernel_occupancy.hpp"
#include "engine/report/kernel_listings.hpp"
#include "engine/source/outline.hpp"

namespace spillway {

struct KernelEntry {
    const Kernel* kernel = nullptr;
    KernelOccupancy launch;
    KernelListings listings;
};

/// What `inspect` says of one source.
struct SourceReport {
    Source source;
    std::shared_ptr<const Build> build;
    std::vector<KernelEntry> kernels;
    std::vector<KernelText> templates;  // that are not instantiated
};

[[nodiscard]] Json source_report_json(const SourceReport& report);
/// The listings, or else each kernel's resource usage with its callees' under it; then any register pressure.
[[nodiscard]] std::string source_report_text(const SourceReport& report);

}  // namespace spillway
