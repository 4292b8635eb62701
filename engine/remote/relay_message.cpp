#include "engine/remote/relay_message.hpp"

#include <cstring>

#include "engine/worker/frame.hpp"

namespace spillway {
namespace {

constexpr std::size_t head_bytes = 1 + sizeof(RelayMessage::number);

/// It ends a line, since srun holds back a task's output until one ends.
Result<std::string> frame_of(const RelayMessage& message) {
    std::string payload(1, static_cast<char>(message.kind));
    payload.append(reinterpret_cast<const char*>(&message.number), sizeof message.number).append(message.body) += '\n';
    return make_frame(payload);
}

}  // namespace

Result<std::optional<RelayMessage>> take_message(std::string& received) {
    SPILLWAY_LET(payload, take_frame(received));
    if (!payload) return std::nullopt;
    if (payload->size() <= head_bytes || payload->back() != '\n')
        return fail(ErrorKind::failed, "A message was corrupted on the connection.");
    RelayMessage message{static_cast<RelayMessage::Kind>(payload->front())};
    std::memcpy(&message.number, payload->data() + 1, sizeof message.number);
    payload->pop_back();
    message.body = std::move(payload->erase(0, head_bytes));
    return message;
}

Outbox::Outbox(Write write, Seconds silence)
    : sender_([this, write = std::move(write), silence](const std::stop_token& stop) {
          const std::string beat = *frame_of({});
          for (std::string frame = beat; !stop.stop_requested() && write(frame, stop);) {
              std::unique_lock lock(mutex_);
              const bool has_message = posted_.wait_for(lock, stop, silence / 10, [this] { return !frames_.empty(); });
              frame = has_message ? std::move(frames_.front()) : std::string(beat);
              if (has_message) frames_.pop_front();
          }
      }) {}

Result<> Outbox::post(const RelayMessage& message) {
    SPILLWAY_LET(frame, frame_of(message));
    const std::scoped_lock lock(mutex_);
    frames_.push_back(std::move(frame));
    posted_.notify_one();
    return {};
}

}  // namespace spillway
