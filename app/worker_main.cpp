#include <cstdio>
#include <cstdlib>

#include <dlfcn.h>
#include <unistd.h>

#include "engine/base/text.hpp"
#include "engine/compile/dependencies.hpp"
#include "engine/launch/pool_trials.hpp"
#include "engine/remote/relay.hpp"
#include "engine/worker/server.hpp"
#include "engine/worker/worker.hpp"

/// Takes the C library's place, so that the build cache learns of each header that NVRTC reads or looks for.
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): the library's names are reserved
extern "C" std::FILE* fopen(const char* path, const char* mode) {
    static auto* const real = reinterpret_cast<decltype(&fopen)>(dlsym(RTLD_NEXT, "fopen"));
    spillway::note_opening(path);
    return real(path, mode);
}

/// With "--relay MILLISECONDS [COMMAND]" it is the far end of a remote GPU. With "--pool-trials STEM DEVICE" it works
/// for a recorder.
int main(int argc, char** argv) {
    unsetenv("SPILLWAY_LOG");  // what it writes to standard error is shown as the cause of its death
    const auto silence_ms =
        argc > 2 && std::string_view(argv[1]) == "--relay" ? spillway::to_integer(argv[2]) : std::nullopt;
    if (silence_ms)
        spillway::relay(std::chrono::milliseconds(*silence_ms),
                        argc > 3 ? std::vector<std::string>(argv + 3, argv + argc) : spillway::local_worker_command());
    if (argc == 4 && std::string_view(argv[1]) == "--pool-trials") {
        spillway::answer_pool_trials(argv[2], spillway::to_integer(argv[3]).value_or(0));
        return 1;
    }
    if (isatty(STDIN_FILENO) == 0) return spillway::serve();
    std::fputs("spillway-worker compiles and launches for spillway, which starts it. Run spillway instead.\n", stderr);
    return 2;
}
