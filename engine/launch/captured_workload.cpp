#include "engine/launch/captured_workload.hpp"

#include <cstring>
#include <map>
#include <set>

#include "engine/base/text.hpp"
#include "engine/source/kernel_name.hpp"

namespace spillway {
namespace {

/// What starts at some place in memory.
struct Pointee {
    std::string name;
    const Type* type = nullptr;  // of its elements; null if that is not known
};

/// What the pointer that lies `offset` bytes into a value of this type points at.
Pointee pointee_at(const Type& type, std::uint64_t offset, const std::string& name) {
    if (type.kind == Type::Kind::pointer) return {name, offset == 0 ? &type.element() : nullptr};
    if (const std::size_t step = type.kind == Type::Kind::array ? type.element().bytes : 0; step > 0)
        return pointee_at(type.element(), offset % step, fmt("{}[{}]", name, offset / step));
    for (const Member& member : type.members)
        if (offset - member.offset < member.type.bytes)
            return pointee_at(member.type, offset - member.offset,
                              member.name.empty() ? name : name + "." + member.name);
    return {name};
}

class WorkloadMaker {
public:
    WorkloadMaker(const Capture& capture, const Signature& signature, const std::vector<Variable>& variables)
        : capture_(capture), variables_(variables), pointees_(capture.memory.size()) {
        std::map<std::uint64_t, std::size_t> by_end;
        for (std::size_t i = 0; i < capture.memory.size(); ++i)
            if (capture.memory[i].is_mapped()) by_end[capture.memory[i].address + capture.memory[i].bytes] = i;
        for_each_word(capture, [&](std::size_t index, std::size_t at, std::uint64_t word) {
            const auto found = by_end.upper_bound(word);
            if (found == by_end.end() || !capture.memory[found->second].holds(word)) return;
            const auto& parameters = signature.parameters;
            add(found->second, word,
                index < parameters.size() ? pointee_at(parameters[index].type, at, parameters[index].name)
                                          : Pointee{fmt("arg{}", index)});
        });
        for (std::size_t i = 0; i < capture.memory.size(); ++i) {
            const CapturedMemory& memory = capture.memory[i];
            if (memory.pointer) add(i, memory.pointer->value, follow(*memory.pointer));
            if (!memory.symbol.empty()) pointees_[i][0] = contents_of_variable(memory);
            pointees_[i].try_emplace(0, fmt("{}_{}",
                                            memory.kind == MemoryKind::array ? "array"
                                            : memory.pool                    ? "pool"
                                                                             : "allocation",
                                            i));
        }
    }

    std::vector<Buffer> buffers() {
        for (std::size_t i = 0; i < pointees_.size(); ++i)
            for (auto at = pointees_[i].begin(); at != pointees_[i].end(); ++at) {
                const auto next = std::next(at);
                add_buffers(i, at->first, next == pointees_[i].end() ? capture_.memory[i].bytes : next->first,
                            at->second);
            }
        return std::move(buffers_);
    }

private:
    /// Where several pointers lead to one place, the one that can write to it names it.
    void add(std::size_t memory, std::uint64_t address, Pointee pointee) {
        const auto rank = [](const Pointee& each) { return each.type == nullptr ? 0 : each.type->is_const ? 1 : 2; };
        const auto [known, is_new] = pointees_[memory].try_emplace(address - capture_.memory[memory].address, pointee);
        if (!is_new && rank(pointee) > rank(known->second)) known->second = std::move(pointee);
    }

    Pointee follow(const CapturedPointer& pointer) {
        const auto& [start, holder] = *std::prev(pointees_[pointer.holder].upper_bound(pointer.offset));
        holders_.emplace(pointer.holder, start);
        const std::uint64_t offset = pointer.offset - start;
        constexpr std::size_t longest_name = 100;  // a linked list's would grow with it
        if (holder.type == nullptr || holder.type->bytes == 0 || holder.name.size() > longest_name)
            return {fmt("allocation_{}", ++unnamed_ + capture_.memory.size())};
        const std::uint64_t step = holder.type->bytes;
        return pointee_at(*holder.type, offset % step, fmt("{}[{}]", holder.name, offset / step));
    }

    [[nodiscard]] const Variable* variable_for(const CapturedMemory& memory) const {
        const auto found = std::ranges::find(variables_, readable_signature(memory.symbol), &Variable::name);
        return found != variables_.end() && found->type.bytes == memory.bytes ? &*found : nullptr;
    }

    [[nodiscard]] Pointee contents_of_variable(const CapturedMemory& memory) const {
        const Variable* variable = variable_for(memory);
        if (variable == nullptr) return {readable_signature(memory.symbol)};
        return {variable->name, variable->type.kind == Type::Kind::array ? &variable->type.element() : &variable->type};
    }

    void add_buffers(std::size_t index, std::uint64_t start, std::uint64_t end, const Pointee& pointee) {
        const CapturedMemory& memory = capture_.memory[index];
        const Variable* variable = memory.symbol.empty() ? nullptr : variable_for(memory);
        const Type* type = pointee.type;
        Buffer buffer{.name = pointee.name,
                      .symbol = variable != nullptr ? variable->symbol : memory.symbol,
                      .is_constant = memory.kind == MemoryKind::constant,
                      .runs = {Run{}},
                      .count = end - start,
                      .fill = {.kind = FillKind::initial},
                      .captured = CapturedPlace{index, start, memory.symbol}};
        // The compiler may have put a table's values into the code of one build, and not of another.
        buffer.keeps_values = !memory.symbol.empty() && (variable == nullptr || variable->has_initializer);
        if (const int uses = ++name_uses_[buffer.name]; uses > 1) buffer.name += fmt("_{}", uses);
        buffer.captured->may_be_output = memory.kind != MemoryKind::constant && (type == nullptr || !type->is_const) &&
                                         !holders_.contains({index, start});
        const auto runs = type != nullptr ? runs_of(*type) : std::nullopt;
        const auto is_aligned = [&](const Run& run) {
            return ((memory.address + start + run.offset) | type->bytes) % size_of(run.scalar) == 0;
        };
        if (runs && type->bytes <= buffer.count && std::ranges::all_of(*runs, is_aligned)) {
            buffer.runs = *runs;
            buffer.element_bytes = type->bytes;
            buffer.count /= type->bytes;
            buffer.captured->is_typed = true;
        } else {
            set_element_type(buffer, Scalar::u32);
        }
        const std::uint64_t covered = start + buffer.bytes();
        buffers_.push_back(std::move(buffer));
        if (covered < end) add_buffers(index, covered, end, {pointee.name + "_rest"});
    }

    const Capture& capture_;
    const std::vector<Variable>& variables_;
    std::vector<std::map<std::uint64_t, Pointee>> pointees_;   // in each memory, by offset
    std::set<std::pair<std::size_t, std::uint64_t>> holders_;  // those that hold pointers
    std::size_t unnamed_ = 0;
    std::map<std::string, int> name_uses_;
    std::vector<Buffer> buffers_;
};

}  // namespace

Workload captured_workload(const Capture& capture, const std::filesystem::path& path, const Signature& signature,
                           const std::vector<Variable>& variables) {
    return {.buffers = WorkloadMaker(capture, signature, variables).buffers(),
            .capture = CaptureFile{capture.remote_path.empty() ? path : std::filesystem::path(capture.remote_path),
                                   capture.id}};
}

std::vector<Argument> captured_arguments(const Capture& capture, const std::vector<Buffer>& buffers) {
    std::vector<Argument> arguments;
    arguments.reserve(capture.parameters.size());
    for (const std::string& bytes : capture.parameters) arguments.push_back({bytes});
    for (std::size_t i = 0; i < buffers.size(); ++i) {
        if (!buffers[i].captured || buffers[i].symbol.empty()) continue;
        const CapturedMemory& variable = capture.memory.at(buffers[i].captured->memory);
        for_each_word(capture, [&](std::size_t index, std::size_t at, std::uint64_t word) {
            if (variable.address != 0 && variable.holds(word))
                arguments[index].addresses.push_back({at, i, word - variable.address});
        });
    }
    return arguments;
}

bool set_element_type(Buffer& buffer, Scalar scalar) {
    const std::uint64_t bytes = buffer.bytes();
    const std::size_t size = size_of(scalar);
    if ((bytes | buffer.captured->offset) % size != 0) return false;
    buffer.runs = {{.scalar = scalar}};
    buffer.element_bytes = size;
    buffer.count = bytes / size;
    return true;
}

}  // namespace spillway
