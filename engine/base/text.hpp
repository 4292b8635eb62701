#pragma once

#include <charconv>
#include <cstdint>
#include <format>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace spillway {

[[nodiscard]] std::string vfmt(std::string_view pattern, std::format_args arguments);

/// `std::format`, with the formatting machinery compiled once instead of in every file.
template <class... Arguments>
[[nodiscard]] std::string fmt(std::format_string<const Arguments&...> pattern, const Arguments&... arguments) {
    return vfmt(pattern.get(), std::make_format_args(arguments...));
}

[[nodiscard]] std::string_view trim(std::string_view text);
[[nodiscard]] std::vector<std::string_view> split(std::string_view text, char separator);
/// Splits at commas outside brackets and trims each part: "a, max(b, c)" has two. Blank text has none.
[[nodiscard]] std::vector<std::string> split_list(std::string_view text);
[[nodiscard]] std::string join(const std::vector<std::string>& parts, std::string_view separator);
[[nodiscard]] std::string replace_all(std::string_view text, std::string_view from, std::string_view to);
[[nodiscard]] std::string lower_case(std::string_view text);

/// Writes control characters as \u001b and the like, so that a terminal shows them and does not obey them. Those in
/// `kept` stay.
[[nodiscard]] std::string escape_controls(std::string_view text, std::string_view kept = {});
/// Newlines count as that too. It is quick enough for megabytes.
[[nodiscard]] bool is_printable_ascii(std::string_view text);

/// What follows the first `marker`; empty if there is none.
[[nodiscard]] std::string_view after(std::string_view text, std::string_view marker);
/// What precedes the first `marker`; all of the text if there is none.
[[nodiscard]] std::string_view before(std::string_view text, std::string_view marker);

/// A line of the text, counted from 1, without its indent; empty if there is no such line.
[[nodiscard]] std::string line_of(std::string_view text, int number);

[[nodiscard]] bool is_identifier_char(char c);
[[nodiscard]] bool is_identifier(std::string_view text);

/// The integer that is all of `text`.
template <class T = int>
[[nodiscard]] std::optional<T> to_integer(std::string_view text, int base = 10) {
    T value{};
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, base);
    if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
    return value;
}

/// The unsigned integer that `text` starts with, after any blanks.
[[nodiscard]] std::optional<int> leading_integer(std::string_view text);

/// Reads "30s", "5min" or "2h", up to a million seconds.
[[nodiscard]] std::optional<double> parse_seconds(std::string_view text);

/// The candidate that `word` is most likely a slip for.
[[nodiscard]] std::optional<std::string> nearest(std::string_view word, const std::vector<std::string>& candidates);

/// "34,764" or "3.95": four significant digits, never fewer than the whole part has.
[[nodiscard]] std::string format_number(double value);
/// "1,480 B", "8 KiB", "1.5 GiB".
[[nodiscard]] std::string format_bytes(std::uint64_t bytes);
/// Never in KiB, so that a frame and its spills are easy to compare.
[[nodiscard]] std::string format_plain_bytes(double bytes);
/// "37.5%" for 0.375.
[[nodiscard]] std::string format_percent(double fraction);
/// "1 launch", "3 launches".
[[nodiscard]] std::string count_of(std::uint64_t count, std::string_view one, std::string_view many);

}  // namespace spillway
