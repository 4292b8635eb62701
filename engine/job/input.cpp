#include "engine/job/input.hpp"

#include <algorithm>
#include <array>

#include "engine/base/text.hpp"
#include "engine/binary/binary_format.hpp"
#include "engine/compile/compile_commands.hpp"
#include "engine/compile/limits.hpp"
#include "engine/experiment/t1.hpp"
#include "engine/source/text_file.hpp"
#include "engine/syntax/python_source.hpp"
#include "engine/system/mapped_file.hpp"
#include "engine/system/shell.hpp"

namespace spillway {
namespace {

constexpr std::string_view experiment_ending = ".spillway.toml";

/// Of the JSON files that Spillway opens, only that is a list.
bool is_compilation_database(const fs::path& path) {
    const auto file = MappedFile::open(path);
    const std::string_view start = file ? file->bytes().substr(0, 256) : "";
    return start.contains('[') && start.find('[') < start.find('{');
}

bool is_json(const fs::path& path) {
    return lower_case(path.extension().string()) == ".json";
}

Result<Input> read_source_input(const fs::path& path, const fs::path& experiment) {
    SPILLWAY_LET(file, read_text_file(file_to_open(path), max_source_bytes(file_to_open(path))));
    Input input{{fs::absolute(file_to_open(path)).lexically_normal(), compiled_text(file_to_open(path), file.text)}};
    input.experiment.path = experiment.empty() ? experiment_path(input.source.path) : experiment;
    if (experiment.empty() && !is_present(input.experiment.path)) return input;
    SPILLWAY_LET(settings, read_experiment(input.experiment.path));
    input.experiment = std::move(settings);
    return input;
}

Result<Input> read_tuning_description(const fs::path& path, const fs::path&) {
    SPILLWAY_LET(described, read_t1(path));
    return Input{described.source, described.experiment, described.notes};
}

Result<Input> refuse_capture(const fs::path& path, const fs::path&) {
    return bad_input(
        fmt("{} is a capture. Open the kernel's source, and name the capture with --capture or with the "
            "experiment file's key 'capture'.",
            path.filename().string()));
}

Result<Input> refuse_binary(const fs::path& path, const fs::path&) {
    return bad_input(
        fmt("{} is a binary, which cannot be compiled again. 'spillway inspect' lists its kernels; "
            "for this, name a kernel's source or its PTX.",
            path.filename().string()));
}

bool is_script_without_cuda(const fs::path& path) {
    const auto file = is_python(path) ? read_text_file(path) : cancelled();
    return file && !has_cuda_strings(file->text);
}

Result<Input> refuse_script(const fs::path& path, const fs::path&) {
    return bad_input(
        fmt("{} has no CUDA source in its strings. 'spillway inspect' lists the kernels that Triton has compiled for "
            "it. {}",
            path.filename().string(), capture_advice(path)));
}

const InputKind& input_kind_of(const fs::path& path) {
    return *std::ranges::find_if(input_kinds(), [&](const InputKind& kind) { return kind.recognises(path); });
}

}  // namespace

std::span<const InputKind> input_kinds() {
    using Path = const fs::path&;
    static constexpr auto kinds = std::to_array<InputKind>({
        {"*.spillway.toml", [](Path path) { return path.native().ends_with(experiment_ending); }, InputRole::source,
         read_source_input},
        {"", [](Path path) { return is_folder(path); }, InputRole::folder, read_source_input},
        {"", [](Path path) { return path.extension() == ".capture"; }, InputRole::translated, refuse_capture},
        {"*.cubin *.fatbin *.o *.a *.so *.so.*", [](Path path) { return is_binary(path); }, InputRole::binary,
         refuse_binary},
        {"", [](Path path) { return is_json(path) && is_t1_file(path); }, InputRole::translated,
         read_tuning_description},
        {"build.ninja", is_ninja_file, InputRole::compile_commands, read_source_input},
        {"", [](Path path) { return is_json(path) && is_compilation_database(path); }, InputRole::compile_commands,
         read_source_input},
        {"", is_script_without_cuda, InputRole::script, refuse_script},
        {"*.json", is_json, InputRole::results, read_source_input},
        {"*.cu *.cuh *.h *.hpp *.ptx *.py", [](Path) { return true; }, InputRole::source, read_source_input},
    });
    return kinds;
}

InputRole role_of(const fs::path& path) {
    return input_kind_of(path).role;
}

bool is_project(const fs::path& path) {
    const InputRole role = role_of(path);
    return role == InputRole::binary || role == InputRole::folder || role == InputRole::compile_commands ||
           role == InputRole::script;
}

fs::path file_to_open(const fs::path& path) {
    const std::string& name = path.native();
    if (!name.ends_with(experiment_ending)) return name;
    const std::string stem = name.substr(0, name.size() - experiment_ending.size());
    for (const char* ending : {".cu", ".ptx", ".py"})
        if (is_present(stem + ending)) return stem + ending;
    return stem + ".cu";
}

std::string capture_advice(const fs::path& script) {
    return "To run it and record its kernels: spillway capture --top 3 -- python3 " + shell_quoted(script.string());
}

Result<Input> read_input(const fs::path& path, const fs::path& experiment) {
    return input_kind_of(path).read(path, experiment);
}

}  // namespace spillway
