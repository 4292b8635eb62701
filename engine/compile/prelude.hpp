#pragma once

#include <string>
#include <string_view>

namespace spillway {

inline constexpr const char* prelude_name = "spillway_prelude.h";

/// A header with the names that kernels take from the C library, which NVRTC lacks. Lines that `log` blames for
/// a clash with the source's own definitions are left blank.
[[nodiscard]] std::string prelude(std::string_view log = {});

/// Drops the warnings that one of the prelude's macros was defined again, as CCCL does with INFINITY and NAN. The
/// later definition holds, so that takes no second compile.
[[nodiscard]] std::string without_prelude_redefinitions(std::string_view log);

}  // namespace spillway
