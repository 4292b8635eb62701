#include "engine/job/own_project.hpp"

namespace spillway {

fs::path linked_database(const Experiment& experiment) {
    const std::string name = experiment.text_of(project_key);
    if (name.empty() || name == no_database) return {};
    return fs::absolute(experiment.path.parent_path() / name).lexically_normal();
}

Experiment with_database(Experiment experiment, const fs::path& database) {
    experiment.settings[std::string(project_key)] = {
        .items = {database.empty() ? std::string(no_database) : database.string()}};
    return experiment;
}

Result<fs::path> database_of(const fs::path& source, const Experiment& experiment) {
    return experiment.settings.contains(project_key) ? linked_database(experiment) : find_database(source);
}

}  // namespace spillway
