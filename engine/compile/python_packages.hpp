#pragma once

#include <optional>

#include "engine/compile/options.hpp"

/// Headers and flags from the user's Python environment. Nothing here runs Python.
namespace spillway {

/// The package's folder: in VIRTUAL_ENV, in a .venv or venv above `near`, in CONDA_PREFIX, with the python3 on PATH, or
/// among the user's own packages.
[[nodiscard]] std::optional<fs::path> find_python_package(std::string_view name, const fs::path& near);

/// Whether it is one of PyTorch's, such as "torch/extension.h".
[[nodiscard]] bool is_torch_header(std::string_view name);

/// What torch.utils.cpp_extension passes to nvcc, for the package in that folder.
[[nodiscard]] CompileOptions torch_options(const fs::path& torch);

/// The folder with PyTorch's headers, if the options name it.
[[nodiscard]] std::optional<fs::path> torch_headers_in(const CompileOptions& options);

/// The build.ninja of each extension that PyTorch has built for this user, the newest first.
[[nodiscard]] std::vector<fs::path> torch_extension_builds();

}  // namespace spillway
