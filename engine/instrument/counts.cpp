#include "engine/instrument/counts.hpp"

#include <algorithm>

namespace spillway {
namespace {

std::optional<double> quotient(std::uint64_t dividend, std::uint64_t divisor) {
    if (divisor == 0) return std::nullopt;
    return static_cast<double>(dividend) / static_cast<double>(divisor);
}

}  // namespace

std::optional<double> Traffic::ratio() const {
    return quotient(cost, least);
}

Traffic& Traffic::operator+=(const Traffic& more) {
    requests += more.requests;
    cost += more.cost;
    least += more.least;
    return *this;
}

std::optional<double> LineCounts::active_lanes() const {
    return quotient(thread_instructions, warp_instructions);
}

LineCounts& LineCounts::operator+=(const LineCounts& more) {
    executions = std::max(executions, more.executions);
    for (const auto part : {&LineCounts::warp_instructions, &LineCounts::thread_instructions, &LineCounts::flops,
                            &LineCounts::branches, &LineCounts::split_branches})
        this->*part += more.*part;
    shared += more.shared;
    global += more.global;
    return *this;
}

std::uint64_t Counts::flops() const {
    std::uint64_t sum = 0;
    for (const FloatWork& part : arithmetic) sum += part.flops();
    return sum;
}

FloatWork Counts::in(Precision precision) const {
    const auto found = std::ranges::find(arithmetic, precision, &FloatWork::precision);
    return found == arithmetic.end() ? FloatWork{precision} : *found;
}

const LineCounts* Counts::at(int line) const {
    const auto found = std::ranges::find(lines, Location{line}, &LineCounts::location);
    return found != lines.end() ? &*found : nullptr;
}

}  // namespace spillway
