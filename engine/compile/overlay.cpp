#include "engine/compile/overlay.hpp"

#include <algorithm>

#include "engine/base/text.hpp"

namespace spillway {

bool includes_itself(const CompileJob& job) {
    return std::ranges::contains(local_headers(job.source, job.options.include_folders), job.source.path,
                                 &Header::path);
}

Result<CompileJob> overlaid(const CompileJob& job, const fs::path& root) {
    const auto mirror = [&](const fs::path& path) { return root / path.lexically_normal().relative_path(); };
    std::error_code error;
    fs::path folder = job.source.path.root_path();
    for (const fs::path& step : job.source.path.relative_path()) {
        fs::create_directory(mirror(folder), error);
        for (const auto& entry : fs::directory_iterator(folder, error))
            if (entry.path().filename() != step) fs::create_symlink(entry, mirror(entry), error);
        folder /= step;
    }
    CompileJob seen = job;
    seen.source = {mirror(job.source.path), fmt("#include \"{}\"\n", job.source.path.filename().string())};
    for (fs::path& include : seen.options.include_folders) include = mirror(include);
    SPILLWAY_TRY(write_file(seen.source.path, fmt("#line 1 \"{}\"\n{}", unit_path(job.source), job.source.text)));
    return seen;
}

}  // namespace spillway
