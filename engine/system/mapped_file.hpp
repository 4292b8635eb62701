#pragma once

#include <memory>

#include "engine/system/files.hpp"

namespace spillway {

/// A regular file's bytes, which are read from disk as they are touched.
class MappedFile {
public:
    [[nodiscard]] static Result<MappedFile> open(const fs::path& path);

    [[nodiscard]] std::string_view bytes() const { return {static_cast<const char*>(start_.get()), size_}; }
    /// Takes some of the bytes out of this process's memory, until they are touched again.
    void release(std::string_view part) const;

private:
    std::shared_ptr<void> start_;
    std::size_t size_ = 0;
};

}  // namespace spillway
