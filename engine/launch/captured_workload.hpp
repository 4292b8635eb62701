#pragma once

#include <cstring>

#include "engine/capture/capture.hpp"
#include "engine/launch/spec.hpp"

namespace spillway {

/// Cuts a capture's memory into buffers, each from one pointer to the next. They get the names and types that
/// `signature` and `variables` lead to; both may be empty. `path` is the capture file's.
[[nodiscard]] Workload captured_workload(const Capture& capture, const std::filesystem::path& path,
                                         const Signature& signature, const std::vector<Variable>& variables);

/// The captured parameters. Only pointers to variables need changing, as those move with their module.
[[nodiscard]] std::vector<Argument> captured_arguments(const Capture& capture, const std::vector<Buffer>& buffers);

/// Has the buffer's bytes compared as numbers of this type. False if they do not divide into such.
bool set_element_type(Buffer& buffer, Scalar scalar);

/// Calls `visit` with the index of each parameter, and the offset and value of each word in it that may be a pointer.
void for_each_word(const Capture& capture, const auto& visit) {
    for (std::size_t index = 0; index < capture.parameters.size(); ++index) {
        const std::string& bytes = capture.parameters[index];
        for (std::size_t at = 0; at + sizeof(std::uint64_t) <= bytes.size(); at += 4) {
            std::uint64_t word = 0;
            std::memcpy(&word, bytes.data() + at, sizeof word);
            visit(index, at, word);
        }
    }
}

}  // namespace spillway
