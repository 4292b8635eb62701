#include "engine/sweep/race.hpp"

#include <algorithm>
#include <span>

namespace spillway {

Result<> run_race(Launcher& launcher, Contest contest, const std::function<Launch(std::size_t)>& launch_of,
                  Timing timing, const RaceObserver& observer, const std::stop_token& stop) {
    constexpr std::size_t most_loaded = 64;
    const auto run_round = [&](std::span<const std::size_t> entrants) -> Result<> {
        Round round{.timing = timing};
        for (const std::size_t entrant : entrants) round.launches.push_back(launch_of(entrant));
        SPILLWAY_LET(times, launcher.time(round, stop));
        observer.on_remarks(times.remarks);
        for (std::size_t i = 0; i < entrants.size(); ++i)
            observer.on_times(entrants[i], contest.record(entrants[i], times.samples_ms.at(i)));
        return {};
    };
    while (const auto heat = contest.next_heat()) {
        timing.samples = heat->turns;
        for (std::span<const std::size_t> rest = heat->entrants; !rest.empty();) {
            const auto entrants = rest.first(std::min(rest.size(), most_loaded));
            rest = rest.subspan(entrants.size());
            const Result<> together = run_round(entrants);
            if (together) continue;
            // Only launching each alone tells whose fault it was.
            for (const std::size_t& entrant : entrants) {
                const Result<> alone = entrants.size() == 1 ? together : run_round({&entrant, 1});
                if (stop.stop_requested() || launcher.loss()) return cancelled();
                if (alone) continue;
                contest.withdraw(entrant);
                observer.on_times(entrant, std::unexpected(alone.error()));
            }
        }
    }
    return {};
}

}  // namespace spillway
