#pragma once

namespace spillway {

/// While this lasts, SIGUSR1 asks the compile to give up, and ends the process if it has not within `grace_seconds`.
/// So a worker can drop a stale compile and keep its precompiled headers, which are of no use to another process.
class Interruptible {
public:
    explicit Interruptible(unsigned grace_seconds);
    Interruptible(const Interruptible&) = delete;
    Interruptible& operator=(const Interruptible&) = delete;
    ~Interruptible();

    [[nodiscard]] static bool is_interrupted();
};

}  // namespace spillway
