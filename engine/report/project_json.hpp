#pragma once

#include <functional>

#include "engine/project/project_diff.hpp"
#include "engine/report/check_reports.hpp"
#include "engine/report/kernel_listings.hpp"

namespace spillway {

/// Takes a text piece by piece, since that of a large library is too long to hold whole.
using Writer = std::function<void(std::string_view)>;

/// `listings` is empty, or has those of each kernel.
void write_inspection_json(const Project& project, const std::vector<ProjectKernel>& kernels,
                           const std::vector<KernelListings>& listings, const Writer& write);
void write_check_json(const CheckOutcome& outcome, const Limits& limits, const Writer& write);
void write_diff_json(const ProjectDiff& diff, const Project& before, const Project& after, const Writer& write);

}  // namespace spillway
