#pragma once

#include <string>
#include <vector>

#include "engine/system/files.hpp"

namespace spillway {

/// The worker, the libraries that it needs besides the C library, and the recorder: all that goes to a server.
struct Bundle {
    struct File {
        std::string name;  // "bin/spillway-worker", "lib/libstdc++.so.6"
        std::string bytes;
    };

    std::vector<File> files;  // the worker first
    std::string version;      // changes with any byte of them
};

[[nodiscard]] Result<Bundle> bundle_of(const fs::path& worker);

/// The lines of the start-up script begin with this. It does not appear in the script, which a terminal would echo.
inline constexpr std::string_view script_mark = "spillway-says: ";

/// A script for the server's `sh`. It says "want NAME" for each file that the server lacks and reads it from standard
/// input, then says "ready" and becomes the worker with these arguments. Or it says "refused" and why, and ends.
[[nodiscard]] std::string start_up_script(const Bundle& bundle, const std::vector<std::string>& arguments);

}  // namespace spillway
