#include "app/cli/commands.hpp"
#include "app/cli/console.hpp"
#include "engine/base/text.hpp"
#include "engine/report/project_json.hpp"
#include "engine/report/project_tables.hpp"
#include "engine/report/register_report.hpp"
#include "engine/source/text_file.hpp"

namespace spillway::cli {
namespace {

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

}  // namespace

Result<int> inspect_project(const Arguments& arguments, const Context& context) {
    Engine& engine = context.engine;
    SPILLWAY_LET(request,
                 engine.project_request(arguments.files, arguments.source, arguments.inspect.block, context.stop));
    SPILLWAY_LET(project, engine.load_project(request, context.stop));
    auto kernels = kernels_of(project);
    SPILLWAY_LET(listings, engine.listings_of(kernels, arguments.inspect, context.stop));
    if (!arguments.json) tell_problems(project);
    if (!arguments.json) tell_not_judged(project);
    if (arguments.json) {
        write_inspection_json(project, kernels, listings, print);
    } else if (!listings.empty()) {
        print_listings(project, kernels, listings);
    } else {
        sort_kernels(kernels, KernelOrder::spills);
        print(fmt("{}. {}\n", describe_size(project), describe_spills(kernels)));
        const std::size_t left_out = request.kernel.empty() ? take_library_kernels(kernels).size() : 0;
        if (!kernels.empty()) print(to_text(kernels_table(project, kernels)));
        if (left_out > 0) print(library_kernels_note(left_out) + "\n");
        for (const std::string& note : notes_on(project)) print(note + "\n");
    }
    return project.is_whole() ? exit_done : exit_failed;
}

}  // namespace spillway::cli
