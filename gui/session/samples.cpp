#include "gui/session/samples.hpp"

#include <algorithm>

#include "engine/base/text.hpp"
#include "engine/results/finding_json.hpp"
#include "engine/results/results_file.hpp"

namespace spillway::gui {
namespace {

fs::path samples_folder() {
    std::error_code error;
    return fs::weakly_canonical(program_folder().parent_path() / "share/spillway/samples", error);
}

Sample read_sample(const fs::path& folder) {
    Sample sample{.source = folder / folder.filename().concat(".cu"),
                  .lesson = read_file(folder / "lesson.md").value_or("")};
    sample.title = after(before(sample.lesson, "\n"), "# ");
    sample.question = replace_all(replace_all(before(after(sample.lesson, "\n\n"), "\n\n"), "*", ""), "\n", " ");
    return sample;
}

}  // namespace

std::vector<Sample> installed_samples() {
    const fs::path folder = samples_folder();
    const std::string contents = read_file(folder / "contents.txt").value_or("");
    std::vector<Sample> samples;
    for (const auto name : split(contents, '\n'))
        if (!name.empty()) samples.push_back(read_sample(folder / name));
    return samples;
}

std::optional<Sample> sample_at(const fs::path& source) {
    std::error_code error;
    for (const Sample& sample : installed_samples())
        if (fs::equivalent(sample.source, source, error)) return sample;
    return std::nullopt;
}

bool is_among_samples(const fs::path& file) {
    std::error_code error;
    return fs::weakly_canonical(file, error).native().starts_with(samples_folder().native() + "/");
}

std::vector<Finding> recorded_findings(const fs::path& source, const std::string& variant) {
    const Json all = Json::parse(read_file(source.parent_path() / "findings.json").value_or(""), nullptr, false);
    return all.contains(variant) ? read_counted_findings(all.at(variant)) : std::vector<Finding>();
}

Result<Results> recorded_results(const Sample& sample, const std::string& name) {
    SPILLWAY_LET(results, read_results(sample.source.parent_path() / (name + ".json")));
    results.source.path = sample.source;
    results.is_recorded = true;
    return std::move(results);
}

}  // namespace spillway::gui
