#include "engine/compile/command_compiler.hpp"

#include <algorithm>
#include <array>

#include "engine/base/text.hpp"
#include "engine/compile/cubin_sections.hpp"
#include "engine/compile/toolchain.hpp"
#include "engine/system/mapped_file.hpp"
#include "engine/system/shell.hpp"

namespace spillway {
namespace {

bool is_launcher(const std::string& word) {
    constexpr auto launchers = std::to_array<std::string_view>(
        {"ccache", "sccache", "buildcache", "distcc", "icecc", "env", "cmake", "kokkos_launch_compiler"});
    return word.starts_with('-') || word.contains('=') ||
           std::ranges::contains(launchers, fs::path(word).filename().native());
}

/// With the words of its response files, and each flag's value after an equals sign.
std::string flags_in(const std::vector<std::string>& words, const fs::path& folder) {
    std::string text = " " + join(words, " ") + " ";
    for (std::size_t i = 0; i < words.size(); ++i) {
        const std::string_view flag = before(words[i], "=");
        const bool names_file = flag == "--options-file" || flag == "-optf";
        if (!names_file && !flag.starts_with('@')) continue;
        const std::string_view names = !names_file              ? std::string_view(words[i]).substr(1)
                                       : words[i].contains('=') ? after(words[i], "=")
                                       : i + 1 < words.size()   ? std::string_view(words[i + 1])
                                                                : "";
        for (const auto name : split(names, ','))
            text += join(shell_words(read_file(folder / name, 1U << 20U).value_or("")), " ") + " ";
    }
    for (const char* flag : {"-x", "-arch", "-architecture"})
        text = replace_all(text, fmt("{} ", flag), fmt("{}=", flag));
    return replace_all(text, " --", " -");
}

bool holds_device_code(const fs::path& object) {
    const auto file = MappedFile::open(object);
    return file && file->bytes().starts_with(ELFMAG) &&
           std::ranges::any_of(sections_of(file->bytes()), [](const Section& section) {
               return section.name == ".nv_fatbin" || section.name == "__nv_relfatbin" ||
                      section.name == ".llvm.offloading";
           });
}

}  // namespace

CommandCompiler compiler_of(const std::vector<std::string>& words, const fs::path& folder, const fs::path& source,
                            const fs::path& output) {
    const auto word = std::ranges::find_if_not(words, is_launcher);
    fs::path program = word == words.end() ? "" : *word;
    if (program.has_parent_path()) program = folder / program;
    const std::string name = program.filename();
    const std::string flags = flags_in(words, folder);
    const auto has_any = [&](std::initializer_list<std::string_view> starts) {
        return std::ranges::any_of(starts, [&](std::string_view start) { return flags.contains(start); });
    };
    const bool is_cuda = source.extension() == ".cu" || has_any({" -x=cu ", " -x=cuda ", " -xcuda ", " -xcu "});
    const bool has_nvccs_flags = has_any({" -arch=sm_", " -arch=compute_", " -gencode", " -generate-code",
                                          " -gpu-architecture=", " -extended-lambda ", " -expt-"});
    const bool has_others_flags = has_any({" -cuda-gpu-arch=", " -offload-arch=sm_", " -fopenmp-targets=nvptx",
                                           " -cuda ", " -acc ", " -acc=gpu", " -mp=gpu", " -stdpar ", " -stdpar=gpu"});
    const auto kind = [&] {
        if (name.contains("nvcc") && name.contains("wrapper")) return CompilerKind::nvcc_wrapper;
        if (name.starts_with("nvcc") && is_cuda) return CompilerKind::nvcc;
        if (has_others_flags) return CompilerKind::other;
        if (has_nvccs_flags && !name.starts_with("nvcc")) return CompilerKind::nvcc_wrapper;
        return is_cuda || holds_device_code(output) ? CompilerKind::other : CompilerKind::host;
    }();
    return {kind, program};
}

std::string version_of_nvcc(const fs::path& nvcc) {
    // Debian's nvcc is a script that starts the second of these.
    for (const fs::path& path : {nvcc, nvcc.parent_path() / "../lib/nvidia-cuda-toolkit/bin/nvcc"})
        if (const auto file = MappedFile::open(path))
            if (std::string version = version_in_banner(file->bytes()); !version.empty()) return version;
    return {};
}

fs::path nvcc_of(const CommandCompiler& compiler) {
    if (compiler.kind == CompilerKind::nvcc_wrapper) {
        const auto root = environment_variable("CUDA_ROOT");  // as Kokkos's wrapper has it
        return root ? fs::path(*root) / "bin/nvcc" : find_on_path("nvcc").value_or("");
    }
    return compiler.program.has_parent_path() ? compiler.program : find_on_path(compiler.program.native()).value_or("");
}

}  // namespace spillway
