#pragma once

#include "engine/job/job.hpp"

namespace spillway {

/// The folders that a client of 'spillway mcp' may have Spillway read in. The toolkit's, the system's and PyTorch's
/// headers, and the captures that Spillway keeps, may be read too.
class ReadableFolders {
public:
    explicit ReadableFolders(const std::vector<std::string>& folders);

    [[nodiscard]] Result<> check(const fs::path& path) const;
    /// All that compiling and launching it would read.
    [[nodiscard]] Result<> check(const Job& job) const;

private:
    [[nodiscard]] Result<> check_includes(const fs::path& file, std::string_view text) const;

    std::vector<fs::path> folders_;
};

}  // namespace spillway
