#pragma once

#include <stop_token>

#include "app/cli/arguments.hpp"
#include "engine/base/result.hpp"

/// Each prints its result and gives the exit status, or gives an error for `main` to print.
namespace spillway::cli {

inline constexpr int exit_done = 0;
inline constexpr int exit_failed = 1;
inline constexpr int exit_usage = 2;
inline constexpr int exit_missing = 3;
inline constexpr int exit_interrupted = 130;

[[nodiscard]] Result<int> inspect(const Arguments& arguments, const std::stop_token& stop);
[[nodiscard]] Result<int> sweep(const Arguments& typed, const std::stop_token& stop);
[[nodiscard]] Result<int> optimize(const Arguments& arguments, const std::stop_token& stop);
[[nodiscard]] Result<int> capture(const Arguments& arguments, const std::stop_token& stop);
[[nodiscard]] Result<int> replay(const Arguments& arguments, const std::stop_token& stop);
[[nodiscard]] Result<int> profile(const Arguments& typed, const std::stop_token& stop);
[[nodiscard]] Result<int> diff(const Arguments& arguments, const std::stop_token& stop);
[[nodiscard]] Result<int> check(const Arguments& arguments, const std::stop_token& stop);
[[nodiscard]] Result<int> report(const Arguments& arguments, const std::stop_token& stop);
[[nodiscard]] Result<int> occupancy(const Arguments& arguments);
[[nodiscard]] Result<int> chart(const Arguments& arguments);
[[nodiscard]] Result<int> remote(const Arguments& arguments);
[[nodiscard]] Result<int> doctor(const Arguments& arguments, const std::stop_token& stop);

// What inspect and diff do for a binary, a folder or several files.
[[nodiscard]] Result<int> inspect_project(const Arguments& arguments, const std::stop_token& stop);
[[nodiscard]] Result<int> diff_projects(const Arguments& arguments, const std::stop_token& stop);

}  // namespace spillway::cli
