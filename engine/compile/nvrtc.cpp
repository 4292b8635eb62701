#include <algorithm>
#include <memory>
#include <utility>

#include <nvrtc.h>

#include "engine/base/text.hpp"
#include "engine/compile/backend.hpp"
#include "engine/compile/flags.hpp"
#include "engine/compile/interruption.hpp"
#include "engine/compile/precompiled.hpp"
#include "engine/compile/prelude.hpp"
#include "engine/system/library.hpp"

namespace spillway {
namespace {

// clang-format off
#define SPILLWAY_NVRTC_FUNCTIONS(X)                                                                          \
    X(nvrtcVersion) X(nvrtcGetErrorString) X(nvrtcGetNumSupportedArchs) X(nvrtcGetSupportedArchs)            \
    X(nvrtcCreateProgram) X(nvrtcDestroyProgram) X(nvrtcCompileProgram) X(nvrtcAddNameExpression)            \
    X(nvrtcGetLoweredName) X(nvrtcGetProgramLogSize) X(nvrtcGetProgramLog) X(nvrtcGetPTXSize) X(nvrtcGetPTX) \
    X(nvrtcGetCUBINSize) X(nvrtcGetCUBIN)
// clang-format on

struct Nvrtc {
#define SPILLWAY_MEMBER(name) decltype(&::name) name = nullptr;  // NOLINT(bugprone-macro-parentheses)
    SPILLWAY_NVRTC_FUNCTIONS(SPILLWAY_MEMBER)
#undef SPILLWAY_MEMBER
    /// From 12.8, with precompiled headers.
    nvrtcResult (*set_flow_callback)(nvrtcProgram, int (*)(void*, void*), void*) = nullptr;
    nvrtcResult (*set_precompiled_heap)(std::size_t) = nullptr;
    int major = 0;
    int minor = 0;
    std::string version;
};

Result<Nvrtc> load_nvrtc(const fs::path& path) {
    if (path.empty())
        return fail(ErrorKind::missing,
                    "The toolkit has no NVRTC. Install its cuda-nvrtc package, or use --compiler nvcc.");
    SPILLWAY_LET(library, Library::open(path));
    Nvrtc api;
#define SPILLWAY_BIND(name) SPILLWAY_TRY(library.bind(api.name, #name));
    SPILLWAY_NVRTC_FUNCTIONS(SPILLWAY_BIND)
#undef SPILLWAY_BIND
    std::ignore = library.bind(api.set_flow_callback, "nvrtcSetFlowCallback");
    std::ignore = library.bind(api.set_precompiled_heap, "nvrtcSetPCHHeapSize");
    api.nvrtcVersion(&api.major, &api.minor);
    api.version = fmt("{}.{}", api.major, api.minor);
    if (std::pair(api.major, api.minor) < std::pair(12, 4))
        return fail(ErrorKind::missing,
                    fmt("NVRTC {} is too old. Name a toolkit of 12.4 or later with --toolkit.", api.version));
    // NVRTC opens this by name alone, which fails unless its folder is on the library path or it is loaded already.
    std::ignore = Library::open(path.parent_path() / ("libnvrtc-builtins.so." + api.version));
    std::error_code error;
    const std::string file = fs::canonical(path, error).filename();
    if (file.contains(".so." + api.version + ".")) api.version = after(file, ".so.");
    return api;
}

std::vector<std::string> common_flags(const Nvrtc& api, const CompileJob& job) {
    std::vector<std::string> flags = code_flags(job.options, Compiler::nvrtc);
    flags.push_back(fmt("--pre-include={}", prelude_name));
    for (const std::string& header : job.options.pre_includes) flags.push_back("--pre-include=" + header);
    // Where there is a driver, a second compile would be a cache hit with an empty log, and so with no resource usage.
    if (std::pair(api.major, api.minor) >= std::pair(12, 9)) flags.emplace_back("--no-cache");
    for (const Define& define : job.options.defines) flags.push_back(fmt("-D{}={}", define.name, define.value));
    flags.push_back("-I" + job.source.path.parent_path().string());
    for (const auto* folders :
         {&job.options.include_folders, &job.toolchain.include_folders, &job.options.system_folders})
        for (const auto& folder : *folders) flags.push_back("-I" + folder.string());
    return flags;
}

std::string fetch(nvrtcProgram program, nvrtcResult (*get_size)(nvrtcProgram, std::size_t*),
                  nvrtcResult (*get)(nvrtcProgram, char*)) {
    std::size_t size = 0;
    if (get_size(program, &size) != NVRTC_SUCCESS || size == 0) return {};
    std::string bytes(size, '\0');
    return get(program, bytes.data()) == NVRTC_SUCCESS ? bytes : "";
}

CompilerOutput compile_text(const Nvrtc& api, const CompileJob& job, const std::string& text, const std::string& header,
                            const std::vector<std::string>& more_flags) {
    CompilerOutput output{.version = api.version};
    nvrtcProgram program = nullptr;
    const char* header_text = header.c_str();
    nvrtcResult status =
        api.nvrtcCreateProgram(&program, text.c_str(), unit_path(job).c_str(), 1, &header_text, &prelude_name);
    const std::unique_ptr<nvrtcProgram, decltype(api.nvrtcDestroyProgram)> owner(&program, api.nvrtcDestroyProgram);
    const std::string& instance = job.options.instance;
    if (status == NVRTC_SUCCESS && !instance.empty()) status = api.nvrtcAddNameExpression(program, instance.c_str());

    std::vector<std::string> flags = common_flags(api, job);
    flags.insert(flags.end(), more_flags.begin(), more_flags.end());
    std::vector<const char*> pointers(flags.size());
    std::ranges::transform(flags, pointers.begin(), &std::string::c_str);
    if (status == NVRTC_SUCCESS && job.precompiles && api.set_flow_callback != nullptr)
        api.set_flow_callback(program, [](void*, void*) { return Interruptible::is_interrupted() ? 1 : 0; }, nullptr);
    const OpenedFiles opened;
    if (status == NVRTC_SUCCESS)
        status = api.nvrtcCompileProgram(program, static_cast<int>(pointers.size()), pointers.data());
    output.was_interrupted = job.precompiles && Interruptible::is_interrupted();
    if (status == NVRTC_SUCCESS || status == NVRTC_ERROR_COMPILATION || output.was_interrupted)
        output.dependencies = opened.so_far();

    // The log and the PTX end in a null, which c_str() drops.
    output.log =
        without_prelude_redefinitions(fetch(program, api.nvrtcGetProgramLogSize, api.nvrtcGetProgramLog).c_str());
    output.succeeded = status == NVRTC_SUCCESS;
    if (!output.succeeded) {
        if (status != NVRTC_ERROR_COMPILATION)
            output.log += fmt("\nnvrtc: error: {}\n", api.nvrtcGetErrorString(status));
        return output;
    }
    output.ptx = fetch(program, api.nvrtcGetPTXSize, api.nvrtcGetPTX).c_str();
    output.cubin = fetch(program, api.nvrtcGetCUBINSize, api.nvrtcGetCUBIN);
    const char* lowered = nullptr;
    if (!instance.empty() && api.nvrtcGetLoweredName(program, instance.c_str(), &lowered) == NVRTC_SUCCESS)
        output.instance_symbol = lowered;
    return output;
}

/// An NVRTC that opens its headers in some other way would seem to have none.
bool missed_the_headers(const CompileJob& job, const CompilerOutput& output) {
    const auto is_include = [](std::string_view line) {
        return trim(line).starts_with('#') && trim(after(line, "#")).starts_with("include");
    };
    return output.dependencies && output.dependencies->empty() &&
           std::ranges::any_of(split(job.source.text, '\n'), is_include);
}

CompilerOutput compile_once(const Nvrtc& api, const CompileJob& job, const std::string& header,
                            const std::vector<std::string>& target_flags) {
    const auto compile = [&](const std::string& text, const std::string& precompiling_flag) {
        std::vector<std::string> flags = target_flags;
        if (!precompiling_flag.empty()) flags.insert(flags.end(), {precompiling_flag, "--pch-messages=false"});
        CompilerOutput output = compile_text(api, job, text, header, flags);
        if (!precompiling_flag.starts_with("--use") && missed_the_headers(job, output)) output.dependencies.reset();
        return output;
    };
    if (!job.precompiles || api.set_flow_callback == nullptr) return compile(job.source.text, "");
    // The usual 256 MiB is little more than two CCCL headers take. Setting it again would spoil what is precompiled.
    static bool has_heap = false;
    if (api.set_precompiled_heap != nullptr && !std::exchange(has_heap, true))
        api.set_precompiled_heap(std::size_t{768} << 20U);
    return compile_precompiled(job, join(target_flags, " ") + header, compile);
}

}  // namespace

Result<CompilerOutput> run_nvrtc(const CompileJob& job, Product product) {
    SPILLWAY_LET(api, load_nvrtc(job.toolchain.nvrtc));
    const std::string real_arch = "-arch=" + job.options.arch.name();
    const std::string virtual_arch = "-arch=" + job.options.arch.virtual_name();
    std::string header = prelude();
    const auto attempt = [&] {
        return product == Product::debug_ptx
                   ? compile_once(api, job, header, {virtual_arch, "-G"})
                   : compile_once(api, job, header, {real_arch, "-lineinfo", "--ptxas-options=-v"});
    };
    CompilerOutput output = attempt();
    if (std::string lesser = prelude(output.log); lesser != header && !output.was_interrupted) {
        header = std::move(lesser);
        output = attempt();
    }
    if (output.was_interrupted) return cancelled();
    output.headers = headers_in(output.ptx, job);
    if (output.succeeded || product == Product::debug_ptx || !output.log.contains("ptxas")) return output;

    // With -v, some of ptxas's errors vanish from the log. Its other errors name lines of PTX that NVRTC withholds.
    CompileJob plain = job;
    plain.precompiles = false;
    output.log = compile_once(api, plain, header, {real_arch, "-lineinfo"}).log;
    if (output.log.contains(", line ")) output.ptx = compile_once(api, plain, header, {virtual_arch, "-lineinfo"}).ptx;
    output.headers = headers_in(output.ptx, job);
    return output;
}

Result<> probe_nvrtc(const Toolchain& toolchain, ToolVersions& versions) {
    SPILLWAY_LET(api, load_nvrtc(toolchain.nvrtc));
    versions.nvrtc = api.version;
    int count = 0;
    api.nvrtcGetNumSupportedArchs(&count);
    versions.capabilities.resize(count);
    api.nvrtcGetSupportedArchs(versions.capabilities.data());
    return {};
}

}  // namespace spillway
