#include "engine/syntax/source_edit.hpp"

namespace spillway {

SourceEdit replace(SyntaxNode node, std::string text) {
    return {node.file().path(), node.begin(), node.end(), std::move(text)};
}

SourceEdit insert_before(SyntaxNode node, std::string text) {
    return {node.file().path(), node.begin(), node.begin(), std::move(text)};
}

SourceEdit insert_after(SyntaxNode node, std::string text) {
    return {node.file().path(), node.end(), node.end(), std::move(text)};
}

bool have_conflict(std::span<const SourceEdit> edits) {
    for (const SourceEdit& a : edits)
        for (const SourceEdit& b : edits)
            if (&a != &b && a.begin < b.end && b.begin < a.end && a.file == b.file) return true;
    return false;
}

std::vector<SourceEdit> edits_of(const fs::path& file, std::span<const SourceEdit> edits) {
    std::vector<SourceEdit> own;
    std::ranges::copy_if(edits, std::back_inserter(own), [&](const SourceEdit& edit) { return edit.file == file; });
    std::ranges::stable_sort(own, {}, [](const SourceEdit& edit) { return std::pair(edit.begin, edit.end); });
    return own;
}

std::string with_edits(std::string_view text, std::span<const SourceEdit> edits, std::size_t offset) {
    std::string edited;
    std::size_t copied = 0;
    for (const SourceEdit& edit : edits) {
        edited.append(text.substr(copied, edit.begin - offset - copied)).append(edit.text);
        copied = edit.end - offset;
    }
    return edited.append(text.substr(copied));
}

Result<Source> with_edits(Source source, std::span<const SourceEdit> edits) {
    std::set<fs::path> files;
    for (const SourceEdit& edit : edits) files.insert(edit.file);
    for (const fs::path& file : files)
        if (file == source.path) {
            source.text = with_edits(source.text, edits_of(file, edits));
        } else {
            SPILLWAY_LET(text, header_text(source, file));
            set_header_text(source, file, with_edits(text, edits_of(file, edits)));
        }
    return source;
}

}  // namespace spillway
