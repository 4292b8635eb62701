#pragma once

#include <QElapsedTimer>
#include <QEventLoop>
#include <QTimer>

#include "tests/bench/bench.hpp"

namespace spillway::test {

/// Waits as the program does. QTest's waits sleep for 10 ms at a time, which would count as a stall.
inline void run_events(int milliseconds) {
    QEventLoop loop;
    QTimer::singleShot(milliseconds, &loop, &QEventLoop::quit);
    loop.exec();
}

inline void run_events_until(const std::function<bool()>& is_done, Seconds timeout) {
    for (const auto deadline = deadline_in(timeout); !is_done(); run_events(100))
        if (Clock::now() > deadline) throw std::runtime_error("The window did not finish its work in time.");
}

/// Notes the longest time for which the event loop does not run, from when it is made.
class StallMeter {
public:
    StallMeter() {
        QObject::connect(&pulse_, &QTimer::timeout, [this] { worst_ms_ = std::max(worst_ms_, gap_.restart()); });
        gap_.start();
        pulse_.start(1);
    }

    [[nodiscard]] Row row(std::string_view work) const {
        return {fmt("longest stall: {}", work), fmt("{} ms", worst_ms_), "", "", "50 ms", worst_ms_ <= 50};
    }

private:
    qint64 worst_ms_ = 0;
    QElapsedTimer gap_;
    QTimer pulse_;
};

}  // namespace spillway::test
