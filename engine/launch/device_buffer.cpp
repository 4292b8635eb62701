#include "engine/launch/device_buffer.hpp"

#include "engine/base/text.hpp"
#include "engine/launch/captured_workload.hpp"
#include "engine/launch/fill.hpp"

namespace spillway {
namespace {

constexpr std::size_t guard_bytes = std::size_t{64} * 1024;  // a multiple of any alignment
constexpr unsigned char guard_pattern = 0xA5;

Result<> copy(CUdeviceptr to, CUdeviceptr from, std::uint64_t bytes) {
    return check(driver().cuMemcpyDtoD(to, from, bytes), "Copying a buffer");
}

Result<> upload(CUdeviceptr to, std::string_view bytes) {
    return check(driver().cuMemcpyHtoD(to, bytes.data(), bytes.size()), "Filling a buffer");
}

std::string bytes_of_word(std::uint64_t word) {
    return {reinterpret_cast<const char*>(&word), sizeof word};
}

}  // namespace

Result<DeviceBuffer> DeviceBuffer::create(Buffer spec, std::uint64_t seed) {
    DeviceBuffer buffer;
    const std::uint64_t bytes = spec.bytes();
    if (spec.symbol.empty()) {
        SPILLWAY_LET(guarded, DeviceMemory::allocate(bytes + (2 * guard_bytes), spec.name));
        SPILLWAY_TRY(check(driver().cuMemsetD8(guarded.address(), guard_pattern, bytes + (2 * guard_bytes)),
                           "Filling a buffer"));
        buffer.address_ = guarded.address() + guard_bytes;
        buffer.guarded_ = std::move(guarded);
    }
    SPILLWAY_LET(input, DeviceMemory::allocate(bytes, "a copy of " + spec.name));
    const auto take = [&](std::uint64_t offset, std::string_view piece) {
        return upload(input.address() + offset, piece);
    };
    SPILLWAY_TRY(spec.fill.kind == FillKind::zeros
                     ? check(driver().cuMemsetD8(input.address(), 0, bytes), "Filling a buffer")
                     : fill_in_pieces(spec, seed, take));
    buffer.input_ = std::move(input);
    if (!spec.expected.empty()) {
        SPILLWAY_LET(wanted, DeviceMemory::allocate(bytes, "the expected " + spec.name));
        SPILLWAY_TRY(upload(wanted.address(), spec.expected));
        buffer.expected_output_ = std::move(wanted);
        buffer.has_expected_file_ = true;
    }
    spec.fill.bytes = std::string();
    spec.expected = std::string();
    buffer.spec_ = std::move(spec);
    SPILLWAY_TRY(buffer.make_access());
    return buffer;
}

Result<DeviceBuffer> DeviceBuffer::create_in(const CapturedMemory& memory, Buffer spec) {
    DeviceBuffer buffer;
    if (memory.kind == MemoryKind::array) {
        spec.fill.kind = FillKind::zeros;
        SPILLWAY_LET(array, CudaArray::create(memory.shape));
        SPILLWAY_LET(copy, create(std::move(spec), 0));
        copy.array_ = std::move(array);
        return std::move(copy);
    }
    SPILLWAY_LET(input, DeviceMemory::allocate(spec.bytes(), "a copy of " + spec.name));
    buffer.input_ = std::move(input);
    if (memory.is_mapped()) buffer.address_ = memory.address + spec.captured->offset;
    buffer.spec_ = std::move(spec);
    return buffer;
}

Result<> DeviceBuffer::make_access() {
    const auto& [texture, tensor_map, pointers] = spec_.access;
    if (texture && texture->storage == TextureStorage::array) {
        SPILLWAY_LET(array, CudaArray::create(texture->shape));
        array_ = std::move(array);
    }
    if (texture) {
        SPILLWAY_LET(object, TextureObject::create(*texture, array(), address_));
        parameter_ = bytes_of_word(texture_.emplace(object).handle());
    }
    if (tensor_map) {
        SPILLWAY_LET(encoded, encode_tensor_map(*tensor_map, spec_.runs.front().scalar, address_));
        parameter_ = encoded;
    }
    for (std::uint64_t i = 0; i < pointers; ++i) parameter_ += bytes_of_word(address_ + (spec_.bytes() / pointers * i));
    if (pointers == 0 && !(tensor_map && tensor_map->is_in_memory)) return {};
    SPILLWAY_LET(table, DeviceMemory::allocate(parameter_.size(), spec_.name));
    table_ = std::move(table);
    table_bytes_ = parameter_.size();
    return upload(table_.address(), std::exchange(parameter_, bytes_of_word(table_.address())));
}

std::string DeviceBuffer::parameter(std::uint64_t offset) const {
    return parameter_.empty() ? bytes_of_word(address_ + offset) : parameter_;
}

bool DeviceBuffer::reinterpret(Scalar scalar) {
    return address_ % size_of(scalar) == 0 && set_element_type(spec_, scalar);
}

Result<> DeviceBuffer::copy_array(ArrayCopy direction) const {
    return array() != nullptr ? array_.copy(direction, address_) : Result<>();
}

Result<> DeviceBuffer::attach(const Module& module) {
    if (spec_.symbol.empty()) return {};
    address_ = module.variable(spec_.symbol, spec_.bytes()).value_or(0);
    if (address_ == 0 && spec_.captured) address_ = module.variable(spec_.captured->symbol, spec_.bytes()).value_or(0);
    if (address_ != 0 && spec_.fill.kind == FillKind::initial) return copy(input_.address(), address_, spec_.bytes());
    return {};
}

Result<> DeviceBuffer::restore() const {
    if (address_ == 0) return {};
    SPILLWAY_TRY(copy(address_, input(), spec_.bytes()));
    return copy_array(ArrayCopy::into_array);
}

Result<> DeviceBuffer::keep_as_input() {
    spec_.fill.kind = FillKind::file;  // no longer whatever a module starts with
    return copy(input(), address_, spec_.bytes());
}

Result<> DeviceBuffer::keep_as_expected_output() {
    SPILLWAY_LET(wanted, duplicate("the reference's"));
    (second_ ? second_->expected_output : expected_output_) = std::move(wanted);
    return {};
}

Result<DeviceMemory> DeviceBuffer::duplicate(std::string_view whose) const {
    SPILLWAY_LET(memory, DeviceMemory::allocate(spec_.bytes(), fmt("{} {}", whose, spec_.name)));
    SPILLWAY_TRY(copy(memory.address(), address_, spec_.bytes()));
    return std::move(memory);
}

Result<> DeviceBuffer::check_guards() const {
    if (!guarded_) return {};
    SPILLWAY_LET(front, read(guarded_.address(), 0, guard_bytes));
    SPILLWAY_LET(back, read(address_, spec_.bytes(), guard_bytes));
    const auto report = [&](std::size_t reach, std::string_view where) {
        return fail(ErrorKind::failed,
                    fmt("The kernel wrote up to {} {} of '{}', which has {}. Fix the index, or raise its count.",
                        format_bytes(reach), where, spec_.name, count_of(spec_.count, "element", "elements")));
    };
    const auto pattern = static_cast<char>(guard_pattern);
    if (const auto last = back.find_last_not_of(pattern); last != std::string::npos)
        return report(last + 1, "past the end");
    if (const auto first = front.find_first_not_of(pattern); first != std::string::npos)
        return report(guard_bytes - first, "before the start");
    return {};
}

Result<std::string> DeviceBuffer::read(CUdeviceptr copy, std::uint64_t offset, std::uint64_t bytes) const {
    std::string contents(bytes, '\0');
    SPILLWAY_TRY(check(driver().cuMemcpyDtoH(contents.data(), copy + offset, bytes), "Reading " + spec_.name));
    return contents;
}

std::vector<std::string> arguments_with_addresses(const Call& call, const std::vector<DeviceBuffer>& buffers) {
    std::vector<std::string> arguments;
    for (const Argument& argument : call.arguments) {
        std::string& bytes = arguments.emplace_back(argument.bytes);
        for (const Address& slot : argument.addresses) {
            const std::string parameter = buffers.at(slot.buffer).parameter(slot.offset_in_buffer);
            bytes.replace(slot.offset, parameter.size(), parameter);
        }
    }
    return arguments;
}

}  // namespace spillway
