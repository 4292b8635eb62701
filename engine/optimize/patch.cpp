#include "engine/optimize/patch.hpp"

#include "engine/base/text.hpp"
#include "engine/source/text_file.hpp"
#include "engine/syntax/python_source.hpp"
#include "engine/system/process.hpp"

namespace spillway {

namespace {

/// Edit by edit, since a file's lines need not all end alike.
Result<std::string> edited_bytes(std::string_view bytes, const TextFile& file, std::vector<SourceEdit> edits) {
    if (file.format.line_end == LineEnd::cr || file.format.encoding == Encoding::utf16_le ||
        file.format.encoding == Encoding::utf16_be)
        return encode_text(with_edits(file.text, edits), file.format);
    const TextFormat plain{file.format.encoding, false, file.format.line_end};
    const std::vector lines = split(bytes, '\n');
    const auto byte_offset = [&](std::size_t offset) -> Result<std::size_t> {
        const std::string_view text = std::string_view(file.text).substr(0, offset);
        const auto line = static_cast<std::size_t>(std::ranges::count(text, '\n'));
        SPILLWAY_LET(start, encode_text(text.substr(text.rfind('\n') + 1), line == 0 ? file.format : plain));
        if (line >= lines.size()) return bytes.size();
        return static_cast<std::size_t>(lines[line].data() - bytes.data()) + start.size();
    };
    for (SourceEdit& edit : edits) {
        SPILLWAY_LET(begin, byte_offset(edit.begin));
        SPILLWAY_LET(end, byte_offset(edit.end));
        SPILLWAY_LET(text, encode_text(edit.text, plain));
        edit = {edit.file, begin, end, text};
    }
    return with_edits(bytes, edits);
}

}  // namespace

SourceChange change_of(std::span<const KernelOptimization> kernels) {
    SourceChange all;
    for (const KernelOptimization& kernel : kernels) {
        std::ranges::copy(kernel.change.edits, std::back_inserter(all.edits));
        for (const EditedHeader& original : kernel.change.originals)
            if (!std::ranges::contains(all.originals, original.path, &EditedHeader::path))
                all.originals.push_back(original);
    }
    return all;
}

Result<std::vector<FileChange>> file_changes(const SourceChange& change) {
    std::vector<FileChange> files;
    for (const auto& [path, text] : change.originals) {
        const std::vector edits = edits_of(path, change.edits);
        const std::string bytes = read_file(path).value_or("");
        if (const auto file = decode_text(bytes); file && compiled_text(path, file->text) == text) {
            SPILLWAY_LET(stored, stored_edits(path, file->text, edits));
            SPILLWAY_LET(after, edited_bytes(bytes, *file, stored));
            files.emplace_back(path, bytes, std::move(after));
        } else {
            files.emplace_back(path, text, with_edits(text, edits));
        }
    }
    return files;
}

Result<std::string> patch_text(std::span<const FileChange> files, const fs::path& folder) {
    SPILLWAY_LET(temporary, TempFolder::create());
    std::string patch;
    for (const FileChange& file : files) {
        const std::string name = real_path(file.path).lexically_relative(real_path(folder));
        const std::string label = name.contains(' ') ? name + "\t" : name;
        SPILLWAY_TRY(write_file(temporary.path() / "a", file.before, Sync::no));
        SPILLWAY_TRY(write_file(temporary.path() / "b", file.after, Sync::no));
        SPILLWAY_LET(diff, run({{"env", "LC_ALL=C", "diff", "--text", "--unified", "--label", "a/" + label, "--label",
                                 "b/" + label, "a", "b"},
                                temporary.path()},
                               Seconds(30)));
        if (diff.status > 1)
            return fail(ErrorKind::missing, "The patch could not be written, as diff failed: " + diff.output);
        patch += diff.output;
    }
    return patch;
}

Result<> check_unchanged(std::span<const FileChange> files) {
    for (const FileChange& file : files)
        if (read_file(file.path).value_or("") != file.before)
            return fail(ErrorKind::failed,
                        fmt("{} has changed since it was measured, so nothing was applied. Optimize again.",
                            file.path.string()));
    return {};
}

Result<> apply_changes(std::span<const FileChange> files) {
    SPILLWAY_TRY(check_unchanged(files));
    for (const FileChange& file : files) SPILLWAY_TRY(write_file(file.path, file.after));
    return {};
}

}  // namespace spillway
