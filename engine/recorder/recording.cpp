#include "engine/recorder/recording.hpp"

#include <cerrno>
#include <random>

#include "engine/binary/cubin_usage.hpp"
#include "engine/compile/cubin.hpp"
#include "engine/recorder/pool_trial_client.hpp"

namespace spillway::recorder {
namespace {

constexpr const char* short_of_memory = "The host has too little memory for a copy of all that it can reach.";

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

Result<Recording> Recording::prepare(const KernelLaunch& launch, CUstream stream, std::string stem) {
    const LoadedKernel& kernel = *launch.kernel;
    SPILLWAY_LET(cubin, kernel.cubin);
    const CurrentContext current(kernel.context);
    Recording recording;
    SPILLWAY_TRY(check(api().cuCtxGetDevice(&recording.device_), "Finding its GPU"));
    std::random_device random;
    Capture& capture = recording.capture_ = {.id = (std::uint64_t{random()} << 32U) | random(),
                                             .symbol = kernel.symbol,
                                             .capability = capability_of(recording.device_),
                                             .config = launch.config,
                                             .parameters = launch.parameters,
                                             .cubin_bytes = cubin->size(),
                                             .origin = origin_on(recording.device_)};
    add_launch_state(capture, kernel, stream, recording.device_);
    recording.program_.variables = variables_of(kernel);
    recording.kernel_ = launch.kernel;
    recording.stem_ = std::move(stem);
    recording.reader_ = std::make_unique<MemoryReader>(kernel.context);
    capture.origin.source = source_of(*cubin, capture.symbol);
    recording.is_under_mps_ = device_attribute(CU_DEVICE_ATTRIBUTE_MPS_ENABLED, recording.device_) != 0;
    return recording;
}

Result<> Recording::read_memory(ProgramMemory program, const MemoryLimits& limits, std::uint64_t trial_timeout_ms,
                                std::vector<PoolWindow>& earlier) try {
    program.variables = std::move(program_.variables);
    program.read = std::bind_front(&MemoryReader::read, reader_.get());
    program_ = std::move(program);
    PoolTrialClient client(stem_, is_under_mps_ ? std::nullopt : std::optional(device_), trial_timeout_ms,
                           **kernel_->cubin);
    SPILLWAY_LET(memory, read_launch_memory(capture_, program_, limits, client.tester(), earlier));
    memory_ = std::move(memory);
    return {};
} catch (const std::bad_alloc&) {
    return bad_input(short_of_memory);
}

Result<std::string> Recording::write(std::uint64_t launch_index) try {
    constexpr std::size_t room_for_summary = std::size_t{64} << 10U;
    const std::string& cubin = **kernel_->cubin;
    capture_.origin.launch_index = launch_index;
    for (const auto& [symbol, usage] : kernels_in_cubin(cubin, capture_.capability))
        if (symbol == capture_.symbol)
            std::tie(capture_.origin.local_bytes, capture_.origin.spill_instructions) =
                std::tie(usage.stack_bytes, usage.spill_instructions);
    SPILLWAY_TRY(memory_.read_changes(capture_, program_));
    SPILLWAY_TRY(check_capture(capture_));
    SPILLWAY_TRY(write_capture(stem_ + ".capture", capture_, memory_.contents(cubin), room_for_summary));
    memory_ = {};
    return stem_ + ".capture";
} catch (const std::bad_alloc&) {
    return bad_input(short_of_memory);
}

}  // namespace spillway::recorder
