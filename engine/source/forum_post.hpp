#pragma once

#include <string>
#include <string_view>

/// A forum post that was pasted whole has sentences, code tags and compiler output around its code.
namespace spillway {

/// The first line that is a sentence or has a code tag; 0 if the text is not such a post.
[[nodiscard]] int first_prose_line(std::string_view text);

/// The text with blanks in place of all that is not code, so that offsets and lines stay.
[[nodiscard]] std::string with_prose_blanked(std::string_view text);

[[nodiscard]] std::string only_code(std::string_view text);

}  // namespace spillway
