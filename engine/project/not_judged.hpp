#pragma once

#include <optional>
#include <string>

#include "engine/device/arch.hpp"
#include "engine/system/files.hpp"

namespace spillway {

/// Code that may hold a kernel, and whose real figures are not known. It fails a check unless the user excludes it.
struct NotJudged {
    fs::path file;
    std::optional<Arch> arch;  // none for all
    std::string reason;
    std::string remedy;
    std::string kernel;  // empty if it is about the whole file
    int line = 0;
    bool is_uncompiled = false;  // a kernel's definition of which this file makes no code; another file may

    /// "scale is not judged. The reason. The remedy."
    [[nodiscard]] std::string text() const;
    auto operator<=>(const NotJudged&) const = default;
};

/// The last part of most remedies.
inline constexpr std::string_view or_exclude = "or exclude it in the limits file.";

}  // namespace spillway
