#include <algorithm>

#include "engine/base/process.hpp"
#include "engine/base/text.hpp"
#include "engine/compile/backend.hpp"

// nvcc hands its arguments to a shell, so nothing of the user's is among them: defines go into the text, and
// include folders are reached through links with plain names.

namespace spillway {
namespace {

constexpr std::string_view instance_variable = "spillway_instance";

std::string unit_text(const CompileJob& job) {
    std::string text;
    for (const Define& define : job.options.defines) text += fmt("#define {} {}\n", define.name, define.value);
    text += fmt("#line 1 \"{}\"\n{}\n", unit_path(job.source), job.source.text);
    if (!job.options.instance.empty())
        text +=
            fmt("\n#line 1 \"template arguments\"\nvoid* {} = (void*)&{};\n", instance_variable, job.options.instance);
    return text;
}

/// The front end's translation spells out which kernel the variable points at.
std::string instance_symbol(const fs::path& folder) {
    const std::string translation = read_file(folder / "spillway_unit.cudafe1.c").value_or("");
    return std::string(before(after(after(translation, fmt("{} = ", instance_variable)), "__device_stub_"), ")"));
}

}  // namespace

Result<CompilerOutput> run_nvcc(const CompileJob& job, Product product) {
    const Toolchain& toolchain = job.toolchain;
    if (toolchain.nvcc.empty())
        return fail(ErrorKind::missing,
                    "The toolkit has no nvcc. Install its cuda-nvcc package, or use --compiler nvrtc.");
    SPILLWAY_LET(scratch, TempFolder::create());
    const fs::path& folder = scratch.path();
    SPILLWAY_TRY(write_file(folder / "spillway_unit.cu", unit_text(job), Sync::no));

    const std::string arch = job.options.arch.name();
    Command command{{toolchain.nvcc, "spillway_unit.cu", "--keep"}, folder};
    auto& arguments = command.arguments;
    if (product == Product::debug_ptx)
        arguments.insert(arguments.end(), {"-ptx", "-G", "-arch=" + replace_all(arch, "sm_", "compute_")});
    else
        arguments.insert(arguments.end(), {"-cubin", "-lineinfo", "-Xptxas=-v", "-arch=" + arch});
    if (!toolchain.host_compiler.empty()) arguments.push_back("-ccbin=" + toolchain.host_compiler.string());
    for (auto& flag : code_flags(job.options, Compiler::nvcc)) arguments.push_back(std::move(flag));

    std::vector<fs::path> includes{job.source.path.parent_path()};
    includes.insert(includes.end(), job.options.include_folders.begin(), job.options.include_folders.end());
    const auto link_name = [](std::size_t i) { return fmt("spillway_include_{}", i); };
    for (std::size_t i = 0; i < includes.size(); ++i) {
        std::error_code error;
        fs::create_directory_symlink(includes[i], folder / link_name(i), error);
        // The source's own folder is for "quoted" names only, or a file in it could hide a system header.
        arguments.push_back(i == 0 ? fmt("-Xcompiler=-iquote,{}", link_name(0)) : "-I" + link_name(i));
    }

    const auto started = fs::file_time_type::clock::now();
    SPILLWAY_LET(finished, run(command, std::chrono::hours(1)));  // whoever asked the worker sets the real limit
    CompilerOutput output{.succeeded = finished.status == 0,
                          .log = std::move(finished.output),
                          .ptx = read_file(folder / "spillway_unit.ptx").value_or(""),
                          .cubin = read_file(folder / "spillway_unit.cubin").value_or(""),
                          .instance_symbol = instance_symbol(folder)};
    const auto with_real_folders = [&](std::string text) {
        for (std::size_t i = 0; i < includes.size(); ++i)
            text = replace_all(text, link_name(i) + "/", includes[i].string() + "/");
        return text;
    };
    output.log = with_real_folders(std::move(output.log));
    // What a failed compile or __has_include looked for in vain is not on record.
    if (output.succeeded && !job.source.text.contains("__has_include")) {
        auto headers = files_in_line_markers(read_file(folder / "spillway_unit.cpp1.ii").value_or(""));
        std::erase_if(headers, [](const std::string& name) { return name.starts_with('<'); });
        std::ranges::transform(headers, headers.begin(), with_real_folders);
        output.dependencies = infer_dependencies(headers, includes, toolchain.include_folders, started);
    }
    output.version = version_in_banner(output.ptx);
    if (output.version.empty())
        output.version =
            version_in_banner(run({{toolchain.nvcc, "--version"}}, Seconds(20)).value_or(Finished{}).output);
    return output;
}

}  // namespace spillway
