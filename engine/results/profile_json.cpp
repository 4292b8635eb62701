#include "engine/results/profile_json.hpp"

#include <cmath>

namespace spillway {
namespace {

double rounded_share(double share) {
    return std::round(share * 1e6) / 1e6;
}

double read_share(const Json& value) {
    const double share = value;
    if (share < 0 || share > 1.001) throw std::invalid_argument("a share of the time is not from 0 to 1");
    return share;
}

TimeShare read_time_share(const Json& object) {
    TimeShare share{.caused = read_share(object.at("caused_share")),
                    .passed_on = read_share(object.at("passed_on_share")),
                    .spills = read_share(object.at("spill_share")),
                    .other_local = read_share(object.at("other_local_share"))};
    for (const auto& [name, part] : object.at("stalls").items())
        share.stalls[stall_names.parse(name).value_or(Stall::misc)] += read_share(part);
    return share;
}

}  // namespace

Json time_share_json(const std::optional<TimeShare>& share) {
    const TimeShare known = share.value_or(TimeShare{});
    Json stalls = Json::object();
    double total = 0;
    for (const auto& [stall, part] : known.ranked()) {
        stalls[stall_names[stall]] = rounded_share(part);
        total += rounded_share(part);
    }
    Json object;
    merge(object,
          {{"time_share", std::min(1.0, rounded_share(total))},
           {"stalls", stalls},
           {"caused_share", rounded_share(known.caused)},
           {"passed_on_share", rounded_share(known.passed_on)},
           {"spill_share", rounded_share(known.spills)},
           {"other_local_share", rounded_share(known.other_local)}},
          share.has_value());
    return object;
}

Json time_profile_json(const TimeProfile& profile) {
    Json object{{"time_ms", profile.time_ms}, {"samples", profile.samples}};
    object.update(time_share_json(profile.whole));
    object["lines"] = Json::array();
    for (const auto& [line, share] : profile.lines) {
        object["lines"].push_back(location_json(line));
        object["lines"].back().update(time_share_json(share));
    }
    return object;
}

TimeProfile read_time_profile(const Json& object) {
    TimeProfile profile{object.at("time_ms"), object.at("samples"), read_time_share(object)};
    if (profile.time_ms <= 0) throw std::invalid_argument("a time is not above 0");
    for (const Json& line : object.at("lines")) profile.lines[read_location(line)] += read_time_share(line);
    return profile;
}

}  // namespace spillway
