#include "engine/compile/overlay.hpp"

#include "engine/base/text.hpp"

namespace spillway {
namespace {

/// Each path by which the headers reach the source; links can make several.
std::vector<fs::path> paths_back(const CompileJob& job) {
    std::vector<fs::path> paths;
    std::error_code error;
    for (const Header& header : local_headers(job.source, job.options.include_folders))
        if (fs::equivalent(header.path, job.source.path, error)) paths.push_back(header.path);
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

}  // namespace

bool includes_itself(const CompileJob& job) {
    return !paths_back(job).empty();
}

Result<CompileJob> overlaid(const CompileJob& job, const fs::path& root) {
    const auto aliases = paths_back(job);
    for (const fs::path& alias : aliases) SPILLWAY_TRY(clear_place(root, alias));
    SPILLWAY_TRY(clear_place(root, job.source.path));

    CompileJob seen = job;
    seen.source = {mirrored(root, job.source.path), fmt("#include \"{}\"\n", job.source.path.filename().string())};
    for (fs::path& include : seen.options.include_folders) include = mirrored(root, include);
    SPILLWAY_TRY(write_file(seen.source.path, fmt("#line 1 \"{}\"\n{}", unit_path(job.source), job.source.text)));
    std::error_code error;
    for (const fs::path& alias : aliases) {
        if (mirrored(root, alias) == seen.source.path) continue;
        fs::remove(mirrored(root, alias), error);
        fs::create_symlink(seen.source.path, mirrored(root, alias), error);
    }
    return seen;
}

}  // namespace spillway
