#include "engine/recorder/recorder.hpp"

/// The driver calls this in the library that CUDA_INJECTION64_PATH names, as a program starts CUDA.
extern "C" int InitializeInjection() {  // NOLINT(readability-identifier-naming): the driver's name for it
    spillway::recorder::start();
    return 1;
}
