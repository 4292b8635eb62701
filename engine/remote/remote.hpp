#pragma once

#include <string>
#include <vector>

#include "engine/system/files.hpp"

namespace spillway {

/// A way to run a program on a machine with a GPU: "ssh gpu-box", "srun --gres=gpu:1", or any other prefix.
struct Remote {
    std::string name;
    std::string command;  // split into words as a shell would, but with nothing expanded

    bool operator==(const Remote&) const = default;
};

/// Checks both. A command of one word is a host for ssh, unless it is srun or a path.
[[nodiscard]] Result<Remote> make_remote(std::string_view name, std::string_view command);

/// remotes.toml in the user's settings folder. Remotes are read from nowhere else.
[[nodiscard]] fs::path remotes_path();

/// None if there is no such file.
[[nodiscard]] Result<std::vector<Remote>> read_remotes(const fs::path& path = remotes_path());

/// In place of one with the same name.
[[nodiscard]] Result<> save_remote(const Remote& remote, const fs::path& path = remotes_path());
[[nodiscard]] Result<> remove_remote(std::string_view name, const fs::path& path = remotes_path());

/// The saved remote with this name, or else the remote with this command.
[[nodiscard]] Result<Remote> find_remote(std::string_view wanted, const fs::path& path = remotes_path());

[[nodiscard]] std::unexpected<Error> no_nsight_on_a_remote();

}  // namespace spillway
