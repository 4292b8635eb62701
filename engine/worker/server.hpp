#pragma once

#include <string_view>

namespace spillway {

/// The worker's whole life: answers the frames on standard input until it closes. Gives the exit status.
[[nodiscard]] int serve();

/// Writes to a file descriptor. False if its reader has gone.
[[nodiscard]] bool write_all(int output, std::string_view bytes);

}  // namespace spillway
