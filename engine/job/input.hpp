#pragma once

#include "engine/experiment/experiment.hpp"
#include "engine/source/outline.hpp"

namespace spillway {

/// What a path that the user names stands for.
enum class InputKind { source, experiment, results, tuning_description, binary, folder, compile_commands };

[[nodiscard]] InputKind kind_of_input(const fs::path& path);

/// Whether it is opened as a list of kernels, and not as one source.
[[nodiscard]] bool is_project(const fs::path& path);

/// The source, if this is an experiment file; otherwise the file itself.
[[nodiscard]] fs::path file_to_open(const fs::path& path);

/// A capture has no source in it, and so is not opened by itself.
[[nodiscard]] Result<> check_not_capture(const fs::path& path);

/// A source and its experiment.
struct Input {
    Source source;
    Experiment experiment;
    std::vector<std::string> notes;  // on what a tuning description has that was left out
};

/// With no `experiment` named, it is the one beside the source, if that exists.
[[nodiscard]] Result<Input> read_input(const fs::path& path, const fs::path& experiment = {});

}  // namespace spillway
