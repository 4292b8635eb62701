#include "engine/sweep/sampling_rounds.hpp"

#include <algorithm>
#include <span>

namespace spillway {

Result<> run_rounds(Launcher& launcher, AdaptiveSampler sampler, const std::function<Launch(std::size_t)>& launch_of,
                    Timing timing, const SamplingObserver& observer, const std::stop_token& stop) {
    constexpr std::size_t most_loaded = 64;
    const auto run_round = [&](std::span<const std::size_t> members) -> Result<> {
        Round round{.timing = timing};
        for (const std::size_t member : members) round.launches.push_back(launch_of(member));
        SPILLWAY_LET(times, launcher.time(round, stop));
        observer.on_remarks(times.remarks);
        for (std::size_t i = 0; i < members.size(); ++i)
            observer.on_times(members[i], sampler.record(members[i], times.samples_ms.at(i)));
        return {};
    };
    while (const auto next = sampler.next_round()) {
        timing.samples = next->turns;
        for (std::span<const std::size_t> rest = next->members; !rest.empty();) {
            const auto members = rest.first(std::min(rest.size(), most_loaded));
            rest = rest.subspan(members.size());
            const Result<> together = run_round(members);
            if (together) continue;
            // Only launching each alone tells whose fault it was.
            for (const std::size_t& member : members) {
                const Result<> alone = members.size() == 1 ? together : run_round({&member, 1});
                if (stop.stop_requested() || launcher.loss()) return cancelled();
                if (alone) continue;
                sampler.withdraw(member);
                observer.on_times(member, std::unexpected(alone.error()));
            }
        }
    }
    return {};
}

}  // namespace spillway
