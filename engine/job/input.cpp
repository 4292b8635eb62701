#include "engine/job/input.hpp"

#include "engine/base/text.hpp"
#include "engine/experiment/t1.hpp"
#include "engine/source/text_file.hpp"

namespace spillway {
namespace {

constexpr std::string_view experiment_ending = ".spillway.toml";

}  // namespace

InputKind kind_of_input(const fs::path& path) {
    if (path.native().ends_with(experiment_ending)) return InputKind::experiment;
    if (is_t1_file(path)) return InputKind::tuning_description;
    return lower_case(path.extension().string()) == ".json" ? InputKind::results : InputKind::source;
}

fs::path file_to_open(const fs::path& path) {
    const std::string& name = path.native();
    return kind_of_input(path) == InputKind::experiment ? name.substr(0, name.size() - experiment_ending.size()) + ".cu"
                                                        : name;
}

Result<> check_not_capture(const fs::path& path) {
    if (path.extension() != ".capture") return {};
    return bad_input(
        fmt("{} is a capture. Open the kernel's source, and name the capture with --capture or with the "
            "experiment file's key 'capture'.",
            path.filename().string()));
}

Result<Input> read_input(const fs::path& path, const fs::path& experiment) {
    SPILLWAY_TRY(check_not_capture(path));
    if (kind_of_input(path) == InputKind::tuning_description) {
        SPILLWAY_LET(described, read_t1(path));
        return Input{described.source, described.experiment, described.notes};
    }
    SPILLWAY_LET(file, read_text_file(file_to_open(path)));
    Input input{{fs::absolute(file_to_open(path)).lexically_normal(), std::move(file.text)}};
    input.experiment.path = experiment.empty() ? experiment_path(input.source.path) : experiment;
    if (experiment.empty() && !is_present(input.experiment.path)) return input;
    SPILLWAY_LET(settings, read_experiment(input.experiment.path));
    input.experiment = std::move(settings);
    return input;
}

}  // namespace spillway
