#pragma once

#include <string>

namespace spillway {

/// Points descriptor 1, to which a kernel's printf writes, at a file in memory.
void capture_printed();

/// What has been printed since the last call, cut at 16 KiB.
std::string take_printed();

}  // namespace spillway
