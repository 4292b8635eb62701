#include "app/cli/commands.hpp"
#include "app/cli/console.hpp"
#include "app/cli/loading.hpp"
#include "app/cli/register_report.hpp"
#include "engine/base/text.hpp"
#include "engine/project/project_listing.hpp"
#include "engine/report/project_json.hpp"
#include "engine/report/project_tables.hpp"
#include "engine/report/scheduling.hpp"
#include "engine/source/text_file.hpp"
#include "engine/worker/compile_pool.hpp"

namespace spillway::cli {
namespace {

/// Each is empty unless it was asked for.
struct Listings {
    std::vector<Disassembly> code;
    std::vector<Disassembly> registers;
    bool has_control = false;

    [[nodiscard]] std::string text_of(std::size_t i) const {
        return has_control ? scheduled_text(code[i].sass) : to_text(code[i].sass);
    }
};

Result<Listings> listings_of(CompilePool& pool, const std::vector<ProjectKernel>& kernels,
                             const InspectArguments& wanted, const std::stop_token& stop) {
    const auto list_if = [&](bool is_wanted, Listed listed) {
        return is_wanted ? list_kernels(pool, kernels, listed, stop) : std::vector<Disassembly>();
    };
    SPILLWAY_LET(code, list_if(wanted.ptx || wanted.sass, wanted.ptx ? Listed::ptx : Listed::sass));
    SPILLWAY_LET(registers, list_if(wanted.pressure, Listed::sass_with_pressure));
    return Listings{std::move(code), std::move(registers), wanted.control};
}

void print_json(const Project& project, const std::vector<ProjectKernel>& kernels, const Listings& listings,
                bool is_ptx) {
    Json root = project_json(project);
    root["templates"] = Json::array();
    for (const Sizing& sizing : project.files)
        for (const KernelText& text : sizing.templates)
            root["templates"].push_back(
                {{"name", text.name}, {"parameters", text.template_parameters}, {"file", sizing.file.native()}});
    const auto entry_at = [&](std::size_t i) {
        const SizedKernel& kernel = *kernels[i].kernel;
        Json entry = kernel_json(kernels[i]);
        add_location(entry, kernel.location);
        entry["block_guessed"] = kernel.block_is_guessed;
        entry["notes"] = kernel.notes;
        if (!listings.code.empty()) entry[is_ptx ? "ptx" : "sass"] = listings.text_of(i);
        if (listings.has_control) add_scheduling(entry, listings.code[i].sass);
        if (!listings.registers.empty()) add_register_report(entry, listings.registers[i]);
        return entry;
    };
    write_with_list(root, "kernels", kernels.size(), entry_at, print);
}

void print_listings(const Project& project, const std::vector<ProjectKernel>& kernels, const Listings& listings) {
    for (std::size_t i = 0; i < kernels.size(); ++i) {
        const auto& [file, kernel] = kernels[i];
        print(fmt("{}// {} in {}, for {}\n", i > 0 ? "\n" : "", kernel->footprint.name, project.name_of(*file),
                  file->options.arch.name()));
        if (!listings.code.empty()) print(listings.text_of(i));
        if (listings.registers.empty()) continue;
        const Source source{file->file, file->is_binary ? "" : read_text_file(file->file).value_or(TextFile{}).text};
        SourceTexts texts(source);
        print(as_text(listings.registers[i], texts));
    }
}

Result<Project> load_side(CompilePool& pool, const SourceArguments& side, const std::stop_token& stop) {
    SPILLWAY_LET(request, project_request({side.file}, side, std::nullopt, stop));
    return load_with_progress(pool, request, stop);
}

}  // namespace

Result<int> inspect_project(const Arguments& arguments, const std::stop_token& stop) {
    SPILLWAY_LET(request, project_request(arguments.files, arguments.source, arguments.inspect.block, stop));
    SPILLWAY_LET(toolchain, find_toolchain(arguments.toolkit));
    CompilePool pool(toolchain);
    SPILLWAY_LET(project, load_with_progress(pool, request, stop));
    auto kernels = kernels_of(project);
    SPILLWAY_LET(listings, listings_of(pool, kernels, arguments.inspect, stop));
    if (!arguments.json) tell_problems(project);
    if (arguments.json) {
        print_json(project, kernels, listings, arguments.inspect.ptx);
    } else if (!listings.code.empty() || !listings.registers.empty()) {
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
    if (arguments.diff.second.file.empty() && sides[0] == sides[1])
        return bad_input("Name a second build to compare this with.");
    if (arguments.inspect.ptx || arguments.inspect.sass)
        return bad_input(
            "Binaries and projects are compared by their resource usage. For a kernel's listing, use 'spillway inspect "
            "--kernel'.");
    SPILLWAY_LET(toolchain, find_toolchain(arguments.toolkit));
    CompilePool pool(toolchain);
    SPILLWAY_LET(before, load_side(pool, sides[0], stop));
    SPILLWAY_LET(after, load_side(pool, sides[1], stop));
    const ProjectDiff diff = diff_projects(before, after);
    if (arguments.json) {
        Json root{{"format", json_format},
                  {"a", project_json(before)},
                  {"b", project_json(after)},
                  {"summary", describe(diff)}};
        for (const auto& [trend, name] : trend_names.entries)
            root["counts"][std::string(name)] = std::ranges::count(diff.changes, trend, &KernelChange::trend);
        root["counts"]["unchanged"] = diff.unchanged;
        write_with_list(
            root, "kernels", diff.changes.size(), [&](std::size_t i) { return change_json(diff.changes[i]); }, print);
    } else {
        tell_problems(before);
        tell_problems(after);
        print(fmt("A  {}: {}\nB  {}: {}\n{}\n", sides[0].file, describe_size(before), sides[1].file,
                  describe_size(after), describe(diff)));
        if (!diff.changes.empty()) print("\n" + to_text(changes_table(diff, before, after)));
    }
    return before.is_whole() && after.is_whole() ? exit_done : exit_failed;
}

}  // namespace spillway::cli
