#pragma once

#include <stop_token>

#include "app/cli/renderer.hpp"
#include "engine/api/engine.hpp"

/// Each prints its result and gives the exit status, or gives an error for `main` to print.
namespace spillway::cli {

inline constexpr int exit_done = 0;
inline constexpr int exit_failed = 1;
inline constexpr int exit_usage = 2;
inline constexpr int exit_missing = 3;
inline constexpr int exit_interrupted = 130;

struct Context {
    Engine& engine;
    const Renderer* renderer;  // not null if the arguments ask for a chart or a web page
    std::stop_token stop;
};

[[nodiscard]] Result<int> mcp(const Arguments& arguments);
[[nodiscard]] Result<int> inspect(const Arguments& arguments, const Context& context);
[[nodiscard]] Result<int> sweep(const Arguments& typed, const Context& context);
[[nodiscard]] Result<int> optimize(const Arguments& arguments, const Context& context);
[[nodiscard]] Result<int> capture(const Arguments& arguments, const Context& context);
[[nodiscard]] Result<int> replay(const Arguments& arguments, const Context& context);
[[nodiscard]] Result<int> profile(const Arguments& typed, const Context& context);
[[nodiscard]] Result<int> diff(const Arguments& arguments, const Context& context);
[[nodiscard]] Result<int> check(const Arguments& arguments, const Context& context);
[[nodiscard]] Result<int> report(const Arguments& arguments, const Context& context);
[[nodiscard]] Result<int> occupancy(const Arguments& arguments, const Context& context);
[[nodiscard]] Result<int> chart(const Arguments& arguments, const Context& context);
[[nodiscard]] Result<int> remote(const Arguments& arguments);
[[nodiscard]] Result<int> doctor(const Arguments& arguments, const Context& context);

// What inspect does for a binary, a folder or several files.
[[nodiscard]] Result<int> inspect_project(const Arguments& arguments, const Context& context);

}  // namespace spillway::cli
