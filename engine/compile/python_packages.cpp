#include "engine/compile/python_packages.hpp"

#include <algorithm>

#include "engine/base/text.hpp"

namespace spillway {
namespace {

std::vector<fs::path> entries_starting_with(const fs::path& folder, std::string_view start) {
    std::vector<fs::path> entries;
    std::error_code error;
    for (const auto& entry : fs::directory_iterator(folder, error))
        if (entry.path().filename().native().starts_with(start)) entries.push_back(entry.path());
    std::ranges::sort(entries, std::greater());
    return entries;
}

std::vector<fs::path> python_prefixes(const fs::path& near) {
    std::vector<fs::path> prefixes;
    if (const auto active = environment_variable("VIRTUAL_ENV")) prefixes.emplace_back(*active);
    for (fs::path at = near; at.has_relative_path(); at = at.parent_path())
        for (const char* name : {".venv", "venv"})
            if (is_file(at / name / "pyvenv.cfg")) prefixes.push_back(at / name);
    if (const auto active = environment_variable("CONDA_PREFIX")) prefixes.emplace_back(*active);
    if (const auto python = find_on_path("python3")) prefixes.push_back(python->parent_path().parent_path());
    if (const auto home = environment_variable("HOME")) prefixes.push_back(fs::path(*home) / ".local");
    prefixes.emplace_back("/usr/local");
    return prefixes;
}

/// A package is in PREFIX/lib/pythonX.Y/site-packages. A virtual environment has its headers in the Python that made
/// it.
std::optional<fs::path> python_headers_for(const fs::path& package) {
    const fs::path library = package.parent_path().parent_path();
    const fs::path prefix = library.parent_path().parent_path();
    const std::string settings = "\n" + read_file(prefix / "pyvenv.cfg", 1U << 16U).value_or("");
    const fs::path base = fs::path(trim(before(after(settings, "\nhome ="), "\n"))).parent_path();
    for (const fs::path& root : {prefix, base, fs::path("/usr")})
        if (fs::path folder = root / "include" / library.filename(); root.is_absolute() && is_file(folder / "Python.h"))
            return folder;
    return std::nullopt;
}

}  // namespace

std::optional<fs::path> find_python_package(std::string_view name, const fs::path& near) {
    for (const fs::path& prefix : python_prefixes(near))
        for (const fs::path& library : entries_starting_with(prefix / "lib", "python3"))
            for (const char* packages : {"site-packages", "dist-packages"})
                if (is_folder(library / packages / name)) return library / packages / name;
    return std::nullopt;
}

bool is_torch_header(std::string_view name) {
    return name.starts_with("torch/") || name.starts_with("ATen/") || name.starts_with("c10/");
}

CompileOptions torch_options(const fs::path& torch) {
    const bool takes_cpp20 = read_file(torch / "utils/cpp_extension.py").value_or("").contains("-std=c++20");
    CompileOptions options{.compiler = Compiler::nvcc,
                           .defines = {{"TORCH_EXTENSION_NAME", "extension"}},
                           .standard = takes_cpp20 ? "c++20" : "c++17",
                           .flags = {"--expt-relaxed-constexpr"},
                           .system_folders = {torch / "include", torch / "include/torch/csrc/api/include"}};
    for (const char* name :
         {"TORCH_API_INCLUDE_EXTENSION_H", "__CUDA_NO_HALF_OPERATORS__", "__CUDA_NO_HALF_CONVERSIONS__",
          "__CUDA_NO_BFLOAT16_CONVERSIONS__", "__CUDA_NO_HALF2_OPERATORS__"})
        options.defines.push_back({name, "1"});
    if (const auto headers = python_headers_for(torch)) options.system_folders.push_back(*headers);
    return options;
}

std::optional<fs::path> torch_headers_in(const CompileOptions& options) {
    for (const auto* folders : {&options.system_folders, &options.include_folders})
        for (const fs::path& folder : *folders)
            if (is_file(folder / "ATen/ATen.h")) return folder;
    return std::nullopt;
}

std::vector<fs::path> torch_extension_builds() {
    std::vector<fs::path> versions =
        entries_starting_with(xdg_folder("XDG_CACHE_HOME", ".cache") / "torch_extensions", "py");
    if (const auto chosen = environment_variable("TORCH_EXTENSIONS_DIR")) versions.emplace_back(*chosen);
    std::vector<fs::path> builds;
    for (const fs::path& version : versions)
        for (const fs::path& extension : entries_starting_with(version, ""))
            if (read_file(extension / "build.ninja").value_or("").contains("cuda_compile"))
                builds.push_back(extension / "build.ninja");
    std::ranges::sort(builds, std::greater(), [](const fs::path& build) {
        std::error_code error;
        return fs::last_write_time(build, error);
    });
    return builds;
}

}  // namespace spillway
