#include "engine/compile/toolchain.hpp"

#include <algorithm>

#include "engine/base/text.hpp"
#include "engine/compile/command_compiler.hpp"
#include "engine/compile/releases.hpp"

namespace spillway {
namespace {

fs::path file_or_nothing(const fs::path& path) {
    return is_file(path) ? path : fs::path();
}

fs::path find_library(const fs::path& root, const std::string& name) {
    for (const char* folder :
         {"targets/x86_64-linux/lib", "lib64", "lib", "lib/x86_64-linux-gnu", "extras/CUPTI/lib64"})
        if (is_file(root / folder / name)) return root / folder / name;
    return {};
}

/// Takes libnvrtc.so.13 and not libnvrtc.so, which only development packages have.
fs::path find_versioned(const fs::path& root, std::string_view name) {
    for (int major = 20; major >= 11; --major)
        if (fs::path library = find_library(root, fmt("{}.{}", name, major)); !library.empty()) return library;
    return {};
}

Toolchain toolchain_at(const fs::path& place) {
    std::error_code error;
    const fs::path root = fs::canonical(place, error);
    if (error) return {};
    Toolchain toolchain{.root = root,
                        .nvrtc = find_versioned(root, "libnvrtc.so"),
                        .nvcc = file_or_nothing(root / "bin/nvcc"),
                        .host_compiler = file_or_nothing(root / "bin/x86_64-conda-linux-gnu-g++"),
                        .nvdisasm = file_or_nothing(root / "bin/nvdisasm"),
                        .ptxas = file_or_nothing(root / "bin/ptxas"),
                        .nvlink = file_or_nothing(root / "bin/nvlink"),
                        .device_runtime = find_library(root, "libcudadevrt.a"),
                        .cupti = find_versioned(root, "libcupti.so"),
                        .cuobjdump = file_or_nothing(root / "bin/cuobjdump")};
    if (!toolchain.host_compiler.empty())
        toolchain.fallback_folders = {"/usr/local/include", "/usr/include/x86_64-linux-gnu", "/usr/include",
                                      root / "include"};
    for (const char* folder : {"targets/x86_64-linux/include", "include"}) {
        if (!is_file(root / folder / "cuda_fp16.h")) continue;
        toolchain.include_folders.push_back(root / folder);
        if (is_folder(root / folder / "cccl")) toolchain.include_folders.push_back(root / folder / "cccl");
        break;
    }
    return toolchain;
}

bool has_compiler(const Toolchain& toolchain) {
    return !toolchain.nvrtc.empty() || !toolchain.nvcc.empty();
}

/// Found with no variable set, and so also by a window that the desktop starts.
fs::path users_toolkit() {
    return "/" / xdg_folder("XDG_DATA_HOME", ".local/share") / "spillway/toolkit";
}

std::vector<fs::path> usual_places() {
    std::vector<fs::path> places{program_folder().parent_path() / "toolkit", users_toolkit()};
    for (const char* variable : {"CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX"})
        if (const auto value = environment_variable(variable)) places.emplace_back(*value);
    std::error_code error;
    if (const auto nvcc = find_on_path("nvcc"))
        places.push_back(fs::canonical(*nvcc, error).parent_path().parent_path());
    places.insert(places.end(), {"/usr/local/cuda", "/opt/cuda", "/usr"});
    return places;
}

}  // namespace

Result<Toolchain> find_toolchain(const fs::path& chosen) {
    const fs::path named = chosen.empty() ? fs::path(environment_variable("SPILLWAY_TOOLKIT").value_or("")) : chosen;
    std::vector<Toolchain> found;
    if (!named.empty()) found.push_back(toolchain_at(named));
    if (!named.empty() && !has_compiler(found.front()))
        return fail(ErrorKind::missing, fmt("{} has neither NVRTC nor nvcc. Name the folder that holds a CUDA "
                                            "toolkit's bin and lib folders.",
                                            named.string()));
    for (const auto& place : usual_places()) found.push_back(toolchain_at(place));
    const auto first = std::ranges::find_if(found, has_compiler);
    if (first == found.end())
        return fail(
            ErrorKind::missing,
            fmt("No CUDA compiler was found. If you have a CUDA toolkit (12.4 or later), name its folder with "
                "--toolkit or SPILLWAY_TOOLKIT. To get one without root: micromamba create -p '{}' -c conda-forge "
                "cuda-version=13.0 cuda-nvrtc cuda-nvcc cuda-nvdisasm cuda-cuobjdump cuda-cupti cuda-cudart-dev "
                "cuda-cccl",
                users_toolkit().string()));
    Toolchain toolchain = *first;
    for (const auto& other : found) {
        if (toolchain.nvdisasm.empty()) toolchain.nvdisasm = other.nvdisasm;
        if (toolchain.cupti.empty()) toolchain.cupti = other.cupti;
        if (toolchain.cuobjdump.empty()) toolchain.cuobjdump = other.cuobjdump;
    }
    if (toolchain.nvdisasm.empty()) toolchain.nvdisasm = find_on_path("nvdisasm").value_or("");
    if (toolchain.cuobjdump.empty()) toolchain.cuobjdump = find_on_path("cuobjdump").value_or("");
    return toolchain;
}

std::string release_name(std::string_view version) {
    return fmt("{}.{}", before(version, "."), before(after(version, "."), "."));
}

std::optional<Toolchain> find_release(std::string_view release) {
    std::vector<fs::path> places = usual_places();
    places.emplace_back(fmt("/usr/local/cuda-{}", release));
    for (const fs::path& place : places)
        if (const Toolchain found = toolchain_at(place);
            !found.nvcc.empty() && release_name(version_of_nvcc(found.nvcc)) == release)
            return find_toolchain(found.root).value_or(found);
    return std::nullopt;
}

std::vector<Toolchain> installed_toolkits() {
    std::vector<fs::path> places = usual_places();
    std::error_code error;
    for (const auto& entry : fs::directory_iterator("/usr/local", error))
        if (entry.path().filename().native().starts_with("cuda-")) places.push_back(entry.path());
    std::vector<Toolchain> toolkits;
    for (const fs::path& place : places)
        if (const auto found = find_toolchain(place);
            found && !std::ranges::contains(toolkits, found->root, &Toolchain::root))
            toolkits.push_back(*found);
    return toolkits;
}

std::string version_in_banner(std::string_view banner) {
    const auto rest = after(after(banner, "Cuda compilation tools, release "), ", V");
    return std::string(rest.substr(0, rest.find_first_not_of("0123456789.")));
}

}  // namespace spillway
