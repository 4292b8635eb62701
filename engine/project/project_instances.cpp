#include "engine/project/project_instances.hpp"

#include <algorithm>
#include <set>

#include "engine/base/parallel.hpp"
#include "engine/base/text.hpp"
#include "engine/project/kernel_list.hpp"
#include "engine/project/project_files.hpp"
#include "engine/source/kernel_name.hpp"
#include "engine/source/text_file.hpp"

namespace spillway {
namespace {

/// Empty if the template is in a .cu file, which no other includes.
fs::path header_defining(const Job& job, const std::string& template_name) {
    const auto defines = [name = unqualified_name(template_name)](std::string_view text) {
        return std::ranges::any_of(outline_of(text).kernels,
                                   [&](const KernelText& kernel) { return unqualified_name(kernel.name) == name; });
    };
    if (defines(job.source.text)) return job.source.path.extension() == ".cu" ? fs::path() : real_path(job.source.path);
    for (const Header& header : local_headers(job.source, job.options.include_folders))
        if (defines(header_text(job.source, header.path).value_or(""))) return real_path(header.path);
    return {};
}

std::vector<ProjectFile> sources_beside(const fs::path& header, const CompileOptions& options) {
    std::set<fs::path> paths;
    std::error_code error;
    fs::path folder = header;
    for (int level = 0; level < 3; ++level)
        for (fs::directory_iterator entry(folder = folder.parent_path(), error); entry != fs::directory_iterator();
             entry.increment(error))
            if (entry->path().extension() == ".cu" && is_file(entry->path())) paths.insert(entry->path());
    std::vector<ProjectFile> files;
    files.reserve(paths.size());
    for (const fs::path& path : paths) files.push_back({.path = path, .built = ProjectOptions{options}});
    return files;
}

std::vector<ProjectFile> sources_around(const fs::path& header, const CompileOptions& options,
                                        const std::stop_token& stop) {
    for (const fs::path& database : databases_above(header.parent_path()))
        if (auto files = find_project_files({database}, {}, stop)) return std::move(files->files);
    return sources_beside(header, options);
}

bool includes(const ProjectFile& file, const fs::path& header) {
    const auto source = file.built ? read_text_file(file.path) : cancelled();
    return source && std::ranges::any_of(local_headers({file.path, source->text}, file.built->options.include_folders),
                                         [&](const Header& each) { return is_same_file(each.path, header); });
}

void add_instances(ProjectInstances& found, const Project& project, const std::string& template_name) {
    for (const auto& [file, kernel] : kernels_of(project))
        if (std::string name = without_parameters(kernel->footprint.signature);
            without_template_arguments(name) == template_name && !std::ranges::contains(found.names, name))
            found.names.push_back(std::move(name));
    found.broken += std::ranges::count(project.files, false, &Sizing::succeeded);
}

}  // namespace

void find_project_instances(CompilePool& pool, const Job& job, const std::string& template_name,
                            const std::stop_token& stop, const std::function<void(const ProjectInstances&)>& publish) {
    ProjectInstances found{header_defining(job, template_name)};
    if (found.header.empty()) return;
    publish(found);
    CompileOptions options = job.options;
    options.instance.clear();
    std::vector<ProjectFile> files = sources_around(found.header, options, stop);
    std::ranges::stable_sort(files, std::greater(),
                             [&](const ProjectFile& file) { return common_depth(file.path, found.header); });
    std::set<fs::path> seen{real_path(job.source.path)};
    for (auto next = files.begin(); next != files.end() && !stop.stop_requested();) {
        ProjectRequest request{.compile_commands = next->compile_commands(), .archs = {options.arch}};
        if (request.compile_commands.empty()) request.options = options;
        for (; next != files.end() && std::ssize(request.inputs) < core_count() && !stop.stop_requested(); ++next)
            if (seen.insert(next->path).second && includes(*next, found.header)) request.inputs.push_back(next->path);
        if (request.inputs.empty()) break;
        if (const auto project = load_project(pool, request, stop)) add_instances(found, *project, template_name);
        found.sources += request.inputs.size();
        publish(found);
    }
    found.is_complete = !stop.stop_requested();
    publish(found);
}

std::string describe(const ProjectInstances& found) {
    if (found.header.empty()) return {};
    const std::string header = found.header.filename();
    if (found.sources == 0)
        return found.is_complete ? fmt("No other source that includes {} was found.", header)
                                 : fmt("Compiling the sources that include {}, for their instances\u2026", header);
    return fmt("{} in {} {}{}{}", count_of(found.names.size(), "instance", "instances"),
               count_of(found.sources, "source that includes", "sources that include"), header,
               found.broken == 0 ? "" : fmt("; {} did not compile", found.broken),
               found.is_complete ? "." : ". Looking for more\u2026");
}

}  // namespace spillway
