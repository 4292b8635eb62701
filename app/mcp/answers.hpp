#pragma once

#include "engine/api/engine.hpp"

/// The tools' answers. They are shorter than the subcommands' JSON, since an agent pays for each word.
namespace spillway::mcp {

[[nodiscard]] Json answer_for(const SourceReport& report);
[[nodiscard]] Json answer_for(const ProfileReport& report);
[[nodiscard]] Json answer_for(const std::array<ComparedBuild, 2>& sides);
[[nodiscard]] Json answer_for(const Optimization& optimization);
[[nodiscard]] Json answer_for(const ProgramSurvey& survey);
[[nodiscard]] Json answer_for(const EditOutcome& outcome);

}  // namespace spillway::mcp
