#pragma once

#include <functional>
#include <istream>
#include <memory>
#include <span>

#include "engine/capture/capture.hpp"
#include "engine/system/files.hpp"

/// The file NAME.capture. docs/capturing.md has its format.
namespace spillway {

inline constexpr std::uint32_t capture_format = 3;

/// What follows a capture's description, in this order.
struct CaptureContents {
    std::string_view cubin;
    std::vector<std::string_view> before;  // each memory, whole
    std::vector<std::string_view> after;   // each changed block of each
};

/// Makes a new file that only the user can read. Refuses first if the disk might not hold it, and leaves no part of
/// one. The description may later grow by `room` compressed bytes.
[[nodiscard]] Result<> write_capture(const fs::path& path, const Capture& capture, const CaptureContents& contents,
                                     std::size_t room = 256);

/// Writes the description of a finished capture again.
[[nodiscard]] Result<> update_description(const fs::path& path, const Capture& capture);

/// Puts a finished capture in the place of `path` in one step. The two must be on one file system.
[[nodiscard]] Result<> move_capture(const fs::path& finished, const fs::path& path);

/// Reads a capture from its start to its end: the cubin, then what was there before the launch, then what it changed.
class CaptureReader {
public:
    [[nodiscard]] static Result<CaptureReader> open(const fs::path& path);
    [[nodiscard]] static Result<CaptureReader> open(std::unique_ptr<std::istream> input, const fs::path& path);

    [[nodiscard]] const Capture& capture() const { return capture_; }

    using Take = std::function<Result<>(std::size_t memory, std::uint64_t offset, std::string_view bytes)>;
    [[nodiscard]] Result<std::string> read_cubin();
    [[nodiscard]] Result<> read_before(const Take& take);
    [[nodiscard]] Result<> read_changes(const Take& take);

private:
    struct Place {
        std::size_t memory = 0;
        std::uint64_t offset = 0;
        std::uint64_t bytes = 0;
    };
    struct Block;

    CaptureReader(std::unique_ptr<std::istream> input, fs::path path)
        : input_(std::move(input)), path_(std::move(path)) {}

    [[nodiscard]] Result<> read_stored(Block& block, std::uint64_t max_bytes);
    [[nodiscard]] Result<> read_blocks(std::span<const Place> places, const Take& take);
    [[nodiscard]] Result<> read_whole(std::size_t memory, std::uint64_t bytes, std::vector<Place>& waiting,
                                      const Take& take);
    [[nodiscard]] std::unexpected<Error> damaged(std::string_view cause) const;

    std::unique_ptr<std::istream> input_;
    fs::path path_;
    Capture capture_;
    std::uint64_t blocks_read_ = 0;
};

/// Where the other launches of a capture's kernel are: NAME.2.capture and NAME.3.capture. Index 0 is itself.
[[nodiscard]] fs::path sibling_path(const fs::path& capture, std::size_t index);

/// The description alone, which is quick whatever the capture's size.
[[nodiscard]] Result<Capture> read_capture(const fs::path& path);

}  // namespace spillway
