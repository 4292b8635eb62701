#include "engine/listing/diff.hpp"

#include "app/cli/commands.hpp"
#include "app/cli/console.hpp"
#include "engine/base/text.hpp"
#include "engine/job/input.hpp"
#include "engine/report/project_json.hpp"
#include "engine/report/project_tables.hpp"
#include "engine/results/json.hpp"

namespace spillway::cli {
namespace {

/// The second is the first, but for what is said of it.
std::array<SourceRequest, 2> sources_of(const Arguments& arguments) {
    SourceRequest second = arguments.source;
    const SourceRequest& own = arguments.diff.second;
    for (const auto part : {&SourceRequest::file, &SourceRequest::kernel, &SourceRequest::variant, &SourceRequest::cap,
                            &SourceRequest::arch})
        if (!(own.*part).empty()) second.*part = own.*part;
    second.defines.insert(second.defines.end(), own.defines.begin(), own.defines.end());
    second.flags.insert(second.flags.end(), own.flags.begin(), own.flags.end());
    second.revision = own.revision;
    return {arguments.source, second};
}

bool has_two_sides(const Arguments& arguments) {
    const auto sides = sources_of(arguments);
    return !arguments.diff.second.file.empty() || !arguments.diff.second_toolkit.empty() || sides[0] != sides[1];
}

Result<Project> load_side(Engine& engine, const SourceRequest& side, bool has_revision, const std::stop_token& stop) {
    SPILLWAY_LET(request, engine.project_request({side.file}, side, std::nullopt, stop));
    request.reads_only_sources = has_revision;
    request.revision = side.revision;
    return engine.load_project(request, stop);
}

Result<int> diff_projects(const Arguments& arguments, Engine& first, Engine& second, const std::stop_token& stop) {
    const auto sides = sources_of(arguments);
    if (!has_two_sides(arguments)) return bad_input("Name a second build to compare this with.");
    const bool lists = arguments.inspect.ptx || arguments.inspect.sass;
    if (lists && (arguments.source.kernel.empty() || arguments.json))
        return bad_input(
            "Binaries and projects are compared by their resource usage. To compare listings too, name a kernel with "
            "--kernel, without --json.");
    // A project's listings are made from the files as they are now.
    const bool has_revision = !(sides[0].revision + sides[1].revision).empty();
    if (lists && has_revision)
        return bad_input("To compare a revision's listing, name the kernel's source file and one architecture.");
    for (const SourceRequest& side : sides)
        if (!side.revision.empty() && role_of(side.file) == InputRole::binary)
            return bad_input("A revision is read for sources only. Build both revisions, and name the two binaries.");
    SPILLWAY_LET(before, load_side(first, sides[0], has_revision, stop));
    SPILLWAY_LET(after, load_side(second, sides[1], has_revision, stop));
    const ProjectDiff diff = spillway::diff_projects(before, after);
    if (arguments.json) {
        write_diff_json(diff, before, after, print);
    } else {
        for (const Project* side : {&before, &after}) {
            tell_problems(*side);
            tell_not_judged(*side);
        }
        print(fmt("A  {}: {}\nB  {}: {}\n{}\n", side_name(sides[0]), describe_size(before), side_name(sides[1]),
                  describe_size(after), describe(diff)));
        if (!diff.changes.empty()) print("\n" + to_text(changes_table(diff, before, after)));
    }
    for (const KernelChange& change : diff.changes) {
        if (!lists || change.before.kernel == nullptr || change.after.kernel == nullptr) continue;
        const Listed listed = arguments.inspect.ptx ? Listed::ptx : Listed::sass;
        SPILLWAY_LET(old_code, list_kernels(**first.pool(), {change.before}, listed, stop));
        SPILLWAY_LET(new_code, list_kernels(**second.pool(), {change.after}, listed, stop));
        const std::vector rows = diff_listings(old_code.at(0).sass, new_code.at(0).sass);
        print(fmt("\n{} for {}: {}\n{}", change.after.kernel->footprint.name, change.after.file->options.arch.name(),
                  describe(rows), to_text(rows, old_code[0].sass, new_code[0].sass)));
    }
    return before.is_whole() && after.is_whole() ? exit_done : exit_failed;
}

}  // namespace

Result<int> diff(const Arguments& arguments, const Context& context) {
    Engine other({arguments.diff.second_toolkit, arguments.remote_gpu, [](std::string_view line) { tell(line); }});
    Engine& second = arguments.diff.second_toolkit.empty() ? context.engine : other;
    if (names_project({arguments.source.file}, arguments.source) || is_project(arguments.diff.second.file))
        return diff_projects(arguments, context.engine, second, context.stop);
    if (!has_two_sides(arguments))
        return bad_input("Name a second file, or say how the second build differs, as with --cap-b or --variant-b.");
    const Listed listed = arguments.inspect.ptx ? Listed::ptx : Listed::sass;
    SPILLWAY_LET(
        sides, context.engine.compare(sources_of(arguments), second, listed, !arguments.sweep.no_launch, context.stop));
    const BuildsReport report = compare_builds(sides[0], sides[1], listed);
    print(arguments.json ? json_text(builds_report_json(report)) : builds_report_text(report));
    return exit_done;
}

}  // namespace spillway::cli
