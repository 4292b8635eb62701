#include "engine/worker/own_kernels.hpp"

#include "engine/base/text.hpp"

namespace spillway {

Result<std::string> compile_own_kernels(CompilePool& pool, const Source& source, const Gpu& gpu,
                                        const std::stop_token& stop, const std::string& arch_suffix) {
    SPILLWAY_LET(build, pool.compile(source, {.arch = {gpu.capability, arch_suffix}}, stop));
    if (!build.succeeded)
        return fail(ErrorKind::missing, fmt("This toolkit cannot compile for the {}: {} Name another with --toolkit.",
                                            gpu.name, first_error(build)));
    SPILLWAY_TRY(check_driver(gpu, build.compiler_version));
    return std::move(build.cubin);
}

}  // namespace spillway
