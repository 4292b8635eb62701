#pragma once

#include <cstdint>
#include <string_view>

#include "engine/compile/cubin_sections.hpp"

/// The few fields of the 128-bit instructions of sm_70 and later that Spillway reads without nvdisasm.
namespace spillway {

inline constexpr std::size_t instruction_bytes = 16;

/// The address that the CALL.REL at `at` goes to. From sm_90 on, its lowest bits are in a field of their own.
[[nodiscard]] inline std::uint64_t call_target(std::string_view code, std::size_t at, int capability) {
    const auto word = read_at<std::uint64_t>(code, at);
    const std::int64_t upper = static_cast<std::int64_t>(word) >> 34;  // NOLINT(hicpp-signed-bitwise): keeps the sign
    return at + instruction_bytes +
           (4 * (capability >= 90 ? (upper * 256) + static_cast<std::int64_t>((word >> 16U) & 0xFFU) : upper));
}

}  // namespace spillway
