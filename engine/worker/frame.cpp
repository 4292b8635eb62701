#include "engine/worker/frame.hpp"

#include <cstring>

#include "engine/base/text.hpp"

namespace spillway {
namespace {

struct FrameHeader {
    std::uint32_t magic = 0x59575053;
    std::uint32_t version = protocol_version;
    std::uint32_t length = 0;
};

std::unexpected<Error> too_large(std::size_t bytes) {
    return bad_input(fmt("{} is too much to pass to or from the worker; the limit is {}.", format_bytes(bytes),
                         format_bytes(max_frame_bytes)));
}

}  // namespace

Result<std::string> make_frame(std::string_view payload) {
    if (payload.size() > max_frame_bytes) return too_large(payload.size());
    const FrameHeader header{.length = static_cast<std::uint32_t>(payload.size())};
    return std::string(reinterpret_cast<const char*>(&header), sizeof header).append(payload);
}

Result<std::optional<std::string>> take_frame(std::string& received) {
    FrameHeader header;
    if (received.size() < sizeof header) return std::nullopt;
    std::memcpy(&header, received.data(), sizeof header);
    if (header.magic != FrameHeader().magic)
        return fail(ErrorKind::failed, "The worker's output is not in Spillway's protocol.");
    if (header.version != protocol_version)
        return fail(ErrorKind::missing,
                    fmt("The two programs speak versions {} and {} of the protocol. Install spillway and "
                        "spillway-worker from the same release.",
                        protocol_version, header.version));
    if (header.length > max_frame_bytes) return too_large(header.length);
    if (received.size() - sizeof header < header.length) return std::nullopt;
    std::string payload = received.substr(sizeof header, header.length);
    received.erase(0, sizeof header + header.length);
    return payload;
}

}  // namespace spillway
