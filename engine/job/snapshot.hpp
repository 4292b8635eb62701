#pragma once

#include "engine/experiment/npy.hpp"
#include "engine/job/launching.hpp"

namespace spillway {

/// One buffer's contents.
struct BufferContents {
    Buffer buffer;
    std::string before;  // empty where a set-up kernel or the source's initializer decides it
    std::string after;
};

/// The buffers after one launch.
struct Snapshot {
    Outcome outcome;
    std::vector<BufferContents> buffers;
};

/// Compiles the job, launches it once and reads its buffers back.
[[nodiscard]] Result<Snapshot> take_snapshot(CompilePool& pool, Launcher& launcher, const Job& job, const Gpu& gpu,
                                             const std::stop_token& stop = {});

/// A .npy file with a row for each element. Structs of mixed types are written as rows of bytes.
[[nodiscard]] std::string buffer_as_npy(const Buffer& buffer, const std::string& bytes);

/// One element as text: "1.5", or "1, 2, 3" for a vector type or a struct.
[[nodiscard]] std::string element_text(const Buffer& buffer, std::string_view bytes, std::size_t index);

}  // namespace spillway
