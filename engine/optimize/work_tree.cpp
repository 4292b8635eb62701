#include "engine/optimize/work_tree.hpp"

#include "engine/base/text.hpp"
#include "engine/optimize/patch.hpp"
#include "engine/system/shell.hpp"
#include "engine/system/user_program.hpp"
#include "engine/table/json_values.hpp"

namespace spillway {

namespace {

void mark_changed(const fs::path& file) {
    std::error_code error;
    fs::last_write_time(file, fs::file_time_type::clock::now(), error);
}

/// Until `visit` answers false.
void for_each_file(const fs::path& folder, const auto& visit) {
    std::error_code error;
    for (fs::recursive_directory_iterator entry(folder, fs::directory_options::skip_permission_denied, error);
         entry != fs::recursive_directory_iterator(); entry.increment(error))
        if (!entry->is_symlink(error) && entry->is_regular_file(error) && !visit(*entry)) return;
}

/// The folders above the copy hold links to their other entries, so that a path such as ../include still works.
Result<> copy_project(const fs::path& project, const fs::path& copy, const fs::path& root) {
    std::error_code error;
    fs::create_directories(copy.parent_path(), error);
    constexpr Seconds longest_copy{600};
    SPILLWAY_LET(copied, run({{"cp", "--archive", "--reflink=auto", "--", project, copy}}, longest_copy));
    if (copied.status != 0) return fail(ErrorKind::failed, "The folder could not be copied. " + copied.output);
    for (fs::path own = project.parent_path(), above = copy.parent_path(); above != root;
         own = own.parent_path(), above = above.parent_path())
        for (fs::directory_iterator entry(own, error); entry != fs::directory_iterator(); entry.increment(error))
            fs::create_symlink(entry->path(), above / entry->path().filename(), error);
    // So that the build compiles them again, and shows how.
    for_each_file(copy, [](const fs::directory_entry& entry) {
        if (entry.path().extension() == ".cu") mark_changed(entry.path());
        return true;
    });
    return {};
}

}  // namespace

bool is_inside(const fs::path& file, const fs::path& folder) {
    const fs::path relative = real_path(file).lexically_relative(folder);
    return !relative.empty() && *relative.begin() != "..";
}

std::string why_not_copied(const fs::path& folder, std::string_view build_command, const std::string& program) {
    constexpr std::uintmax_t most_bytes = std::uintmax_t{2} << 30U;
    const fs::path project = real_path(folder);
    const auto leaves_copy = [&](const std::string& word) {
        return word.contains(project.native()) || word.contains(folder.native()) || word.starts_with("..");
    };
    if (std::ranges::any_of(shell_words(build_command), leaves_copy))
        return "The build command has a path that would lead out of a copy of this folder.";
    if (fs::path(program).is_absolute() ? is_inside(program, project)
                                        : program.contains('/') && !is_inside(project / program, project))
        return "The program's path would lead out of a copy of this folder.";
    if (is_inside(fs::temp_directory_path(), project))
        return "This folder holds the temporary folder, where a copy would go.";
    std::string why;
    std::uintmax_t bytes = 0;
    for_each_file(project, [&](const fs::directory_entry& entry) {
        std::error_code error;
        bytes += entry.file_size(error);
        if (bytes > most_bytes) why = fmt("This folder holds more than {}.", format_bytes(most_bytes));
        if (entry.path().filename() == "CMakeCache.txt")
            why = fmt("{} is a CMake build folder, which cannot be moved.", entry.path().parent_path().string());
        return why.empty();
    });
    return why;
}

Result<std::unique_ptr<WorkTree>> WorkTree::create(const fs::path& project, BuildPlace place) {
    SPILLWAY_LET(temporary, TempFolder::create());
    const fs::path own = real_path(project);
    const fs::path root = real_path(temporary.path());
    const fs::path folder = place == BuildPlace::copy ? root / "copy" / own.relative_path() : own;
    if (place == BuildPlace::copy) SPILLWAY_TRY(copy_project(own, folder, root));
    std::error_code error;
    for (const char* name : {"bin", "commands"}) fs::create_directory(root / name, error);
    if (const auto nvcc = find_on_path("nvcc")) {
        SPILLWAY_TRY(
            write_file(root / "bin/nvcc",
                       fmt("#!/bin/sh\nprintf '%s\\0' \"$PWD\" {1} \"$@\" >{0}/$$\nexec {1} \"$@\"\n",
                           shell_quoted((root / "commands").native()), shell_quoted(fs::absolute(*nvcc).native())),
                       Sync::no));
        fs::permissions(root / "bin/nvcc", fs::perms::owner_all, error);
    }
    return std::make_unique<WorkTree>(own, folder, std::move(temporary));
}

WorkTree::~WorkTree() {
    std::ignore = restore();
}

bool WorkTree::holds(const fs::path& file) const {
    return is_inside(file, folder_);
}

Result<> WorkTree::build(const std::string& command, const std::stop_token& stop) {
    UserProgram shell{{"sh", "-c", command}, folder_, {{"PWD", folder_}}, Streams::collected};
    // In the user's own folder, a build system could note the path of our nvcc, which will be gone.
    if (folder_ != project_)
        shell.variables.emplace_back(
            "PATH", fmt("{}:{}", (temporary_.path() / "bin").string(), environment_variable("PATH").value_or("")));
    SPILLWAY_LET(finished, run_user_program(shell, stop));
    if (stop.stop_requested()) return cancelled();
    if (finished.end.status == 0) return {};
    return fail(ErrorKind::failed,
                fmt("The build command ended with status {}:\n{}", finished.end.status, trim(finished.output)));
}

Result<fs::path> WorkTree::write_database() const {
    Json entries = Json::array();
    for_each_file(temporary_.path() / "commands", [&](const fs::directory_entry& entry) {
        const std::string text = read_file(entry.path()).value_or("");
        std::vector words = split(text, '\0');
        std::erase(words, "");
        const bool is_all_cuda = std::ranges::contains(words, "cu") || std::ranges::contains(words, "-x=cu");
        for (const std::string_view word : words | std::views::drop(2))
            if (word.ends_with(".cu") || (is_all_cuda && (word.ends_with(".cpp") || word.ends_with(".cc"))))
                entries.push_back({{"directory", words[0]},
                                   {"file", word},
                                   {"arguments", std::vector(words.begin() + 1, words.end())}});
        return true;
    });
    if (entries.empty()) return fs::path();
    fs::path path = temporary_.path() / "compile_commands.json";
    return write_file(path, entries.dump(-1, ' ', false, Json::error_handler_t::replace), Sync::no).transform([&] {
        return path;
    });
}

Result<> WorkTree::patch(std::vector<FileChange> files, std::vector<fs::path> sources) {
    SPILLWAY_TRY(restore());
    // Its input ends only if we die without having ended it. It opens each backup before it says that it is ready,
    // since another run of Spillway may then clear our temporary folder away.
    Command restorer{{"sh", "-c", R"(trap '' HUP INT TERM
rest() { shift 2; hold "$@"; }
hold() { if [ $# = 0 ]; then echo; read -r _; else { rest "$@"; cat <&3 >"$2"; } 3<"$1"; fi; }
hold "$@")",
                      "sh"}};
    for (const FileChange& file : files) {
        const fs::path backup = temporary_.path() / fmt("backup-{}", restorer.arguments.size());
        SPILLWAY_TRY(write_file(backup, file.before));
        restorer.arguments.insert(restorer.arguments.end(), {backup, file.path});
    }
    SPILLWAY_TRY(check_unchanged(files));
    SPILLWAY_LET(process, Process::start(restorer));
    std::string ready;
    SPILLWAY_TRY(process.read(ready, deadline_in(Seconds(10)), {}));
    restorer_.emplace(std::move(process));
    patched_ = std::move(files);
    sources_ = std::move(sources);
    SPILLWAY_TRY(apply_changes(patched_));
    std::ranges::for_each(sources_, mark_changed);
    return {};
}

Result<> WorkTree::restore() {
    // What the user has saved over a patched file since is theirs.
    for (const FileChange& file : patched_)
        if (read_file(file.path).value_or("") == file.after) SPILLWAY_TRY(write_file(file.path, file.before));
    std::ranges::for_each(std::exchange(sources_, {}), mark_changed);
    patched_.clear();
    restorer_.reset();
    return {};
}

}  // namespace spillway
