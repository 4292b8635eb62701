#include "gui/charts/run_names.hpp"

#include <algorithm>
#include <set>

#include "engine/base/text.hpp"

namespace spillway::gui {

std::vector<std::string> run_names(const std::vector<const Results*>& runs) {
    using Trait = std::string (*)(const Results&);
    const auto traits = std::to_array<Trait>(
        {subject_of, [](const Results& run) { return run.gpu ? run.gpu->name : run.options.arch.name(); },
         [](const Results& run) { return compiler_label(run.options.compiler, run.compiler_version); },
         [](const Results& run) { return std::string(before(run.created, "T")); },
         [](const Results& run) { return replace_all(std::string(after(run.created, "T")), "Z", " UTC"); }});
    std::vector<std::string> names(runs.size());
    const auto distinct = [](const std::vector<std::string>& all) { return std::set(all.begin(), all.end()).size(); };
    for (const Trait trait : traits) {
        std::vector<std::string> longer = names;
        for (std::size_t i = 0; i < runs.size(); ++i) longer[i] += (longer[i].empty() ? "" : ", ") + trait(*runs[i]);
        if (distinct(longer) > distinct(names)) names = std::move(longer);
    }
    if (distinct(names) == names.size()) return names;
    for (std::size_t i = 0; i < names.size(); ++i) names[i] += fmt("{}run {}", names[i].empty() ? "" : ", ", i + 1);
    return names;
}

}  // namespace spillway::gui
