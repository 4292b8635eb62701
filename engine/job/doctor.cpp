#include "engine/job/doctor.hpp"

#include <algorithm>

#include "engine/base/text.hpp"
#include "engine/worker/sanitizer.hpp"

namespace spillway {
namespace {

Checkup check_tool(const std::string& part, const fs::path& path, const std::string& version, Health if_missing,
                   const std::string& remedy) {
    if (!version.empty()) return {part, Health::ok, fmt("{} at {}", version, path.string())};
    return {part, if_missing, path.empty() ? "not found" : fmt("{} does not work", path.string()), remedy};
}

std::pair<int, int> release_of(std::string_view version) {
    return {leading_integer(version).value_or(0), leading_integer(after(version, ".")).value_or(0)};
}

std::vector<Checkup> check_tools(const Toolchain& toolchain, const ToolVersions& versions) {
    const Health without = versions.nvrtc.empty() && versions.nvcc.empty() ? Health::broken : Health::limited;
    Checkup nvcc = check_tool("nvcc", toolchain.nvcc, versions.nvcc, without,
                              "Files with host code need it. Install the toolkit's cuda-nvcc package.");
    if (nvcc.health == Health::ok && toolchain.host_compiler.empty() && !find_on_path("gcc"))
        nvcc = {"nvcc", Health::limited, nvcc.found + ", with no host compiler", "Install g++."};
    Checkup nvdisasm = check_tool("nvdisasm", toolchain.nvdisasm, versions.nvdisasm, Health::limited,
                                  "SASS needs it. Install the toolkit's cuda-nvdisasm package.");
    const std::string& compiler = versions.nvrtc.empty() ? versions.nvcc : versions.nvrtc;
    if (nvdisasm.health == Health::ok && release_of(versions.nvdisasm) < release_of(compiler))
        nvdisasm = {
            "nvdisasm", Health::limited, nvdisasm.found,
            fmt("It is older than the compiler, {}, and may refuse its code. Install the same toolkit's cuda-nvdisasm.",
                compiler)};
    const auto sanitizer = find_sanitizer(toolchain.root);
    const bool has_headers = !toolchain.include_folders.empty();
    return {check_tool("NVRTC", toolchain.nvrtc, versions.nvrtc, without, versions.nvrtc_problem),
            nvcc,
            nvdisasm,
            has_headers ? Checkup{"headers", Health::ok, toolchain.include_folders.front()}
                        : Checkup{"headers", Health::limited, "not found",
                                  "cuda_fp16.h and the like need them. Install the toolkit's cuda-cudart-dev and "
                                  "cuda-cccl packages."},
            toolchain.cupti.empty() ? Checkup{"CUPTI", Health::limited, "not found",
                                              "Capturing and time by line need it. Install the toolkit's cuda-cupti "
                                              "and cuda-cupti-dev packages."}
                                    : Checkup{"CUPTI", Health::ok, toolchain.cupti},
            sanitizer ? Checkup{"sanitizer", Health::ok, *sanitizer}
                      : Checkup{"sanitizer", Health::limited, "not found",
                                "Checking a changed source for races needs compute-sanitizer. Install the toolkit's "
                                "cuda-sanitizer-api package."},
            toolchain.cuobjdump.empty()
                ? Checkup{"cuobjdump", Health::limited, "not found",
                          "Opening a binary needs it. Install the toolkit's cuda-cuobjdump package."}
                : Checkup{"cuobjdump", Health::ok, toolchain.cuobjdump}};
}

std::vector<Checkup> check_gpus(const std::vector<Gpu>& gpus, const ToolVersions& versions) {
    Checkup driver{"driver", Health::ok, "runs CUDA " + cuda_version_text(gpus.front().driver_cuda)};
    if (const auto fits = check_driver(gpus.front(), versions.nvrtc.empty() ? versions.nvcc : versions.nvrtc); !fits)
        driver = {"driver", Health::limited, driver.found, fits.error().message};
    std::vector<Checkup> checkups{driver};
    for (const Gpu& gpu : gpus) {
        Checkup& checkup = checkups.emplace_back(fmt("GPU {}", gpu.index), Health::ok,
                                                 fmt("{}, sm_{}, {} multiprocessors, {}", gpu.name, gpu.capability,
                                                     gpu.multiprocessors, format_bytes(gpu.memory_bytes)));
        if (versions.capabilities.empty() || std::ranges::contains(versions.capabilities, gpu.capability)) continue;
        checkup.health = Health::limited;
        checkup.remedy = fmt("The compiler has no sm_{}. Name {} toolkit with --toolkit.", gpu.capability,
                             gpu.capability < versions.capabilities.front() ? "an older" : "a newer");
    }
    return checkups;
}

}  // namespace

std::vector<Checkup> diagnose(const Machine& machine) {
    std::vector<Checkup> checkups;
    if (!machine.toolchain)
        checkups.push_back({"toolkit", Health::broken, "not found", machine.toolchain.error().message});
    else if (!machine.versions)
        checkups.push_back({"worker", Health::broken, "does not run", machine.versions.error().message});
    else
        checkups = check_tools(*machine.toolchain, *machine.versions);
    if (!machine.gpus) {
        checkups.push_back(
            {"GPU", Health::limited, "not found", machine.gpus.error().message + " Everything but launches works."});
        return checkups;
    }
    for (Checkup& checkup : check_gpus(*machine.gpus, machine.versions.value_or(ToolVersions{})))
        checkups.push_back(std::move(checkup));
    return checkups;
}

}  // namespace spillway
