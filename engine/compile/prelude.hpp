#pragma once

#include <string>
#include <string_view>

namespace spillway {

inline constexpr const char* prelude_name = "spillway_prelude.h";

/// A header with the names that kernels take from the C library, which NVRTC lacks. Lines that `log` blames for
/// a clash with the source's own definitions are left blank.
[[nodiscard]] std::string prelude(std::string_view log = {});

}  // namespace spillway
