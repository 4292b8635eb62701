#include "engine/job/input.hpp"

#include "engine/base/text.hpp"
#include "engine/binary/binary_format.hpp"
#include "engine/experiment/t1.hpp"
#include "engine/source/text_file.hpp"
#include "engine/system/mapped_file.hpp"

namespace spillway {
namespace {

constexpr std::string_view experiment_ending = ".spillway.toml";

/// Of the JSON files that Spillway opens, only that is a list.
bool is_compilation_database(const fs::path& path) {
    const auto file = MappedFile::open(path);
    const std::string_view start = file ? file->bytes().substr(0, 256) : "";
    return start.contains('[') && start.find('[') < start.find('{');
}

}  // namespace

InputKind kind_of_input(const fs::path& path) {
    if (path.native().ends_with(experiment_ending)) return InputKind::experiment;
    if (is_folder(path)) return InputKind::folder;
    if (is_binary(path)) return InputKind::binary;
    if (lower_case(path.extension().string()) != ".json") return InputKind::source;
    if (is_t1_file(path)) return InputKind::tuning_description;
    return is_compilation_database(path) ? InputKind::compile_commands : InputKind::results;
}

bool is_project(const fs::path& path) {
    const InputKind kind = kind_of_input(path);
    return kind == InputKind::binary || kind == InputKind::folder || kind == InputKind::compile_commands;
}

fs::path file_to_open(const fs::path& path) {
    const std::string& name = path.native();
    if (!name.ends_with(experiment_ending)) return name;
    const std::string stem = name.substr(0, name.size() - experiment_ending.size());
    return stem + (!is_present(stem + ".cu") && is_present(stem + ".ptx") ? ".ptx" : ".cu");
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
    const InputKind kind = kind_of_input(path);
    if (kind == InputKind::binary)
        return bad_input(
            fmt("{} is a binary, which cannot be compiled again. 'spillway inspect' lists its kernels; "
                "for this, name a kernel's source or its PTX.",
                path.filename().string()));
    if (kind == InputKind::tuning_description) {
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
