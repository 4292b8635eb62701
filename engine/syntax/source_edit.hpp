#pragma once

#include <span>

#include "engine/source/outline.hpp"
#include "engine/syntax/tree.hpp"

namespace spillway {

/// New text for some bytes of a file's text.
struct SourceEdit {
    fs::path file;
    std::size_t begin = 0;
    std::size_t end = 0;
    std::string text;

    bool operator==(const SourceEdit&) const = default;
};

[[nodiscard]] SourceEdit replace(SyntaxNode node, std::string text);
[[nodiscard]] SourceEdit insert_before(SyntaxNode node, std::string text);
[[nodiscard]] SourceEdit insert_after(SyntaxNode node, std::string text);

/// Whether any two change the same bytes.
[[nodiscard]] bool have_conflict(std::span<const SourceEdit> edits);

/// Those of one file, in the order of the text. Insertions at one place keep their order.
[[nodiscard]] std::vector<SourceEdit> edits_of(const fs::path& file, std::span<const SourceEdit> edits);

/// `text` is what the file holds from `offset` on. The edits must be that file's, in order and without a conflict.
[[nodiscard]] std::string with_edits(std::string_view text, std::span<const SourceEdit> edits, std::size_t offset = 0);

[[nodiscard]] Result<Source> with_edits(Source source, std::span<const SourceEdit> edits);

}  // namespace spillway
