#include <cstdio>

#include <dlfcn.h>
#include <unistd.h>

#include "engine/compile/dependencies.hpp"
#include "engine/worker/server.hpp"

/// Takes the C library's place, so that the build cache learns of each header that NVRTC reads or looks for.
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): the library's names are reserved
extern "C" std::FILE* fopen(const char* path, const char* mode) {
    static auto* const real = reinterpret_cast<decltype(&fopen)>(dlsym(RTLD_NEXT, "fopen"));
    spillway::note_opening(path);
    return real(path, mode);
}

int main() {
    if (isatty(STDIN_FILENO) == 0) return spillway::serve();
    std::fputs("spillway-worker compiles and launches for spillway, which starts it. Run spillway instead.\n", stderr);
    return 2;
}
