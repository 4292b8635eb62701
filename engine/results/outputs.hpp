#pragma once

#include <optional>
#include <vector>

#include "engine/results/results.hpp"

namespace spillway {

/// Keeps what a command writes from taking the place of what it reads, or of measured times.

struct InputFile {
    fs::path path;
    std::string role;  // "the source"
};

/// The source, the experiment file whether or not it exists, and the headers and arrays that they name in any variant.
[[nodiscard]] std::vector<InputFile> inputs_of(const Job& job);

/// Fails if `output` is one of the inputs, under any name.
[[nodiscard]] Result<> check_not_input(const fs::path& output, const std::vector<InputFile>& inputs);

/// Whether it is a results file or a table with times in it.
[[nodiscard]] bool holds_times(const fs::path& path);

/// Before `results` are written to `path`: if that holds times and they have none, copies it to a name of its own,
/// and gives that name.
[[nodiscard]] Result<std::optional<fs::path>> back_up_times(const fs::path& path, const Results& results);

}  // namespace spillway
