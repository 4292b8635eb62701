#include "engine/job/revision.hpp"

#include "engine/base/text.hpp"
#include "engine/source/text_file.hpp"
#include "engine/syntax/python_source.hpp"
#include "engine/system/process.hpp"

namespace spillway {

namespace {

Result<Finished> git_beside(const fs::path& file, std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), {"git", "-C", real_path(file).parent_path()});
    return run({.arguments = std::move(arguments), .error_log = "/dev/null"}, Seconds(60));
}

/// None if the commit lacks it.
Result<std::optional<std::string>> text_in(const std::string& commit, const fs::path& file) {
    SPILLWAY_LET(shown,
                 git_beside(file, {"cat-file", "blob", fmt("{}:./{}", commit, real_path(file).filename().string())}));
    if (shown.status != 0) return std::nullopt;
    return decode_text(shown.output).transform([](const TextFile& decoded) { return std::optional(decoded.text); });
}

}  // namespace

Result<Job> at_revision(Job job, const std::string& revision) {
    if (!find_on_path("git"))
        return fail(ErrorKind::missing, "Reading a revision takes git, which is not on the PATH.");
    SPILLWAY_LET(parsed,
                 git_beside(job.source.path, {"rev-parse", "--verify", "--end-of-options", revision + "^{commit}"}));
    if (parsed.status != 0)
        return bad_input(fmt(
            "'{}' is no revision of a git repository that holds {}. Name a branch, a tag or a commit, such as HEAD~1.",
            revision, job.source.path.filename().string()));
    const std::string commit(trim(parsed.output));
    SPILLWAY_LET(text, text_in(commit, job.source.path));
    job.source.text = compiled_text(job.source.path, text.value_or(""));
    // A header of that time may lead to others.
    std::set<fs::path> seen;
    // Only a header that is found through an include folder can be given another text.
    const auto headers = [&] {
        Source including = job.source;
        for (const std::string& name : job.options.pre_includes) including.text += fmt("\n#include \"{}\"", name);
        return local_headers(including, job.options.include_folders);
    };
    const auto is_named_in_full = [&](const fs::path& header) {
        const auto names_it = [&](const Header& other) {
            return header_text(job.source, other.path).value_or("").contains(header.native());
        };
        return job.source.text.contains(header.native()) || std::ranges::any_of(headers(), names_it) ||
               std::ranges::any_of(job.options.pre_includes, [&](const std::string& name) {
                   return fs::path(name).filename() == header.filename();
               });
    };
    for (bool has_more = true; std::exchange(has_more, false);)
        for (const Header& header : headers()) {
            if (!seen.insert(header.path).second) continue;
            SPILLWAY_LET(old, text_in(commit, header.path));
            if (!old || header_text(job.source, header.path).value_or("") == *old) continue;
            if (is_named_in_full(header.path))
                return bad_input(fmt(
                    "{} has changed since {}, and cannot be read from there, as it is pre-included or included by its "
                    "full path. Compare with a checkout of that revision.",
                    header.path.string(), revision));
            set_header_text(job.source, header.path, *old);
            has_more = true;
        }
    return job;
}

std::vector<fs::path> files_deleted_since(const fs::path& folder, const std::string& revision) {
    const auto listed =
        run({.arguments = {"git", "-C", folder, "ls-tree", "-rz", "--name-only", "--end-of-options", revision},
             .error_log = "/dev/null"},
            Seconds(60));
    std::vector<fs::path> files;
    for (const auto name : std::views::split(listed ? std::string_view(listed->output) : "", '\0'))
        if (fs::path file = real_path(folder) / std::string_view(name); !name.empty() && !is_file(file))
            files.push_back(std::move(file));
    return files;
}

}  // namespace spillway
