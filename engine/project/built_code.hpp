#pragma once

#include <map>
#include <mutex>

#include "engine/compile/compile_commands.hpp"

namespace spillway {

/// Finds what a project's own build has made of its entries, for those that Spillway cannot compile as it does. Any
/// thread may call it.
class BuiltCode {
public:
    /// The entry's object, or for code that is finished at link time the programs and libraries that it is in. Fails,
    /// with the reason, unless they are there and newer than the source, its headers and its options files.
    [[nodiscard]] Result<std::vector<fs::path>> find(const Database& database, const CompileCommand& command,
                                                     const ProjectOptions& project);

private:
    struct Linked {
        fs::path path;
        std::vector<std::string> modules;
    };

    /// All the device-linked files in the folder and below it.
    const std::vector<Linked>& linked_under(const fs::path& folder);

    std::mutex mutex_;
    std::map<fs::path, std::vector<Linked>> linked_;
};

}  // namespace spillway
