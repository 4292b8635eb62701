#include "engine/job/kernel_source.hpp"

#include "engine/base/text.hpp"
#include "engine/compile/flags.hpp"
#include "engine/experiment/captured_launch.hpp"
#include "engine/job/input.hpp"
#include "engine/job/own_project.hpp"
#include "engine/source/kernel_name.hpp"
#include "engine/source/text_file.hpp"
#include "engine/syntax/python_source.hpp"

namespace spillway {
namespace {

std::vector<fs::path> databases_near(const CaptureOrigin& origin, const fs::path& first) {
    std::vector<fs::path> found(first.empty() ? 0 : 1, first);
    const fs::path folder = origin.folder;
    for (const fs::path& start :
         {(folder / origin.program).parent_path(), folder, fs::path(origin.source).parent_path()})
        for (const fs::path& database : databases_above(start))
            if (!std::ranges::contains(found, database)) found.push_back(database);
    return found;
}

/// In itself or in a header of its own.
bool defines_kernel(const fs::path& path, const std::vector<fs::path>& include_folders, const std::string& name) {
    const auto file = read_text_file(path);
    return file && std::ranges::any_of(outline_of({path, compiled_text(path, file->text)}, include_folders).kernels,
                                       [&](const KernelText& kernel) { return unqualified_name(kernel.name) == name; });
}

std::vector<fs::path> sources_defining(const std::string& name, const fs::path& folder) {
    constexpr int most_entries = 2000;
    std::vector<fs::path> found;
    std::error_code error;
    int seen = 0;
    for (fs::recursive_directory_iterator entry(folder, fs::directory_options::skip_permission_denied, error);
         entry != fs::recursive_directory_iterator() && ++seen <= most_entries; entry.increment(error)) {
        const fs::path& path = entry->path();
        if (entry.depth() >= 2 || path.filename().native().starts_with('.')) entry.disable_recursion_pending();
        if ((path.extension() == ".cu" || is_python(path)) && is_file(path) && defines_kernel(path, {}, name))
            found.push_back(real_path(path));
    }
    return found;
}

Result<Job> job_on(const KernelSource& source, int capability, const fs::path& capture, const std::string& kernel) {
    SPILLWAY_LET(input, read_input(source.file));
    SPILLWAY_LET(experiment, capture.empty() ? input.experiment : with_capture(input.experiment, capture));
    if (!source.compile_commands.empty()) experiment = with_database(std::move(experiment), source.compile_commands);
    SPILLWAY_LET(job, make_job(input.source, experiment, {}, kernel));
    job.options.arch = default_arch(job.source.text, job.options, capability);
    return as_built(std::move(job));
}

}  // namespace

std::optional<KernelSource> find_kernel_source(const Capture& capture, const fs::path& database) {
    const CaptureOrigin& origin = capture.origin;
    const std::string name = unqualified_name(capture.kernel());
    const bool is_cuda = is_file(origin.source) && fs::path(origin.source).extension() != ".py";
    const fs::path named = is_cuda ? real_path(origin.source) : fs::path();
    for (const fs::path& each : databases_near(origin, database)) {
        const auto read = read_database(each);
        if (!read) continue;
        for (const CompileCommand* command : (*read)->cuda_commands_near(named.empty() ? each : named))
            if (const auto project = options_of(*command, {});
                command->file == named ||
                (project && defines_kernel(command->file, project->options.include_folders, name)))
                return KernelSource{command->file, each};
    }
    // load_inline compiles a copy of the script's string.
    if (const auto scripts =
            named.filename() == "cuda.cu" ? sources_defining(name, origin.folder) : std::vector<fs::path>();
        scripts.size() == 1)
        return KernelSource{scripts.front()};
    if (named.extension() == ".cu") return KernelSource{named};
    for (const fs::path& folder : {(fs::path(origin.folder) / origin.program).parent_path(), fs::path(origin.folder)})
        if (const auto sources = sources_defining(name, folder); sources.size() == 1)
            return KernelSource{sources.front()};
    return named.empty() || is_library_kernel(capture.symbol) ? std::nullopt : std::optional(KernelSource{named});
}

bool is_library_kernel(const std::string& symbol) {
    return is_library_name(without_parameters(readable_signature(symbol)));
}

bool is_library_name(std::string_view name) {
    constexpr auto starts = std::to_array<std::string_view>(
        {"cub::",     "thrust::",  "at::",       "c10::",   "cutlass::", "cutlass_", "cudnn",
         "cublas",    "cusparse",  "cusolver",   "nccl",    "nvjet_",    "xla::",    "stream_executor::",
         "sm80_xmma", "sm90_xmma", "sm100_xmma", "ampere_", "turing_",   "volta_",   "gemv2",
         "gemvx",     "gemmk1",    "gemmSN"});
    return std::ranges::any_of(starts, [&](std::string_view start) { return name.starts_with(start); });
}

Result<Job> job_for_source(const KernelSource& source, int capability) {
    return job_on(source, capability, {}, "");
}

Result<Job> job_for_capture(const KernelSource& source, const fs::path& path, const Capture& capture) {
    return job_on(source, capture.capability, path, capture.kernel());
}

}  // namespace spillway
