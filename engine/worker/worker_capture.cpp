#include "engine/worker/worker_capture.hpp"

#include "engine/base/text.hpp"
#include "engine/compile/toolchain.hpp"

namespace spillway {
namespace {

/// On a server the worker's own libraries come first in the search path. They are not for the user's program.
void restore_library_path() {
    const std::string path = environment_variable("LD_LIBRARY_PATH").value_or("");
    if (is_same_file(before(path, ":"), program_folder().parent_path() / "lib"))
        setenv("LD_LIBRARY_PATH", std::string(after(path, ":")).c_str(), 1);
}

}  // namespace

Result<CaptureReport> capture_in_worker(CaptureRequest request) {
    restore_library_path();
    request.folder = environment_variable("PWD").value_or("/") / request.folder;
    if (request.selection && request.output.is_relative()) {
        SPILLWAY_LET(folder, captures_folder());
        request.output = folder / request.output;
    }
    if (request.cupti.empty()) request.cupti = find_toolchain().value_or(Toolchain{}).cupti;
    return capture_program(request, Streams::collected);
}

}  // namespace spillway
