#pragma once

#include <span>

#include "engine/experiment/experiment.hpp"
#include "engine/source/outline.hpp"

namespace spillway {

/// Whether it is opened as a list of kernels, and not as one source.
[[nodiscard]] bool is_project(const fs::path& path);

/// The source, if this is an experiment file; otherwise the file itself.
[[nodiscard]] fs::path file_to_open(const fs::path& path);

/// A sentence with the command that captures a Python script.
[[nodiscard]] std::string capture_advice(const fs::path& script);

/// A source and its experiment.
struct Input {
    Source source;
    Experiment experiment;
    std::vector<std::string> notes;  // on what a tuning description has that was left out
};

/// What becomes of an input.
enum class InputRole {
    source,      // it is edited and saved as it is
    translated,  // it gives a source and an experiment, which have no file yet
    results,
    binary,
    folder,
    compile_commands,
    script,  // in Python, whose kernels are compiled when it runs, as Triton's and Numba's are
};

/// One kind of file that the user can name.
struct InputKind {
    std::string_view patterns;  // for a file dialog
    bool (*recognises)(const fs::path& path);
    InputRole role;
    /// Gives the source to compile, or says what to do instead.
    Result<Input> (*read)(const fs::path& path, const fs::path& experiment);
};

/// The first that recognises a path is its kind, and the last recognises any.
[[nodiscard]] std::span<const InputKind> input_kinds();
[[nodiscard]] InputRole role_of(const fs::path& path);

/// With no `experiment` named, it is the one beside the source, if that exists.
[[nodiscard]] Result<Input> read_input(const fs::path& path, const fs::path& experiment = {});

}  // namespace spillway
