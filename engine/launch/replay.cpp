#include "engine/launch/replay.hpp"

#include "engine/base/text.hpp"
#include "engine/capture/capture_file.hpp"
#include "engine/launch/captured_workload.hpp"

namespace spillway {
namespace {

Result<Module> load_original(const Capture& capture, const std::string& cubin) {
    SPILLWAY_LET(module, Module::load(cubin));
    SPILLWAY_LET(function, module.function(capture.symbol));
    int registers = 0;
    driver().cuFuncGetAttribute(&registers, CU_FUNC_ATTRIBUTE_NUM_REGS, function);
    if (registers == capture.registers) return std::move(module);
    return bad_input(
        fmt("The captured cubin has {} registers, and the program's kernel had {}, so it is not the cubin that "
            "ran. Capture the launch again.",
            registers, capture.registers));
}

}  // namespace

Result<Replay> Replay::open(const CaptureFile& file, const Gpu& gpu) {
    if (!is_present(file.path))
        return bad_input(
            fmt("{} is not on the GPU's machine. A capture stays where it was made: use that GPU, or "
                "capture again on this one.",
                file.path.string()));
    SPILLWAY_LET(reader, CaptureReader::open(file.path));
    const Capture& capture = reader.capture();
    if (capture.id != file.id)
        return bad_input(fmt("{} has been replaced by another capture. Capture or sweep again.", file.path.string()));
    if (capture.capability / 10 != gpu.capability / 10 || capture.capability > gpu.capability)
        return bad_input(
            fmt("The launch was captured on the {} (sm_{}), and its cubin does not run on the {}. Capture "
                "it again on this GPU.",
                capture.origin.gpu, capture.capability, gpu.name));
    SPILLWAY_LET(memory, MappedMemory::create(capture.memory, gpu.index));
    SPILLWAY_LET(cubin, reader.read_cubin());
    SPILLWAY_LET(context, CapturedContext::enter(capture, gpu.index));

    Replay replay;
    replay.context_ = std::move(context);
    replay.memory_ = std::move(memory);
    replay.allocations_ = capture.memory;
    replay.multiprocessors_ = capture.multiprocessors;
    replay.original_ = {std::move(cubin), capture.symbol, {.config = capture.config}};
    replay.reader_ = std::make_shared<CaptureReader>(std::move(reader));
    return replay;
}

Result<std::vector<DeviceBuffer>> Replay::make_buffers(std::vector<Buffer> specs, const SupportModule* support) {
    const Capture& capture = reader_->capture();
    const auto lies_in_capture = [&](const Buffer& spec) {
        return !spec.captured || (spec.captured->memory < capture.memory.size() &&
                                  spec.captured->offset + spec.bytes() <= capture.memory[spec.captured->memory].bytes);
    };
    const auto differs = [] {
        return bad_input("The capture does not match its description. Capture the launch again.");
    };
    if (!std::ranges::all_of(specs, lies_in_capture)) return differs();
    original_.call.arguments = captured_arguments(capture, specs);
    SPILLWAY_LET(module, load_original(capture, original_.cubin));

    std::vector<DeviceBuffer> buffers;
    buffers.reserve(specs.size());
    std::vector<const DeviceBuffer*> first_buffers(capture.memory.size());
    for (Buffer& spec : specs) {
        const auto place = spec.captured;
        SPILLWAY_LET(buffer, place ? DeviceBuffer::create_in(capture.memory[place->memory], std::move(spec))
                                   : DeviceBuffer::create(std::move(spec), 0));
        if (place) SPILLWAY_TRY(buffer.attach(module));
        buffers.push_back(std::move(buffer));
        if (place && place->offset == 0 && buffers.back().address() != 0)
            first_buffers[place->memory] = &buffers.back();
    }
    if (std::ranges::contains(first_buffers, nullptr)) return differs();

    const auto upload = [&](std::size_t memory, std::uint64_t offset, std::string_view bytes) {
        return check(driver().cuMemcpyHtoD(first_buffers[memory]->address() + offset, bytes.data(), bytes.size()),
                     "Loading the capture");
    };
    SPILLWAY_TRY(reader_->read_before(upload));
    for (DeviceBuffer& buffer : buffers)
        if (buffer.spec().captured) SPILLWAY_TRY(buffer.keep_as_input());
    SPILLWAY_TRY(reader_->read_changes(upload));
    for (DeviceBuffer& buffer : buffers) {
        const auto& place = buffer.spec().captured;
        if (support == nullptr || !place || capture.memory[place->memory].changed_blocks.empty()) continue;
        SPILLWAY_LET(same, support->identical(buffer.address(), buffer.input(), buffer.spec().bytes()));
        if (!same) SPILLWAY_TRY(buffer.keep_as_expected_output());
    }
    SPILLWAY_TRY(make_textures(first_buffers));
    SPILLWAY_TRY(wait_for_gpu(60));  // the module goes now, and its variables with it
    reader_.reset();
    return buffers;
}

Result<> Replay::keep_of_pools(const std::vector<MemoryRange>& kept, int device) {
    std::vector<CapturedMemory> memory = allocations_;
    std::erase_if(memory, [](const CapturedMemory& each) { return each.pool.has_value(); });
    for (const MemoryRange& range : kept) memory.push_back({.address = range.address, .bytes = range.bytes});
    return memory_.map_only(memory, device);
}

Result<> Replay::make_textures(const std::vector<const DeviceBuffer*>& first_buffers) {
    for (const auto& [handle, texture, memory, offset] : reader_->capture().textures) {
        const DeviceBuffer& buffer = *first_buffers[memory];
        do {  // the driver counts handles up from 1
            SPILLWAY_LET(object, TextureObject::create(texture, buffer.array(), buffer.address() + offset));
            textures_.push_back(std::move(object));
        } while (textures_.back().handle() < handle);
        if (textures_.back().handle() != handle)
            return fail(ErrorKind::address_taken,
                        fmt("The driver would not give a texture object its captured handle, {}.", handle));
    }
    return {};
}

}  // namespace spillway
