#include "engine/remote/letter.hpp"

#include <cstring>

#include "engine/worker/frame.hpp"

namespace spillway {
namespace {

constexpr std::size_t head_bytes = 1 + sizeof(Letter::number);

/// It ends a line, since srun holds back a task's output until one ends.
Result<std::string> frame_of(const Letter& letter) {
    std::string payload(1, static_cast<char>(letter.kind));
    payload.append(reinterpret_cast<const char*>(&letter.number), sizeof letter.number).append(letter.body) += '\n';
    return make_frame(payload);
}

}  // namespace

Result<std::optional<Letter>> take_letter(std::string& received) {
    SPILLWAY_LET(payload, take_frame(received));
    if (!payload) return std::nullopt;
    if (payload->size() <= head_bytes || payload->back() != '\n')
        return fail(ErrorKind::failed, "What arrived is not what was sent.");
    Letter letter{static_cast<Letter::Kind>(payload->front())};
    std::memcpy(&letter.number, payload->data() + 1, sizeof letter.number);
    payload->pop_back();
    letter.body = std::move(payload->erase(0, head_bytes));
    return letter;
}

Outbox::Outbox(Write write, Seconds silence)
    : sender_([this, write = std::move(write), silence](const std::stop_token& stop) {
          const std::string beat = *frame_of({});
          for (std::string frame = beat; !stop.stop_requested() && write(frame, stop);) {
              std::unique_lock lock(mutex_);
              const bool has_letter = posted_.wait_for(lock, stop, silence / 10, [this] { return !frames_.empty(); });
              frame = has_letter ? std::move(frames_.front()) : std::string(beat);
              if (has_letter) frames_.pop_front();
          }
      }) {}

Result<> Outbox::post(const Letter& letter) {
    SPILLWAY_LET(frame, frame_of(letter));
    const std::scoped_lock lock(mutex_);
    frames_.push_back(std::move(frame));
    posted_.notify_one();
    return {};
}

}  // namespace spillway
