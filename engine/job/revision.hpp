#pragma once

#include "engine/job/job.hpp"

namespace spillway {

/// The job with its source and its own headers as a git revision has them, and with its options as they are now. A
/// source that the revision lacks is empty, and such a header stays as it is. The working tree is not touched.
[[nodiscard]] Result<Job> at_revision(Job job, const std::string& revision);

/// The files under a folder that the revision has and the working tree does not.
[[nodiscard]] std::vector<fs::path> files_deleted_since(const fs::path& folder, const std::string& revision);

}  // namespace spillway
