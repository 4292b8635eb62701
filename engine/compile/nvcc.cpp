#include <algorithm>

#include "engine/base/text.hpp"
#include "engine/compile/backend.hpp"
#include "engine/compile/flags.hpp"
#include "engine/compile/unroll_macros.hpp"
#include "engine/system/process.hpp"

// nvcc hands its arguments to a shell, so nothing of the user's is among them: defines go into a file for
// the preprocessor, and include folders are reached through links with plain names.

namespace spillway {
namespace {

constexpr std::string_view instance_variable = "spillway_instance";

std::string unit_text(const CompileJob& job) {
    std::string text;
    for (const std::string& header : job.options.pre_includes) text += fmt("#include \"{}\"\n", header);
    text += fmt("#line 1 \"{}\"\n{}\n", unit_path(job), job.source.text);
    if (!job.options.instance.empty())
        text +=
            fmt("\n#line 1 \"template arguments\"\nvoid* {} = (void*)&{};\n", instance_variable, job.options.instance);
    return text;
}

/// A response file for GCC. So each define stands alone, and comes before the headers that nvcc includes itself.
std::string define_arguments(const CompileOptions& options) {
    std::string text;
    std::vector<Define> defines = pragma_macros();
    set_defines(defines, options.defines);
    for (const auto& [name, value] : defines) {
        for (const char c : fmt("-D{}={}", name, value)) text.append(is_identifier_char(c) ? "" : "\\") += c;
        text += '\n';
    }
    return text;
}

/// The front end's translation spells out which kernel the variable points at.
std::string instance_symbol(const fs::path& folder) {
    const std::string translation = read_file(folder / "spillway_unit.cudafe1.c").value_or("");
    return std::string(before(after(after(translation, fmt("{} = ", instance_variable)), "__device_stub_"), ")"));
}

/// The C++ library is linked statically, so that the program runs on a remote machine too.
void add_link_arguments(const Toolchain& toolchain, std::vector<std::string>& arguments) {
    const fs::path libraries = toolchain.device_runtime.parent_path();
    arguments.insert(arguments.end(), {"-o=spillway_program", "-O2", "-Xcompiler=-static-libstdc++,-static-libgcc",
                                       "-Xlinker=--as-needed,-rpath," + libraries.string()});
    for (const char* name : {"cuda", "cublas", "cublasLt", "cufft", "curand", "cusolver", "cusparse", "nvrtc"})
        if (const std::string file = fmt("lib{}.so", name);
            is_file(libraries / file) || is_file(libraries / "stubs" / file))
            arguments.push_back(fmt("-l{}", name));
}

}  // namespace

Result<CompilerOutput> run_nvcc(const CompileJob& job, Product product) {
    const Toolchain& toolchain = job.toolchain;
    if (toolchain.nvcc.empty())
        return fail(ErrorKind::missing,
                    "The toolkit has no nvcc. Install its cuda-nvcc package, or use --compiler nvrtc.");
    SPILLWAY_TRY(check_flags_for_nvcc(job.options));
    SPILLWAY_LET(scratch, TempFolder::create());
    const fs::path& folder = scratch.path();
    SPILLWAY_TRY(write_file(folder / "spillway_unit.cu", unit_text(job), Sync::no));
    SPILLWAY_TRY(write_file(folder / "spillway_defines", define_arguments(job.options), Sync::no));

    const CodeTarget target{ptx_arch(job.options), job.options.arch};
    Command command{{toolchain.nvcc, "spillway_unit.cu", "--keep", "-Xcompiler=@spillway_defines"}, folder};
    auto& arguments = command.arguments;
    if (product == Product::debug_ptx)
        arguments.insert(arguments.end(), {"-ptx", "-G", "-arch=" + target.ptx.virtual_name()});
    else
        arguments.insert(arguments.end(), {"-lineinfo", "-Xptxas=-v", gencode_flag(target)});
    if (product == Product::cubin) arguments.emplace_back("-cubin");
    if (product == Product::program) add_link_arguments(toolchain, arguments);
    if (!toolchain.host_compiler.empty()) arguments.push_back("-ccbin=" + toolchain.host_compiler.string());
    for (auto& flag : code_flags(job.options, Compiler::nvcc)) arguments.push_back(std::move(flag));

    std::vector<fs::path> includes;
    const auto link_name = [](std::size_t i) { return fmt("spillway_include_{}", i); };
    const auto add_folders = [&](const std::string& flag, const std::vector<fs::path>& folders) {
        for (const fs::path& each : folders) {
            std::error_code error;
            fs::create_directory_symlink(each, folder / link_name(includes.size()), error);
            arguments.push_back(flag + link_name(includes.size()));
            includes.push_back(each);
        }
    };
    // The source's own folder is for "quoted" names only, or a file in it could hide a system header.
    add_folders("-Xcompiler=-iquote,", {job.source.path.parent_path()});
    add_folders("-I", job.options.include_folders);
    const std::vector<fs::path> own_folders = includes;
    add_folders("-isystem=", job.options.system_folders);
    std::vector<fs::path> other_folders = job.options.system_folders;
    other_folders.insert(other_folders.end(), toolchain.include_folders.begin(), toolchain.include_folders.end());
    add_folders("-Xcompiler=-idirafter,", toolchain.fallback_folders);

    const auto started = fs::file_time_type::clock::now();
    SPILLWAY_LET(finished, run(command, std::chrono::hours(1)));  // whoever asked the worker sets the real limit
    CompilerOutput output{
        .succeeded = finished.status == 0,
        .log = std::move(finished.output),
        .ptx = read_file(folder / "spillway_unit.ptx").value_or(""),
        .cubin =
            read_file(folder / (product == Product::program ? "spillway_program" : "spillway_unit.cubin")).value_or(""),
        .instance_symbol = instance_symbol(folder)};
    const auto with_real_folders = [&](std::string text) {
        for (std::size_t i = 0; i < includes.size(); ++i)
            text = replace_all(text, link_name(i) + "/", includes[i].string() + "/");
        return text;
    };
    output.log = with_real_folders(std::move(output.log));
    output.headers = headers_in(output.ptx, job, folder);
    if (!output.succeeded && trim(output.log).empty())
        output.log =
            fmt("nvcc fatal : nvcc {} and printed nothing. Run 'spillway doctor', and see whether memory or disk space "
                "ran out.",
                finished.status > 128 ? fmt("was killed by signal {}", finished.status - 128)
                                      : fmt("ended with status {}", finished.status));
    // What a failed compile or __has_include looked for in vain is not on record.
    if (output.succeeded && !job.source.text.contains("__has_include")) {
        auto headers = files_in_line_markers(read_file(folder / "spillway_unit.cpp1.ii").value_or(""));
        std::erase_if(headers, [](const std::string& name) { return name.starts_with('<'); });
        std::ranges::transform(headers, headers.begin(), with_real_folders);
        output.dependencies = infer_dependencies(headers, own_folders, other_folders, started);
    }
    output.version = version_in_banner(output.ptx);
    if (output.version.empty())
        output.version =
            version_in_banner(run({{toolchain.nvcc, "--version"}}, Seconds(20)).value_or(Finished{}).output);
    return output;
}

}  // namespace spillway
