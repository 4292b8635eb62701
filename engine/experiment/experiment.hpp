#pragma once

#include <map>
#include <string>
#include <vector>

#include "engine/base/result.hpp"
#include "engine/device/launch_config.hpp"
#include "engine/system/files.hpp"

namespace spillway {

inline constexpr int experiment_format = 1;

/// One value of the experiment file, still as text: what it means depends on the kernel.
struct Setting {
    std::vector<std::string> items;  // one, unless it is a list
    int line = 0;                    // 0 if it is not from the file
    bool guessed = false;
};

/// By dotted key: "launch.block", "args.A.count".
using Settings = std::map<std::string, Setting, std::less<>>;

/// What a sweep or an option puts over the file's launch.
struct LaunchOverrides {
    std::optional<Dim3> block;
    int padding_bytes = 0;  // added to launch.padding
    bool operator==(const LaunchOverrides&) const = default;
};

/// NAME.spillway.toml, which says how to compile and launch NAME.cu. It may not exist.
struct Experiment {
    fs::path path;
    std::string text;
    Settings settings;
    std::vector<std::string> variants;  // their names, in the file's order
    LaunchOverrides overrides;

    /// The file of the captured launch that it replays, if it does.
    [[nodiscard]] std::optional<fs::path> capture() const;
    /// Whether the block is given, and so not guessed.
    [[nodiscard]] bool has_block() const { return overrides.block || settings.contains("launch.block") || capture(); }
    /// A setting's items, with commas between; empty if it is not there.
    [[nodiscard]] std::string text_of(std::string_view key) const;
};

/// Whether the two say the same of the launch, whatever their layout, comments, [compile] and [sweep] tables.
[[nodiscard]] bool launch_alike(const Experiment& a, const Experiment& b);

[[nodiscard]] fs::path experiment_path(const fs::path& source);

/// Fails on bad TOML, on a newer format, and on a key that is unknown whatever the kernel.
[[nodiscard]] Result<Experiment> parse_experiment(std::string text, const fs::path& path);
[[nodiscard]] Result<Experiment> read_experiment(const fs::path& path);

/// "Unknown key 'launch.blok'. Did you mean 'launch.block'?"
[[nodiscard]] std::string unknown_key_message(std::string_view key, const std::vector<std::string>& known);

/// Refuses TOML that is too deep to parse: the parser recurses for each bracket, and for each part of a dotted key.
[[nodiscard]] Result<> check_nesting(std::string_view text, const fs::path& path);

}  // namespace spillway
