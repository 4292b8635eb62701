#include "engine/capture/reachable.hpp"

#include <algorithm>
#include <cstring>
#include <map>
#include <set>

#include <sys/mman.h>

#include "engine/base/text.hpp"

namespace spillway {
namespace {

class PointerSearch {
public:
    PointerSearch(Capture& capture, const ProgramMemory& program, std::uint64_t max_bytes,
                  std::vector<ReachableMemory::Bytes>& contents)
        : capture_(capture),
          program_(program),
          max_bytes_(max_bytes),
          contents_(contents),
          allocations_(program.allocations) {
        std::ranges::sort(allocations_, {}, &CapturedMemory::address);
        std::uint64_t highest = 0;
        const auto cover = [&](const auto& range) {
            lowest_ = std::min(lowest_, range.address);
            highest = std::max(highest, range.address + range.bytes);
            span_ = highest - lowest_;
        };
        std::ranges::for_each(allocations_, cover);
        std::ranges::for_each(program.pools, cover);
        for (const LiveTexture& texture : program.textures) textures_[texture.handle] = &texture;
    }

    Result<> run() {
        for (const CapturedMemory& variable : program_.variables) SPILLWAY_TRY(add(variable));
        for (const std::string& parameter : capture_.parameters)
            for (std::size_t at = 0; at + 8 <= parameter.size(); at += 4) {  // a packed struct aligns no further
                const std::uint64_t word = word_at(parameter, at);
                SPILLWAY_TRY(follow(allocation_at(word) != nullptr ? word : word - 1, std::nullopt));  // or an end
                if (textures_.contains(word)) SPILLWAY_TRY(add_texture(word));
            }
        for (const CapturedMemory& allocation : allocations_)
            if (allocation.pool) SPILLWAY_TRY(add_once(allocation, std::nullopt));
        for (std::size_t holder = 0; holder < contents_.size(); ++holder)
            if (capture_.memory[holder].kind != MemoryKind::array) SPILLWAY_TRY(search(holder));
        return {};
    }

    [[nodiscard]] std::vector<CapturedPointer> take_pool_pointers() { return std::move(pool_pointers_); }

private:
    static std::uint64_t word_at(std::string_view bytes, std::size_t offset) {
        std::uint64_t word = 0;
        std::memcpy(&word, bytes.data() + offset, sizeof word);
        return word;
    }

    Result<> search(std::size_t holder) {
        const std::string_view bytes = contents_[holder].view();
        const std::uint64_t last_handle = textures_.empty() ? 0 : textures_.rbegin()->first;
        for (std::size_t at = -capture_.memory[holder].address % 8; at + 8 <= bytes.size(); at += 8) {
            const std::uint64_t word = word_at(bytes, at);
            if (word - lowest_ < span_) SPILLWAY_TRY(follow(word, CapturedPointer{holder, at, word}));
            if (word - 1 < last_handle && textures_.contains(word)) SPILLWAY_TRY(add_texture(word));
        }
        return {};
    }

    [[nodiscard]] const CapturedMemory* allocation_at(std::uint64_t address) const {
        const auto next = std::ranges::upper_bound(allocations_, address, {}, &CapturedMemory::address);
        return next != allocations_.begin() && std::prev(next)->holds(address) ? &*std::prev(next) : nullptr;
    }

    /// These give the memory's index in the capture, or none if there is nothing that can be read.
    Result<std::optional<std::size_t>> follow(std::uint64_t address, const std::optional<CapturedPointer>& pointer) {
        const CapturedMemory* allocation = allocation_at(address);
        if (pointer &&
            std::ranges::any_of(program_.pools, [&](const MemoryRange& pool) { return pool.holds(address); }) &&
            pool_pages_.insert(address / gpu_page_bytes).second)
            pool_pointers_.push_back(*pointer);
        return allocation != nullptr ? add_once(*allocation, pointer) : std::nullopt;
    }

    Result<std::optional<std::size_t>> add_once(const CapturedMemory& memory,
                                                const std::optional<CapturedPointer>& pointer) {
        if (const auto known = indices_.find(memory.address); known != indices_.end()) return known->second;
        SPILLWAY_LET(index, add(memory));
        if (index) capture_.memory[*index].pointer = pointer;
        return indices_[memory.address] = index;
    }

    Result<std::optional<std::size_t>> add(const CapturedMemory& memory) {
        if (bytes_ + memory.bytes > max_bytes_)
            return bad_input(
                fmt("It can reach {} of memory or more, which is over the limit of {}. Give the program a "
                    "smaller problem, or raise --max-size.",
                    format_bytes(bytes_ + memory.bytes), format_bytes(max_bytes_)));
        if (capture_.memory.size() == max_captured_allocations)
            return bad_input(
                fmt("It can reach more than the limit of {} allocations.", format_number(max_captured_allocations)));
        ReachableMemory::Bytes contents(memory.bytes);
        if (!program_.read(memory, 0, contents.span())) return std::nullopt;
        bytes_ += memory.bytes;
        contents_.push_back(std::move(contents));
        capture_.memory.push_back(memory);
        return contents_.size() - 1;
    }

    Result<> add_texture(std::uint64_t handle) {
        const auto& [_, texture, address] = *textures_.extract(handle).mapped();
        const bool is_array = texture.storage == TextureStorage::array;
        const CapturedMemory array{MemoryKind::array, address, texture.shape.bytes(), {}, texture.shape};
        SPILLWAY_LET(index, is_array ? add_once(array, std::nullopt) : follow(address, std::nullopt));
        if (index) capture_.textures.push_back({handle, texture, *index, address - capture_.memory[*index].address});
        return {};
    }

    Capture& capture_;
    const ProgramMemory& program_;
    std::uint64_t max_bytes_;
    std::vector<ReachableMemory::Bytes>& contents_;
    std::vector<CapturedMemory> allocations_;
    std::uint64_t lowest_ = std::numeric_limits<std::uint64_t>::max();
    std::uint64_t span_ = 0;
    std::uint64_t bytes_ = 0;
    std::map<std::uint64_t, std::optional<std::size_t>> indices_;  // by address
    std::map<std::uint64_t, const LiveTexture*> textures_;         // that have not been met yet
    std::set<std::uint64_t> pool_pages_;
    std::vector<CapturedPointer> pool_pointers_;
};

}  // namespace

ReachableMemory::Bytes::Bytes(std::size_t size) : size_(size) {
    constexpr std::size_t huge_page = std::size_t{2} << 20U;
    void* data = nullptr;
    if (posix_memalign(&data, size >= huge_page ? huge_page : sizeof(void*), size) != 0) throw std::bad_alloc();
    if (size >= huge_page) madvise(data, size, MADV_HUGEPAGE);
    data_.reset(static_cast<char*>(data));
}

Result<ReachableMemory> ReachableMemory::read(Capture& capture, const ProgramMemory& program, std::uint64_t max_bytes) {
    ReachableMemory memory;
    capture.memory.clear();
    capture.textures.clear();
    PointerSearch search(capture, program, max_bytes, memory.before_);
    SPILLWAY_TRY(search.run());
    memory.pool_pointers_ = search.take_pool_pointers();
    std::ranges::sort(capture.textures, {}, &CapturedTexture::handle);
    return memory;
}

Result<> ReachableMemory::read_changes(Capture& capture, const ProgramMemory& program) {
    for (std::size_t i = 0; i < capture.memory.size(); ++i) {
        CapturedMemory& memory = capture.memory[i];
        const bool is_array = memory.kind == MemoryKind::array;
        const Bytes now(is_array ? memory.bytes : std::min(memory.bytes, capture_block_bytes));
        for (std::uint64_t block = 0; block < memory.blocks(); ++block) {
            const std::uint64_t offset = block * capture_block_bytes;
            const std::string_view old = before_[i].view().substr(offset, capture_block_bytes);
            if ((!is_array || block == 0) &&
                !program.read(memory, offset, now.span().first(is_array ? memory.bytes : old.size())))
                return fail(ErrorKind::failed, "Its memory could not be read after the launch.");
            const std::string_view present = now.view().substr(is_array ? offset : 0, old.size());
            if (present == old) continue;
            memory.changed_blocks.push_back(block);
            std::memcpy(after_.emplace_back(present.size()).span().data(), present.data(), present.size());
        }
    }
    return {};
}

CaptureContents ReachableMemory::contents(std::string_view cubin) const {
    CaptureContents all{cubin};
    for (const Bytes& bytes : before_) all.before.push_back(bytes.view());
    for (const Bytes& bytes : after_) all.after.push_back(bytes.view());
    return all;
}

}  // namespace spillway
