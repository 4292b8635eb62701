#include "engine/source/text_file.hpp"

#include <optional>

#include <iconv.h>

#include "engine/base/names.hpp"
#include "engine/base/text.hpp"

namespace spillway {
namespace {

constexpr std::string_view utf8_mark = "\xEF\xBB\xBF";
constexpr auto encoding_names = make_names<Encoding>({{Encoding::utf8, "UTF-8"},
                                                      {Encoding::utf16_le, "UTF-16LE"},
                                                      {Encoding::utf16_be, "UTF-16BE"},
                                                      {Encoding::latin1, "Latin-1"}});
constexpr auto line_ends = make_names<LineEnd>({{LineEnd::lf, "\n"}, {LineEnd::crlf, "\r\n"}, {LineEnd::cr, "\r"}});

std::string iconv_name(Encoding encoding) {
    // Files called Latin-1 are in practice Windows-1252, which adds curly quotes and dashes.
    return encoding == Encoding::latin1 ? "CP1252" : encoding_names[encoding];
}

std::optional<std::string> convert(std::string bytes, Encoding from, Encoding to) {
    iconv_t converter = iconv_open(iconv_name(to).c_str(), iconv_name(from).c_str());
    if (reinterpret_cast<std::intptr_t>(converter) == -1) return std::nullopt;
    std::string result(bytes.size() * 3, '\0');
    char* in = bytes.data();
    char* out = result.data();
    std::size_t in_left = bytes.size();
    std::size_t out_left = result.size();
    const std::size_t lost = iconv(converter, &in, &in_left, &out, &out_left);
    iconv_close(converter);
    if (lost != 0) return std::nullopt;
    result.resize(result.size() - out_left);
    return result;
}

/// UTF-16 shows by its mark, or by the zero byte that goes with a first character in ASCII.
Encoding wide_or_utf8(std::string_view bytes) {
    if (bytes.size() < 2) return Encoding::utf8;
    if (bytes.starts_with("\xFF\xFE") || (bytes[0] != 0 && bytes[1] == 0)) return Encoding::utf16_le;
    if (bytes.starts_with("\xFE\xFF") || (bytes[0] == 0 && bytes[1] != 0)) return Encoding::utf16_be;
    return Encoding::utf8;
}

}  // namespace

Result<TextFile> decode_text(std::string_view bytes) {
    TextFormat format{.encoding = wide_or_utf8(bytes)};
    auto text = convert(std::string(bytes), format.encoding, Encoding::utf8);
    if (!text && format.encoding == Encoding::utf8) {
        format.encoding = Encoding::latin1;
        text = convert(std::string(bytes), format.encoding, Encoding::utf8);
    }
    if (!text || text->contains('\0'))
        return bad_input("it is not text in UTF-8, UTF-16 or Latin-1. If it is text, save it as UTF-8.");
    format.byte_order_mark = text->starts_with(utf8_mark);
    if (format.byte_order_mark) text->erase(0, utf8_mark.size());
    if (const auto end = text->find_first_of("\r\n"); end != std::string::npos && (*text)[end] == '\r')
        format.line_end = text->compare(end, 2, "\r\n") == 0 ? LineEnd::crlf : LineEnd::cr;
    return TextFile{replace_all(replace_all(*text, "\r\n", "\n"), "\r", "\n"), format};
}

Result<std::string> encode_text(std::string_view text, const TextFormat& format) {
    std::string plain = replace_all(text, "\n", line_ends[format.line_end]);
    if (format.byte_order_mark) plain.insert(0, utf8_mark);
    if (auto bytes = convert(std::move(plain), Encoding::utf8, format.encoding)) return *bytes;
    return bad_input(fmt("The text has characters that {} cannot hold. Remove them, or save it as UTF-8.",
                         encoding_names[format.encoding]));
}

Result<TextFile> read_text_file(const fs::path& path, std::size_t max_bytes) {
    SPILLWAY_LET(bytes, read_file(path, max_bytes));
    auto file = decode_text(bytes);
    if (!file) return bad_input(fmt("Cannot read {}: {}", path.string(), file.error().message));
    return file;
}

std::string describe(const TextFormat& format) {
    std::string text = encoding_names[format.encoding];
    if (format.byte_order_mark && format.encoding == Encoding::utf8) text += " with BOM";
    if (format.line_end != LineEnd::lf) text += format.line_end == LineEnd::crlf ? ", CRLF" : ", CR";
    return text;
}

}  // namespace spillway
