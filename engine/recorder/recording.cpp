#include "engine/recorder/recording.hpp"

#include <cerrno>
#include <random>

#include "engine/compile/cubin.hpp"

namespace spillway::recorder {
namespace {

std::vector<CapturedMemory> variables_of(const LoadedKernel& kernel) {
    std::vector<CapturedMemory> variables;
    for (const auto& [symbol, is_constant] : variables_in(**kernel.cubin)) {
        CUdeviceptr address = 0;
        std::size_t bytes = 0;
        if (api().cuModuleGetGlobal(&address, &bytes, kernel.module, symbol.c_str()) == CUDA_SUCCESS && bytes > 0)
            variables.push_back({is_constant ? MemoryKind::constant : MemoryKind::variable, address, bytes, symbol});
    }
    return variables;
}

/// The file of the kernel's first instruction.
std::string source_of(const std::string& cubin, const std::string& symbol) {
    CUpti_GetSassToSourceCorrelationParams place{.size = CUpti_GetSassToSourceCorrelationParamsSize,
                                                 .cubin = cubin.data(),
                                                 .functionName = symbol.c_str(),
                                                 .cubinSize = cubin.size()};
    if (!cubin.contains(".debug_line") || api().cuptiGetSassToSourceCorrelation(&place) != CUPTI_SUCCESS) return {};
    const std::unique_ptr<char, decltype(&std::free)> folder(place.dirName, std::free);
    const std::unique_ptr<char, decltype(&std::free)> file(place.fileName, std::free);
    return file ? (fs::path(folder ? folder.get() : "") / file.get()).lexically_normal() : "";
}

CaptureOrigin origin_on(CUdevice device) {
    std::array<char, 256> gpu{};
    api().cuDeviceGetName(gpu.data(), gpu.size(), device);
    std::error_code error;
    return {.program = program_invocation_name, .folder = fs::current_path(error), .gpu = gpu.data()};
}

}  // namespace

Result<Recording> Recording::start(const LaunchCall& call, const LoadedKernel& kernel, ProgramMemory program,
                                   std::uint64_t max_bytes) {
    SPILLWAY_LET(cubin, kernel.cubin);
    SPILLWAY_LET(parameters, parameters_of(call, kernel.function));
    CUdevice device = 0;
    SPILLWAY_TRY(check(api().cuCtxGetDevice(&device), "Finding its GPU"));

    Recording recording;
    std::random_device random;
    Capture& capture = recording.capture_ = {.id = (std::uint64_t{random()} << 32U) | random(),
                                             .symbol = kernel.symbol,
                                             .capability = capability_of(device),
                                             .config = call.config,
                                             .parameters = std::move(parameters),
                                             .cubin_bytes = cubin->size(),
                                             .origin = origin_on(device)};
    add_launch_state(capture, kernel, call.stream, device);
    program.variables = variables_of(kernel);
    SPILLWAY_LET(memory, ReachableMemory::read(capture, program, max_bytes));
    recording.cubin_ = cubin;
    recording.program_ = std::move(program);
    recording.memory_ = std::move(memory);
    return recording;
}

Result<> Recording::write(const fs::path& path, std::uint64_t launch_index, std::optional<std::uint64_t> time_ns) {
    capture_.origin.source = source_of(*cubin_, capture_.symbol);
    capture_.origin.launch_index = launch_index;
    capture_.origin.time_ns = time_ns;
    SPILLWAY_TRY(memory_.read_changes(capture_, program_));
    SPILLWAY_TRY(check_capture(capture_));
    return write_capture(path, capture_, memory_.contents(*cubin_));
}

}  // namespace spillway::recorder
