#include "gui/session/register_focus.hpp"

#include "engine/listing/instruction.hpp"

namespace spillway::gui {

RegisterFocus::RegisterFocus(const LiveBuild& live) : live_(live) {
    // Queued, so that the listing has the new rows before it is sent to one.
    connect(&live, &LiveBuild::changed, this, [this] {
        if (pending_)
            QMetaObject::invokeMethod(
                this,
                [this] {
                    if (pending_) go_to(*pending_);
                },
                Qt::QueuedConnection);
        follow_build();
    });
}

void RegisterFocus::follow_build() {
    const Inspection& shown = live_.shown();
    if (std::exchange(sass_, shown.sass) != shown.sass) {
        row_.reset();
        register_.reset();
    }
    const bool has_new_problem = std::exchange(problem_, shown.pressure_problem) != shown.pressure_problem;
    if (std::exchange(pressure_, shown.pressure) != shown.pressure || has_new_problem) emit changed();
}

std::optional<std::size_t> RegisterFocus::row() const {
    if (!pressure_) return std::nullopt;
    return row_ ? row_ : peak_row(*pressure_);
}

std::string RegisterFocus::why_no_row() const {
    return pressure_ && !row() ? "No register is ever live." : problem_;
}

void RegisterFocus::pick_row(std::size_t row) {
    if (!sass_ || row >= sass_->size() || (*sass_)[row].kind != LineKind::instruction || row_ == row) return;
    row_ = row;
    emit changed();
}

void RegisterFocus::pick_register(std::optional<int> number) {
    if (std::exchange(register_, number) != number) emit changed();
}

void RegisterFocus::go_to(std::size_t row) {
    pick_row(row);
    emit row_wanted(row);
}

void RegisterFocus::go_to(Goal goal) {
    pending_ = live_.is_compiling() || (!pressure_ && problem_.empty()) ? std::optional(goal) : std::nullopt;
    if (pending_ || !pressure_) return;
    if (const auto peak = peak_row(*pressure_); goal == Goal::peak && peak) return go_to(*peak);
    for (std::size_t step = 1; goal == Goal::next_barrier && step <= sass_->size(); ++step)
        if (const std::size_t next = (row_.value_or(0) + step) % sass_->size();
            mnemonic_of((*sass_)[next].text) == "BAR")
            return go_to(next);
}

}  // namespace spillway::gui
