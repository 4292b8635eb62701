#pragma once

#include <span>
#include <string>
#include <string_view>

namespace spillway::fuzz {

/// Gives any bytes to one family of parsers, and throws if what comes back breaks their promises.
struct Harness {
    std::string_view name;
    void (*run)(std::string_view input);
};

[[nodiscard]] std::span<const Harness> harnesses();

/// Parsers that take several texts get them from one input, with this between them.
inline constexpr std::string_view separator = "\f";

/// What the line information of the seeds calls their source.
inline constexpr std::string_view unit = "/u.cu";

}  // namespace spillway::fuzz
