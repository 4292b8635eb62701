#pragma once

namespace spillway {

/// The worker's whole life: answers the frames on standard input until it closes. Gives the exit status.
[[nodiscard]] int serve();

}  // namespace spillway
