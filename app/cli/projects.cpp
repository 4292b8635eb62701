#include "app/cli/commands.hpp"
#include "app/cli/console.hpp"
#include "app/cli/loading.hpp"
#include "engine/base/text.hpp"
#include "engine/job/input.hpp"
#include "engine/listing/diff.hpp"
#include "engine/project/project_listing.hpp"
#include "engine/report/project_json.hpp"
#include "engine/report/project_tables.hpp"
#include "engine/report/register_report.hpp"
#include "engine/source/text_file.hpp"
#include "engine/worker/compile_pool.hpp"

namespace spillway::cli {
namespace {

/// Empty unless some were asked for.
Result<std::vector<KernelListings>> listings_of(CompilePool& pool, const std::vector<ProjectKernel>& kernels,
                                                const InspectArguments& wanted, const std::stop_token& stop) {
    const auto list_if = [&](bool is_wanted, Listed listed) {
        return is_wanted ? list_kernels(pool, kernels, listed, stop) : std::vector<Disassembly>();
    };
    SPILLWAY_LET(code, list_if(wanted.ptx || wanted.sass, wanted.ptx ? Listed::ptx : Listed::sass));
    SPILLWAY_LET(pressure, list_if(wanted.pressure, Listed::sass_with_pressure));
    std::vector<KernelListings> listings(std::max(code.size(), pressure.size()), {.with_control = wanted.control});
    for (std::size_t i = 0; i < code.size(); ++i)
        (wanted.ptx ? listings[i].ptx : listings[i].sass) = std::move(code[i].sass);
    for (std::size_t i = 0; i < pressure.size(); ++i) listings[i].pressure = std::move(pressure[i]);
    return listings;
}

void print_listings(const Project& project, const std::vector<ProjectKernel>& kernels,
                    const std::vector<KernelListings>& listings) {
    for (std::size_t i = 0; i < kernels.size(); ++i) {
        const auto& [file, kernel] = kernels[i];
        print(fmt("{}// {} in {}, for {}\n", i > 0 ? "\n" : "", kernel->footprint.name, project.name_of(*file),
                  file->options.arch.name()));
        print(listings[i].code_text());
        if (!listings[i].pressure) continue;
        const Source source{file->file, file->is_binary ? "" : read_text_file(file->file).value_or(TextFile{}).text};
        SourceTexts texts(source);
        print(pressure_text(*listings[i].pressure, texts));
    }
}

Result<Project> load_side(CompilePool& pool, const SourceArguments& side, bool names_toolkit, bool has_revision,
                          const std::stop_token& stop) {
    SPILLWAY_LET(request, project_request({side.file}, side, std::nullopt, stop));
    request.names_toolkit = names_toolkit;
    request.reads_only_sources = has_revision;
    request.revision = side.revision;
    return load_with_progress(pool, request, stop);
}

}  // namespace

Result<int> inspect_project(const Arguments& arguments, const std::stop_token& stop) {
    SPILLWAY_LET(request, project_request(arguments.files, arguments.source, arguments.inspect.block, stop));
    request.names_toolkit = !arguments.toolkit.empty();
    SPILLWAY_LET(toolchain, find_toolchain(arguments.toolkit));
    CompilePool pool(toolchain);
    SPILLWAY_LET(project, load_with_progress(pool, request, stop));
    auto kernels = kernels_of(project);
    SPILLWAY_LET(listings, listings_of(pool, kernels, arguments.inspect, stop));
    if (!arguments.json) tell_problems(project);
    if (!arguments.json) tell_not_judged(project);
    if (arguments.json) {
        write_inspection_json(project, kernels, listings, print);
    } else if (!listings.empty()) {
        print_listings(project, kernels, listings);
    } else {
        sort_kernels(kernels, KernelOrder::spills);
        print(fmt("{}. {}\n", describe_size(project), describe_spills(kernels)));
        if (!kernels.empty()) print(to_text(kernels_table(project, kernels)));
        for (const std::string& note : notes_on(project)) print(note + "\n");
    }
    return project.is_whole() ? exit_done : exit_failed;
}

Result<int> diff_projects(const Arguments& arguments, const std::stop_token& stop) {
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
    for (const SourceArguments& side : sides)
        if (!side.revision.empty() && role_of(side.file) == InputRole::binary)
            return bad_input("A revision is read for sources only. Build both revisions, and name the two binaries.");
    SPILLWAY_LET(toolchain, find_toolchain(arguments.toolkit));
    CompilePool pool(toolchain);
    SPILLWAY_LET(before, load_side(pool, sides[0], !arguments.toolkit.empty(), has_revision, stop));
    SPILLWAY_LET(second_toolchain, find_toolchain(second_toolkit(arguments)));
    CompilePool second_pool(second_toolchain);
    SPILLWAY_LET(after, load_side(second_pool, sides[1], !second_toolkit(arguments).empty(), has_revision, stop));
    const ProjectDiff diff = diff_projects(before, after);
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
        SPILLWAY_LET(old_code, list_kernels(pool, {change.before}, listed, stop));
        SPILLWAY_LET(new_code, list_kernels(second_pool, {change.after}, listed, stop));
        const std::vector rows = diff_listings(old_code.at(0).sass, new_code.at(0).sass);
        print(fmt("\n{} for {}: {}\n{}", change.after.kernel->footprint.name, change.after.file->options.arch.name(),
                  describe(rows), to_text(rows, old_code[0].sass, new_code[0].sass)));
    }
    return before.is_whole() && after.is_whole() ? exit_done : exit_failed;
}

}  // namespace spillway::cli
