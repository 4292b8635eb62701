#pragma once

#include <optional>
#include <string>

#include "engine/device/arch.hpp"
#include "engine/system/files.hpp"

namespace spillway {

/// A kernel's definition, as far as its text tells.
struct KernelDefinition {
    int first_line = 0;
    int last_line = 0;
    bool is_template = false;
    bool is_macro = false;  // a macro writes all of it, so the kernel's name is not known
    auto operator<=>(const KernelDefinition&) const = default;
};

/// Code that may hold a kernel, and whose real figures are not known. It fails a check unless the user excludes it.
struct NotJudged {
    fs::path file;
    std::optional<Arch> arch;  // none for all
    std::string reason;
    std::string remedy;
    std::string kernel;  // empty if it is about the whole file
    int line = 0;
    std::optional<KernelDefinition> uncompiled;  // this file makes no code of it; another file may

    /// "scale is not judged. The reason. The remedy."
    [[nodiscard]] std::string text() const;
    auto operator<=>(const NotJudged&) const = default;
};

/// The last part of most remedies.
inline constexpr std::string_view or_exclude = "or exclude it in the limits file.";

}  // namespace spillway
