#include "engine/capture/capture.hpp"

#include <algorithm>

#include "engine/base/text.hpp"
#include "engine/device/gpu.hpp"
#include "engine/source/kernel_name.hpp"

namespace spillway {
namespace {

constexpr std::uint64_t max_captured_bytes = std::uint64_t{1} << 40U;

bool is_valid(const ArrayShape& shape) {
    const double elements = static_cast<double>(shape.width) * std::max(static_cast<double>(shape.height), 1.0) *
                            std::max(static_cast<double>(shape.depth), 1.0);
    return shape.channels <= 4 && elements <= max_captured_bytes && shape.bytes() > 0;
}

bool is_valid(const Capture& capture, std::size_t index) {
    constexpr std::uint64_t address_space = std::uint64_t{1} << 57U;
    const CapturedMemory& memory = capture.memory[index];
    const auto& changed = memory.changed_blocks;
    if (memory.bytes == 0 || memory.bytes > max_captured_bytes || memory.address >= address_space ||
        std::ranges::adjacent_find(changed, std::greater_equal()) != changed.end() ||
        (!changed.empty() && changed.back() >= memory.blocks()))
        return false;
    if (const auto& pointer = memory.pointer;
        pointer && (pointer->holder >= index || pointer->offset >= capture.memory[pointer->holder].bytes ||
                    !memory.holds(pointer->value)))
        return false;
    if (const auto& pool = memory.pool;
        pool &&
        (memory.kind != MemoryKind::device || pool->bytes > max_captured_bytes || pool->address >= address_space ||
         !pool->holds(memory.address) || !pool->holds(memory.address + memory.bytes - 1)))
        return false;
    if (memory.kind == MemoryKind::array) return is_valid(memory.shape) && memory.shape.bytes() == memory.bytes;
    return memory.is_mapped() ? memory.address != 0 : !memory.symbol.empty();
}

bool is_valid(const Capture& capture, const CapturedTexture& object) {
    constexpr std::uint64_t most_handles = 1U << 20U;
    if (object.memory >= capture.memory.size() || object.handle == 0 || object.handle > most_handles) return false;
    const CapturedMemory& memory = capture.memory[object.memory];
    if (object.texture.storage == TextureStorage::array) return memory.kind == MemoryKind::array;
    return memory.is_mapped() && object.offset < memory.bytes && is_valid(object.texture.shape);
}

bool overlaps(const std::vector<CapturedMemory>& all) {
    std::vector<std::pair<std::uint64_t, std::uint64_t>> ranges;
    for (const CapturedMemory& memory : all)
        if (memory.is_mapped()) ranges.emplace_back(memory.address, memory.address + memory.bytes);
    std::ranges::sort(ranges);
    return std::ranges::adjacent_find(ranges, [](const auto& a, const auto& b) { return a.second > b.first; }) !=
           ranges.end();
}

}  // namespace

std::optional<std::uint64_t> CaptureOrigin::usual_ns() const {
    constexpr std::uint64_t cold_start_ns = 10'000;
    if (!time_ns || !repeat_ns) return time_ns;
    const auto [shorter, longer] = std::minmax(*time_ns, *repeat_ns);
    return longer - shorter > std::max(shorter / 4, cold_start_ns) ? time_ns : repeat_ns;
}

std::string Capture::kernel() const {
    return without_parameters(readable_signature(symbol));
}

std::uint64_t Capture::memory_bytes() const {
    std::uint64_t bytes = 0;
    for (const CapturedMemory& each : memory) bytes += each.bytes;
    return bytes;
}

Result<> check_capture(const Capture& capture) {
    constexpr std::size_t max_parameter_bytes = 32'764;
    constexpr std::uint64_t max_cubin_bytes = std::uint64_t{1} << 30U;
    if (capture.symbol.empty() || capture.cubin_bytes == 0 || capture.cubin_bytes > max_cubin_bytes)
        return bad_input("It names no kernel.");
    const LaunchConfig& config = capture.config;
    if (config.grid.volume() == 0 || config.block.volume() == 0 || config.cluster.value_or(Dim3{}).volume() == 0 ||
        config.shared_bytes < 0 || !check_block(config.block) || !check_grid(config) || capture.multiprocessors == 0)
        return bad_input("Its launch configuration is not valid.");
    if (join(capture.parameters, "").size() > max_parameter_bytes || std::ranges::contains(capture.parameters, ""))
        return bad_input("Its parameters are not a kernel's.");
    if (capture.memory.size() > max_captured_allocations)
        return bad_input(fmt("It has more than the limit of {} allocations.", format_number(max_captured_allocations)));
    for (std::size_t i = 0; i < capture.memory.size(); ++i)
        if (!is_valid(capture, i)) return bad_input(fmt("Its allocation {} is not valid.", i));
    if (capture.in_program && capture.in_program->siblings.size() > max_recorded_launches)
        return bad_input("It names too many other launches.");
    if (overlaps(capture.memory)) return bad_input("Its allocations overlap.");
    if (!std::ranges::all_of(capture.textures, [&](const CapturedTexture& each) { return is_valid(capture, each); }))
        return bad_input("One of its texture objects is not valid.");
    return {};
}

}  // namespace spillway
