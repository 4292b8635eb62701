#pragma once

#include <cstdint>

#include "engine/base/result.hpp"

namespace spillway {

/// What CUPTI is wanted for. Each use relies on structs whose layout holds only for some versions.
enum class CuptiUse { kernel_records, pc_sampling };

/// Takes what cuptiGetVersion gives. Refuses a CUPTI whose structs may not be the ones that Spillway was built with.
[[nodiscard]] Result<> check_cupti_version(std::uint32_t version, CuptiUse use);

}  // namespace spillway
