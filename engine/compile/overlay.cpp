#include "engine/compile/overlay.hpp"

#include <algorithm>

#include "engine/base/text.hpp"

namespace spillway {
namespace {

/// Each path by which the headers reach the file; links can make several.
std::vector<fs::path> paths_to(const fs::path& file, const std::vector<Header>& headers) {
    std::vector<fs::path> paths;
    std::error_code error;
    for (const Header& header : headers)
        if (fs::equivalent(header.path, file, error)) paths.push_back(header.path);
    return paths;
}

fs::path mirrored(const fs::path& root, const fs::path& path) {
    return root / fs::absolute(path).lexically_normal().relative_path();
}

/// Makes real folders down to the mirror of `file`, fills them with links to all else, and leaves its place empty.
/// Writing there can then not reach the user's files through a link.
Result<> clear_place(const fs::path& root, const fs::path& file) {
    std::error_code error;
    fs::path real = "/";
    for (const fs::path& step : fs::absolute(file).lexically_normal().relative_path()) {
        fs::create_directory(mirrored(root, real), error);
        for (const auto& entry : fs::directory_iterator(real, error))
            fs::create_symlink(entry, mirrored(root, entry), error);
        real /= step;
        if (fs::is_symlink(mirrored(root, real), error) && !fs::remove(mirrored(root, real), error))
            return fail(ErrorKind::failed, fmt("Cannot work in {}: {}.", root.string(), error.message()));
    }
    return {};
}

Result<> put_in_mirror(const fs::path& root, const fs::path& file, std::string_view text,
                       const std::vector<Header>& headers) {
    const auto aliases = paths_to(file, headers);
    for (const fs::path& alias : aliases) SPILLWAY_TRY(clear_place(root, alias));
    SPILLWAY_TRY(clear_place(root, file));
    SPILLWAY_TRY(write_file(mirrored(root, file), text, Sync::no));
    std::error_code error;
    for (const fs::path& alias : aliases) {
        if (mirrored(root, alias) == mirrored(root, file)) continue;
        fs::remove(mirrored(root, alias), error);
        fs::create_symlink(mirrored(root, file), mirrored(root, alias), error);
    }
    return {};
}

Result<CompileJob> mirror_job(const CompileJob& job, const fs::path& root, const std::vector<Header>& headers) {
    for (const auto& [path, text] : job.source.edited_headers) SPILLWAY_TRY(put_in_mirror(root, path, text, headers));
    SPILLWAY_TRY(
        put_in_mirror(root, job.source.path, fmt("#line 1 \"{}\"\n{}", unit_path(job), job.source.text), headers));
    CompileJob seen = job;
    seen.precompiles = false;
    seen.source = {mirrored(root, job.source.path), fmt("#include \"{}\"\n", job.source.path.filename().string())};
    for (auto* folders : {&seen.options.include_folders, &seen.options.system_folders})
        for (fs::path& folder : *folders) folder = mirrored(root, folder);
    for (std::string& header : seen.options.pre_includes)
        if (header.starts_with('/')) header = mirrored(root, header);
    return seen;
}

/// Makes the output speak of the real files.
Result<> leave_mirror(CompilerOutput& output, const CompileJob& job, const std::string& root) {
    const auto is_edited = [&](const fs::path& path) {
        return std::ranges::contains(job.source.edited_headers, path, &EditedHeader::path);
    };
    output.log = replace_all(output.log, root, "");
    std::erase_if(output.headers, [&](const LineFile& header) { return header.name == unit_path(job); });
    for (LineFile& header : output.headers) {
        if (is_edited(header.path))
            return bad_input(
                fmt("{} is included by an absolute path or through a link, so its unsaved text cannot be "
                    "compiled. Save it.",
                    header.path));
        header.path = real_path(replace_all(header.path, root, ""));
    }
    if (!output.dependencies) return {};
    for (Dependency& dependency : *output.dependencies) {
        const bool is_copy = real_path(dependency.path).native().starts_with(root);
        dependency.path = replace_all(dependency.path, root, "");
        if (is_copy) dependency = dependency_on(dependency.path);
    }
    return {};
}

}  // namespace

Result<CompilerOutput> run_with_edits(Backend backend, const CompileJob& job, Product product,
                                      const std::vector<Header>& headers) {
    if (job.source.edited_headers.empty() && paths_to(job.source.path, headers).empty()) return backend(job, product);
    SPILLWAY_LET(scratch, TempFolder::create());
    const fs::path root = real_path(scratch.path());
    SPILLWAY_LET(seen, mirror_job(job, root, headers));
    SPILLWAY_LET(output, backend(seen, product));
    SPILLWAY_TRY(leave_mirror(output, job, root));
    return std::move(output);
}

}  // namespace spillway
