#pragma once

#include "engine/system/files.hpp"

namespace spillway {

/// Answers a recorder's request to try a launch on parts of its memory pools; see recorder_files.hpp. It gives no
/// answer if the addresses are in use in this process. The context may be broken afterwards.
void answer_pool_trials(const fs::path& stem, int device);

}  // namespace spillway
