#include "engine/capture/capture_file.hpp"

#include <cstring>
#include <fstream>

#include <fcntl.h>
#include <unistd.h>
#include <zstd.h>

#include "engine/base/hash.hpp"
#include "engine/base/parallel.hpp"
#include "engine/base/text.hpp"
#include "engine/capture/capture_json.hpp"

namespace spillway {

struct BlockHeader {
    std::uint32_t stored_bytes = 0;
    std::uint32_t bytes = 0;
    std::uint64_t checksum = 0;
};

namespace {

constexpr std::string_view capture_magic = "SPILLWAYCAPTURE\n";
constexpr std::uint64_t max_description_bytes = std::uint64_t{16} << 20U;
/// This many blocks are compressed, or decompressed, at once.
constexpr std::size_t batch_blocks = 32;

template <class T>
std::string_view bytes_of(const T& value) {
    return {reinterpret_cast<const char*>(&value), sizeof value};
}

/// Covers the block's place and its capture too. The description, which holds the id, is block 0 and has id 0.
std::uint64_t checksum_of(std::string_view stored, std::uint64_t index, std::uint64_t id) {
    return hash_of(bytes_of(std::array{hash_of(stored), index, id}));
}

/// Fills the block up to `stored_bytes` with a frame that zstd skips. False if there is no room for one.
bool pad_block(std::string& block, std::uint32_t stored_bytes) {
    BlockHeader header;
    std::memcpy(&header, block.data(), sizeof header);
    const std::array<std::uint32_t, 2> skippable{ZSTD_MAGIC_SKIPPABLE_START, stored_bytes - header.stored_bytes - 8};
    if (header.stored_bytes + sizeof skippable > stored_bytes) return false;
    block.append(bytes_of(skippable)).append(skippable[1], '\0');
    header.stored_bytes = stored_bytes;
    header.checksum = checksum_of(std::string_view(block).substr(sizeof header), 0, 0);
    std::memcpy(block.data(), &header, sizeof header);
    return true;
}

void compress_block(std::string_view bytes, std::uint64_t index, std::uint64_t id, std::string& block) {
    constexpr int fastest_level = 1;
    block.resize_and_overwrite(
        sizeof(BlockHeader) + ZSTD_compressBound(bytes.size()), [&](char* data, std::size_t room) {
            char* frame = data + sizeof(BlockHeader);
            const std::size_t size =
                ZSTD_compress(frame, room - sizeof(BlockHeader), bytes.data(), bytes.size(), fastest_level);
            if (ZSTD_isError(size) != 0) return std::size_t{0};
            const BlockHeader header{static_cast<std::uint32_t>(size), static_cast<std::uint32_t>(bytes.size()),
                                     checksum_of({frame, size}, index, id)};
            std::memcpy(data, &header, sizeof header);
            return sizeof header + size;
        });
}

std::vector<std::string_view> blocks_of(std::string_view description, const CaptureContents& contents) {
    std::vector blocks{description};
    const auto add = [&](std::string_view bytes) {
        for (std::size_t at = 0; at < bytes.size(); at += capture_block_bytes)
            blocks.push_back(bytes.substr(at, capture_block_bytes));
    };
    add(contents.cubin);
    std::ranges::for_each(contents.before, add);
    std::ranges::for_each(contents.after, add);
    return blocks;
}

Result<> check_room(const fs::path& path, std::span<const std::string_view> blocks) {
    std::uint64_t needed = 0;
    for (const std::string_view block : blocks) needed += sizeof(BlockHeader) + ZSTD_compressBound(block.size());
    std::error_code error;
    const std::uint64_t available = fs::space(path.parent_path(), error).available;
    if (error || available >= needed) return {};
    return bad_input(fmt("The capture can take {}, and the disk has {} free. Make room, or choose another disk.",
                         format_bytes(needed), format_bytes(available)));
}

bool write_blocks(std::FILE* file, std::span<const std::string_view> blocks, std::uint64_t id, std::size_t room) {
    const auto put = [&](std::string_view bytes) {
        return !bytes.empty() && std::fwrite(bytes.data(), 1, bytes.size(), file) == bytes.size();
    };
    if (!put(capture_magic) || !put(bytes_of(capture_format))) return false;
    std::vector<std::string> batch;
    for (std::size_t first = 0; first < blocks.size(); first += batch_blocks) {
        batch.resize(std::min(batch_blocks, blocks.size() - first));
        parallel_for(batch.size(), [&](std::size_t i) {
            compress_block(blocks[first + i], first + i, first + i == 0 ? 0 : id, batch[i]);
        });
        if (first == 0 && !batch[0].empty()) pad_block(batch[0], batch[0].size() + room);
        if (!std::ranges::all_of(batch, put)) return false;
        sync_file_range(fileno(file), 0, 0, SYNC_FILE_RANGE_WRITE);  // the disk works while the next are compressed
    }
    return std::fflush(file) == 0;
}

std::unexpected<Error> cannot_write_capture() {
    return bad_input(
        fmt("Cannot write the capture: {}. Choose another folder or disk.", std::generic_category().message(errno)));
}

}  // namespace

Result<> write_capture(const fs::path& path, const Capture& capture, const CaptureContents& contents,
                       std::size_t room) {
    const std::string description = capture_json(capture);
    const auto blocks = blocks_of(description, contents);
    SPILLWAY_TRY(check_room(path, blocks));
    const int descriptor = ::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (descriptor < 0) return cannot_write_capture();
    const auto close = [](std::FILE* file) { std::fclose(file); };
    const std::unique_ptr<std::FILE, decltype(close)> file(fdopen(descriptor, "wb"));
    if (file && write_blocks(file.get(), blocks, capture.id, room)) return {};
    auto failure = cannot_write_capture();
    unlink(path.c_str());
    return failure;
}

Result<> update_description(const fs::path& path, const Capture& capture) {
    constexpr std::streamoff start = capture_magic.size() + sizeof capture_format;
    std::fstream file(path, std::ios::in | std::ios::out | std::ios::binary);
    BlockHeader header;
    file.seekg(start).read(reinterpret_cast<char*>(&header), sizeof header);
    std::string block;
    compress_block(capture_json(capture), 0, 0, block);
    if (!file || block.empty() || !pad_block(block, header.stored_bytes))
        return fail(ErrorKind::failed, fmt("{} has no room for a longer description.", path.string()));
    if (!file.seekp(start).write(block.data(), std::ssize(block)).flush()) return cannot_write_capture();
    return {};
}

Result<> move_capture(const fs::path& finished, const fs::path& path) {
    const int descriptor = ::open(finished.c_str(), O_RDONLY | O_CLOEXEC);
    const bool is_moved = descriptor >= 0 && fsync(descriptor) == 0 && std::rename(finished.c_str(), path.c_str()) == 0;
    Result<> moved = is_moved ? Result<>() : cannot_write_capture();
    ::close(descriptor);
    return moved;
}

struct CaptureReader::Block {
    BlockHeader header;
    std::uint64_t index = 0;
    std::string stored;
    std::string bytes;  // empty if it is damaged

    void decompress(std::uint64_t id) {
        const bool is_whole = checksum_of(stored, index, id) == header.checksum;
        bytes.resize_and_overwrite(is_whole ? header.bytes : 0, [&](char* data, std::size_t size) {
            return ZSTD_decompress(data, size, stored.data(), stored.size()) == size ? size : 0;
        });
    }
};

std::unexpected<Error> CaptureReader::damaged(std::string_view cause) const {
    return bad_input(fmt("{} is damaged. {} Capture the launch again.", path_.string(), cause));
}

Result<CaptureReader> CaptureReader::open(const fs::path& path) {
    auto input = is_file(path) ? std::make_unique<std::ifstream>(path, std::ios::binary) : nullptr;
    if (input && input->is_open()) return open(std::move(input), path);
    const auto unreadable = read_file(path, 0);  // which names the cause
    return bad_input(unreadable ? fmt("Cannot read {}.", path.string()) : unreadable.error().message);
}

Result<CaptureReader> CaptureReader::open(std::unique_ptr<std::istream> input, const fs::path& path) {
    CaptureReader reader(std::move(input), path);
    std::string magic(capture_magic.size(), '\0');
    std::uint32_t format = 0;
    reader.input_->read(magic.data(), std::ssize(magic)).read(reinterpret_cast<char*>(&format), sizeof format);
    if (magic != capture_magic)
        return bad_input(fmt("{} is not a capture. 'spillway capture -o' writes one.", path.string()));
    if (format > capture_format)
        return bad_input(fmt("{} has format {}, and this Spillway reads format {}. Use a newer Spillway.",
                             path.string(), format, capture_format));
    Block block;
    SPILLWAY_TRY(reader.read_stored(block, max_description_bytes));
    block.decompress(0);
    if (block.bytes.empty() || format == 0) return reader.damaged("A checksum does not match.");
    auto capture = parse_capture_json<Capture>(block.bytes);
    if (!capture) return reader.damaged(capture.error().message);
    if (const auto valid = check_capture(*capture); !valid) return reader.damaged(valid.error().message);
    reader.capture_ = std::move(*capture);
    return reader;
}

Result<> CaptureReader::read_stored(Block& block, std::uint64_t max_bytes) {
    block.index = blocks_read_++;
    if (!input_->read(reinterpret_cast<char*>(&block.header), sizeof block.header)) return damaged("It is cut short.");
    if (block.header.bytes > max_bytes || block.header.stored_bytes > ZSTD_compressBound(max_bytes))
        return damaged("A block has the wrong size.");
    block.stored.resize(block.header.stored_bytes);
    if (!input_->read(block.stored.data(), block.header.stored_bytes)) return damaged("It is cut short.");
    return {};
}

Result<> CaptureReader::read_blocks(std::span<const Place> places, const Take& take) {
    std::vector<Block> batch(std::min(batch_blocks, places.size()));
    for (; !places.empty(); places = places.subspan(batch.size())) {
        batch.resize(std::min(batch_blocks, places.size()));
        for (std::size_t i = 0; i < batch.size(); ++i) SPILLWAY_TRY(read_stored(batch[i], places[i].bytes));
        parallel_for(batch.size(), [&](std::size_t i) { batch[i].decompress(capture_.id); });
        for (std::size_t i = 0; i < batch.size(); ++i) {
            if (batch[i].bytes.size() != places[i].bytes) return damaged("A checksum does not match.");
            SPILLWAY_TRY(take(places[i].memory, places[i].offset, batch[i].bytes));
        }
    }
    return {};
}

/// Adds the memory's blocks to those `waiting`, and reads them when there are many: a size in the description is not
/// believed for longer than the file bears it out.
Result<> CaptureReader::read_whole(std::size_t memory, std::uint64_t bytes, std::vector<Place>& waiting,
                                   const Take& take) {
    for (std::uint64_t offset = 0; offset < bytes; offset += capture_block_bytes) {
        waiting.push_back({memory, offset, std::min(capture_block_bytes, bytes - offset)});
        if (waiting.size() == 64 * batch_blocks) SPILLWAY_TRY(read_blocks(std::exchange(waiting, {}), take));
    }
    return {};
}

Result<std::string> CaptureReader::read_cubin() {
    std::string cubin;
    const Take append = [&](std::size_t, std::uint64_t, std::string_view bytes) {
        cubin += bytes;
        return Result<>();
    };
    std::vector<Place> waiting;
    SPILLWAY_TRY(read_whole(0, capture_.cubin_bytes, waiting, append));
    SPILLWAY_TRY(read_blocks(waiting, append));
    return cubin;
}

Result<> CaptureReader::read_before(const Take& take) {
    std::vector<Place> waiting;
    for (std::size_t i = 0; i < capture_.memory.size(); ++i)
        SPILLWAY_TRY(read_whole(i, capture_.memory[i].bytes, waiting, take));
    return read_blocks(waiting, take);
}

Result<> CaptureReader::read_changes(const Take& take) {
    std::vector<Place> places;
    for (std::size_t i = 0; i < capture_.memory.size(); ++i)
        for (const std::uint64_t block : capture_.memory[i].changed_blocks) {
            const std::uint64_t offset = block * capture_block_bytes;
            places.push_back({i, offset, std::min(capture_block_bytes, capture_.memory[i].bytes - offset)});
        }
    return read_blocks(places, take);
}

fs::path sibling_path(const fs::path& capture, std::size_t index) {
    return index == 0 ? capture : capture.parent_path() / fmt("{}.{}.capture", capture.stem().string(), index + 1);
}

Result<Capture> read_capture(const fs::path& path) {
    return CaptureReader::open(path).transform([](const CaptureReader& reader) { return reader.capture(); });
}

}  // namespace spillway
