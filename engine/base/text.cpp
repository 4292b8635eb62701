#include "engine/base/text.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <numeric>

#include "engine/base/byte_scan.hpp"

namespace spillway {
namespace {

std::size_t edit_distance(std::string_view a, std::string_view b) {
    std::vector<std::size_t> row(b.size() + 1);
    std::ranges::iota(row, std::size_t{0});
    for (const char c : a) {
        std::size_t diagonal = row[0]++;
        for (std::size_t j = 1; j < row.size(); ++j) {
            const std::size_t replaced = diagonal + (c == b[j - 1] ? 0 : 1);
            diagonal = row[j];
            row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
        }
    }
    return row.back();
}

}  // namespace

std::string vfmt(std::string_view pattern, std::format_args arguments) {
    return std::vformat(pattern, arguments);
}

std::string_view trim(std::string_view text) {
    constexpr std::string_view blanks = " \t\r\n";
    const auto first = text.find_first_not_of(blanks);
    if (first == std::string_view::npos) return {};
    return text.substr(first, text.find_last_not_of(blanks) - first + 1);
}

std::vector<std::string_view> split(std::string_view text, char separator) {
    std::vector<std::string_view> parts;
    for (auto end = text.find(separator); end != std::string_view::npos; end = text.find(separator)) {
        parts.push_back(text.substr(0, end));
        text.remove_prefix(end + 1);
    }
    parts.push_back(text);
    return parts;
}

std::vector<std::string> split_list(std::string_view text) {
    std::vector<std::string> parts;
    if (trim(text).empty()) return parts;
    int depth = 0;
    std::size_t start = 0;
    for (std::size_t i = 0; i < text.size(); ++i) {
        if (text[i] == '(' || text[i] == '[') ++depth;
        if (text[i] == ')' || text[i] == ']') --depth;
        if (text[i] != ',' || depth > 0) continue;
        parts.emplace_back(trim(text.substr(start, i - start)));
        start = i + 1;
    }
    parts.emplace_back(trim(text.substr(start)));
    return parts;
}

std::string join(const std::vector<std::string>& parts, std::string_view separator) {
    std::string text;
    for (const auto& part : parts) {
        if (&part != &parts.front()) text += separator;
        text += part;
    }
    return text;
}

std::string replace_all(std::string_view text, std::string_view from, std::string_view to) {
    std::string result;
    for (auto at = text.find(from); !from.empty() && at != std::string_view::npos; at = text.find(from)) {
        result.append(text.substr(0, at)).append(to);
        text.remove_prefix(at + from.size());
    }
    return result.append(text);
}

std::string lower_case(std::string_view text) {
    std::string result(text);
    for (char& c : result) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
    return result;
}

bool is_printable_ascii(std::string_view text) {
    return !has_byte(text,
                     [](unsigned char c) { return static_cast<unsigned char>(c - ' ') > '~' - ' ' && c != '\n'; });
}

std::string escape_controls(std::string_view text, std::string_view kept) {
    std::string result;
    result.reserve(text.size());
    for (std::size_t i = 0; i < text.size(); ++i) {
        const auto byte = [&](std::size_t at) { return at < text.size() ? static_cast<unsigned char>(text[at]) : 0U; };
        const bool is_c1 = byte(i) == 0xC2 && (byte(i + 1) & 0xE0U) == 0x80;  // two bytes in UTF-8
        if (is_c1 || ((byte(i) < 0x20 || byte(i) == 0x7F) && !kept.contains(text[i])))
            result += fmt("\\u{:04x}", byte(is_c1 ? ++i : i));
        else
            result += text[i];
    }
    return result;
}

std::string_view after(std::string_view text, std::string_view marker) {
    const auto at = text.find(marker);
    return at == std::string_view::npos ? std::string_view() : text.substr(at + marker.size());
}

std::string_view before(std::string_view text, std::string_view marker) {
    return text.substr(0, text.find(marker));
}

std::string line_of(std::string_view text, int number) {
    for (int line = 1; line < number && !text.empty(); ++line) text = after(text, "\n");
    return number < 1 ? "" : std::string(trim(before(text, "\n")));
}

bool is_identifier_char(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_';
}

bool is_identifier(std::string_view text) {
    return !text.empty() && (text[0] < '0' || text[0] > '9') && std::ranges::all_of(text, is_identifier_char);
}

std::optional<int> leading_integer(std::string_view text) {
    text = trim(text);
    return to_integer(text.substr(0, text.find_first_not_of("0123456789")));
}

std::optional<double> parse_seconds(std::string_view text) {
    double amount = 0;
    const char* end = std::from_chars(text.data(), text.data() + text.size(), amount).ptr;
    for (const auto& [unit, seconds] : {std::pair{"s", 1}, {"min", 60}, {"m", 60}, {"h", 3600}})
        if (trim(text.substr(end - text.data())) == unit && amount > 0 && amount * seconds <= 1e6)
            return amount * seconds;
    return std::nullopt;
}

std::optional<std::string> nearest(std::string_view word, const std::vector<std::string>& candidates) {
    constexpr std::size_t longest = 200;  // a distance takes the product of two lengths to find
    if (word.size() > longest) return std::nullopt;
    std::optional<std::string> best;
    std::size_t best_distance = std::max<std::size_t>(3, (word.size() / 3) + 1);
    for (const auto& candidate : candidates) {
        if (candidate.size() > longest) continue;
        const auto distance = edit_distance(lower_case(word), lower_case(candidate));
        if (distance >= best_distance) continue;
        best = candidate;
        best_distance = distance;
    }
    return best;
}

std::string format_number(double value) {
    const double size = std::abs(value);
    if (!std::isfinite(value) || (size != 0 && size < 1e-4) || size >= 1e15) return fmt("{:.4g}", value);
    const int decimals = size == 0 ? 0 : std::max(0, 3 - static_cast<int>(std::floor(std::log10(size))));
    std::string text = fmt("{:.{}f}", size, decimals);
    if (decimals > 0) {
        text.erase(text.find_last_not_of('0') + 1);
        if (text.ends_with('.')) text.pop_back();
    }
    for (auto at = before(text, ".").size(); at > 3; at -= 3) text.insert(at - 3, ",");
    return value < 0 ? "-" + text : text;
}

std::string format_plain_bytes(double bytes) {
    return format_number(bytes) + " B";
}

std::string format_bytes(std::uint64_t bytes) {
    const auto size = static_cast<double>(bytes);
    if (bytes >= 1U << 30U) return format_number(size / (1U << 30U)) + " GiB";
    if (bytes >= 1U << 20U) return format_number(size / (1U << 20U)) + " MiB";
    if (bytes > 0 && bytes % 1024 == 0) return format_number(size / 1024) + " KiB";
    return format_number(size) + " B";
}

std::string format_percent(double fraction) {
    if (fraction > 0 && fraction < 0.0005) return "<0.1%";
    return format_number(std::round(fraction * 1000) / 10) + "%";
}

std::string count_of(std::uint64_t count, std::string_view one, std::string_view many) {
    return fmt("{} {}", format_number(static_cast<double>(count)), count == 1 ? one : many);
}

}  // namespace spillway
