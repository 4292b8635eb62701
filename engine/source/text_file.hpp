#pragma once

#include <string>
#include <string_view>

#include "engine/base/result.hpp"
#include "engine/system/files.hpp"

namespace spillway {

enum class Encoding { utf8, utf16_le, utf16_be, latin1 };
enum class LineEnd { lf, crlf, cr };

/// How a file's text was stored, so that saving can store it the same way.
struct TextFormat {
    Encoding encoding = Encoding::utf8;
    bool byte_order_mark = false;
    LineEnd line_end = LineEnd::lf;
    bool operator==(const TextFormat&) const = default;
};

struct TextFile {
    std::string text;  // UTF-8 with no mark, lines ended by LF
    TextFormat format;
};

inline constexpr std::size_t max_text_bytes = 8U << 20U;

[[nodiscard]] Result<TextFile> decode_text(std::string_view bytes);
/// Fails if the encoding has no place for one of the characters.
[[nodiscard]] Result<std::string> encode_text(std::string_view text, const TextFormat& format);

[[nodiscard]] Result<TextFile> read_text_file(const fs::path& path, std::size_t max_bytes = max_text_bytes);

/// "UTF-8", "UTF-16LE, CRLF".
[[nodiscard]] std::string describe(const TextFormat& format);

}  // namespace spillway
