#include "engine/compile/missing_headers.hpp"

#include <algorithm>
#include <array>

#include "engine/base/text.hpp"
#include "engine/compile/python_packages.hpp"
#include "engine/system/shell.hpp"

namespace spillway {
namespace {

struct Package {
    std::string_view header;  // how its name starts
    std::string_view conda;
    std::string_view distribution;  // NVIDIA's packages add the toolkit's version: libcublas-dev-13-0
};

constexpr auto packages = std::to_array<Package>({
    {"cublas", "libcublas-dev", "libcublas-dev"},
    {"curand", "libcurand-dev", "libcurand-dev"},
    {"cusparseLt", "cusparselt-dev", "libcusparselt0-dev"},
    {"cusparse", "libcusparse-dev", "libcusparse-dev"},
    {"cufft", "libcufft-dev", "libcufft-dev"},
    {"cusolver", "libcusolver-dev", "libcusolver-dev"},
    {"npp", "libnpp-dev", "libnpp-dev"},
    {"nvjpeg", "libnvjpeg-dev", "libnvjpeg-dev"},
    {"cufile", "libcufile-dev", "libcufile-dev"},
    {"nvJitLink", "libnvjitlink-dev", "libnvjitlink-dev"},
    {"nvtx3/", "cuda-nvtx-dev", "cuda-nvtx"},
    {"cuda_profiler_api.h", "cuda-profiler-api", "cuda-profiler-api"},
    {"cudaProfiler.h", "cuda-profiler-api", "cuda-profiler-api"},
    {"cupti", "cuda-cupti-dev", "cuda-cupti-dev"},
    {"nvml.h", "cuda-nvml-dev", "cuda-nvml-dev"},
    {"nvrtc.h", "cuda-nvrtc-dev", "cuda-nvrtc-dev"},
    {"cudnn", "libcudnn-dev", "libcudnn9-dev"},
    {"nccl.h", "nccl", "libnccl-dev"},
    {"cub/", "cuda-cccl", "cuda-cccl"},
    {"thrust/", "cuda-cccl", "cuda-cccl"},
    {"cuda/", "cuda-cccl", "cuda-cccl"},
    {"GL/gl.h", "libgl-devel", "libgl-dev"},
    {"GL/glu.h", "libglu", "libglu1-mesa-dev"},
    {"GL/glew.h", "glew", "libglew-dev"},
    {"GL/glut.h", "freeglut", "freeglut3-dev"},
    {"GL/freeglut", "freeglut", "freeglut3-dev"},
});

}  // namespace

std::string explain_missing_header(const std::string& name, const Source& source, const CompileOptions& options,
                                   const Toolchain& toolchain) {
    std::vector<fs::path> folders = options.include_folders;
    folders.push_back(source.path.parent_path());
    for (const fs::path& folder : folders)
        if (is_present(folder / name) && !is_file(folder / name))
            return "The header is not a regular file. " + read_file(folder / name).error().message;
    if (is_torch_header(name) && !torch_headers_in(options))
        return fmt(
            "{} is one of PyTorch's headers. Activate the Python environment that has torch, and start Spillway there.",
            name);
    if (name == "Python.h") return "Python.h is in Python's development package, such as python3-dev. Install that.";
    if (name.starts_with("nvToolsExt")) return fmt("From CUDA 12.9 on, {0} is nvtx3/{0}. Include that.", name);
    const auto* package =
        std::ranges::find_if(packages, [&](const Package& each) { return name.starts_with(each.header); });
    if (package == packages.end())
        return fmt(
            "If {} is the project's own, name its folder with -I, or take the options from the project's "
            "compile_commands.json.",
            name);
    if (!is_folder(toolchain.root / "conda-meta"))
        return fmt("{} is in the package {} ({} on conda-forge). Install that for the toolkit in {}.", name,
                   package->distribution, package->conda, toolchain.root.string());
    return fmt("{} is in the package {}. To add only that: micromamba install --no-deps -c conda-forge -p {} {}", name,
               package->conda, shell_quoted(toolchain.root.string()), package->conda);
}

}  // namespace spillway
