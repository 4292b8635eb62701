#pragma once

#include <QElapsedTimer>
#include <QTimer>

#include "tests/bench/bench.hpp"

namespace spillway::test {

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
