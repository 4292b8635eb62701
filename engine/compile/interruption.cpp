#include "engine/compile/interruption.hpp"

#include <atomic>
#include <csignal>

#include <unistd.h>

namespace spillway {
namespace {

std::atomic<unsigned> grace;  // 0 between compiles, when the signal comes too late to mean anything
std::atomic<bool> interrupted;

void on_signal(int) {
    if (grace > 0 && !interrupted.exchange(true)) alarm(grace);
}

}  // namespace

Interruptible::Interruptible(unsigned grace_seconds) {
    interrupted = false;
    grace = grace_seconds;
    std::signal(SIGUSR1, on_signal);
}

Interruptible::~Interruptible() {
    grace = 0;
    alarm(0);
}

bool Interruptible::is_interrupted() {
    return interrupted;
}

}  // namespace spillway
