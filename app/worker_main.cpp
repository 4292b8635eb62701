#include <cstdio>

#include <unistd.h>

#include "engine/worker/server.hpp"

int main() {
    if (isatty(STDIN_FILENO) == 0) return spillway::serve();
    std::fputs("spillway-worker compiles and launches for spillway, which starts it. Run spillway instead.\n", stderr);
    return 2;
}
