#include "engine/results/profile_json.hpp"

#include "engine/results/time_columns.hpp"

namespace spillway {
namespace {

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

Json time_profile_json(const TimeProfile& profile) {
    Json object{{"time_ms", profile.time_ms}, {"samples", profile.samples}};
    const Columns<TimeShare> columns = time_columns();
    add_values(object, columns, &profile.whole);
    object["lines"] = Json::array();
    for (const auto& [line, share] : profile.lines)
        add_values(object["lines"].emplace_back(location_json(line)), columns, &share);
    return object;
}

TimeProfile read_time_profile(const Json& object) {
    TimeProfile profile{object.at("time_ms"), object.at("samples"), read_time_share(object)};
    if (profile.time_ms <= 0) throw std::invalid_argument("a time is not above 0");
    for (const Json& line : object.at("lines")) profile.lines[read_location(line)] += read_time_share(line);
    return profile;
}

}  // namespace spillway
