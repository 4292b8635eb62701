#pragma once

#include <functional>

#include "engine/check/check.hpp"
#include "engine/project/project_diff.hpp"
#include "engine/results/json.hpp"

namespace spillway {

/// The keys that 'inspect', 'check' and 'diff' all give a kernel. What a binary does not record is null.
[[nodiscard]] Json kernel_json(const ProjectKernel& kernel);

/// `format`, `diagnostics` and `files`, and the compiler, architecture and cap: null unless all the files share them.
[[nodiscard]] Json project_json(const Project& project);

[[nodiscard]] Json message_json(const CheckMessage& message);
[[nodiscard]] Json change_json(const KernelChange& change);

/// Writes `root` with one more key, for a list that may be too long to hold whole. Its items are objects, made on every
/// core.
void write_with_list(const Json& root, const std::string& key, std::size_t count,
                     const std::function<Json(std::size_t)>& item_at,
                     const std::function<void(std::string_view)>& write);

}  // namespace spillway
