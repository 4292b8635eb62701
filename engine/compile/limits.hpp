#pragma once

#include <filesystem>
#include <optional>
#include <string_view>

#include "engine/base/result.hpp"

/// What one compile may take and make. Its time is the pool's to limit.
namespace spillway {

[[nodiscard]] std::size_t max_source_bytes(const std::filesystem::path& path);

/// For text that was typed, pasted or carried in a results file, and so has not met the limit on files.
[[nodiscard]] Result<> check_source_size(std::string_view text);
[[nodiscard]] Result<> check_ptx_size(std::string_view ptx);

/// A runaway compile must not take the machine down with it. Holds for this process and its children.
void limit_compiler_memory();

/// The refusal, if a compiler's last words say that it ran out of memory.
[[nodiscard]] std::optional<Error> memory_refusal(std::string_view log);

}  // namespace spillway
