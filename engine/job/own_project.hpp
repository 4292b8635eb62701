#pragma once

#include "engine/compile/compile_commands.hpp"
#include "engine/experiment/experiment.hpp"

/// The compilation database that a source takes its options from. The experiment links to it with compile.project.
namespace spillway {

inline constexpr std::string_view project_key = "compile.project";

/// Empty if the experiment names none.
[[nodiscard]] fs::path linked_database(const Experiment& experiment);

/// The experiment with a link to `database`, or with none to any for an empty path. Its text stays as it is.
[[nodiscard]] Experiment with_database(Experiment experiment, const fs::path& database);

/// The one that the experiment names, or else the nearest that builds the source. Empty if there is none.
[[nodiscard]] Result<fs::path> database_of(const fs::path& source, const Experiment& experiment);

}  // namespace spillway
