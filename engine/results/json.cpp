#include "engine/results/json.hpp"

#include "engine/base/text.hpp"

namespace spillway {
namespace {

void add_frame(Json& object, const Frame& frame) {
    object["stack_bytes"] = frame.stack_bytes;
    object["spill_store_bytes"] = or_null(frame.spill_store_bytes);
    object["spill_load_bytes"] = or_null(frame.spill_load_bytes);
}

}  // namespace

void merge(Json& object, const Json& known, bool is_known) {
    for (const auto& [key, value] : known.items()) object[key] = is_known ? value : Json();
}

void add_resources(Json& object, const std::optional<Resources>& resources) {
    if (!resources) {
        Json keys;
        add_resources(keys, Resources{});
        return merge(object, keys, false);
    }
    object["registers"] = resources->registers;
    add_frame(object, resources->frame);
    object["shared_bytes"] = resources->shared_bytes;
    object["constant_bytes"] = resources->constant_bytes;
    object["barriers"] = or_null(resources->barriers);
    object["unbounded_stack"] = resources->unbounded_stack;
    object["lower_bound"] = resources->is_lower_bound;
    Json& callees = object["callees"] = Json::array();
    for (const Callee& callee : resources->callees) {
        callees.push_back({{"name", callee.name}, {"symbol", callee.symbol}});
        add_frame(callees.back(), callee.frame);
    }
}

void add_occupancy(Json& object, const std::optional<Occupancy>& occupancy) {
    object["occupancy"] = occupancy ? Json(occupancy->fraction) : Json();
    object["blocks_per_sm"] = occupancy ? Json(occupancy->blocks_per_sm) : Json();
    object["warps_per_sm"] = occupancy ? Json(occupancy->warps_per_sm) : Json();
    Json& limiters = object["limiters"] = occupancy ? Json::array() : Json();
    if (occupancy)
        for (const Limiter limiter : occupancy->limiters) limiters.push_back(limiter_names[limiter]);
}

void add_location(Json& object, const Location& location) {
    const auto line_or_null = [](int line) { return line > 0 ? Json(line) : Json(); };
    object["line"] = line_or_null(location.source_line);
    object["header_file"] = text_or_null(location.header);
    object["header_line"] = line_or_null(location.header_line);
}

Json location_json(const Location& location) {
    Json object;
    add_location(object, location);
    return object;
}

Location read_location(const Json& object) {
    const auto field = [&]<class T>(const char* key, const T& unknown) {
        const Json value = object.value(key, Json());
        return value.is_null() ? unknown : value.get<T>();
    };
    Location location{field("line", 0), field("header_file", std::string()), field("header_line", 0)};
    if (location.header.contains('\0')) throw std::invalid_argument("a path has a null character");
    return location;
}

Json local_uses_json(const std::vector<LocalUse>& uses) {
    const auto figures_of = [](const LocalUse& use) {
        return Json{{"cause", cause_names[use.cause]},
                    {"loads", use.loads},
                    {"stores", use.stores},
                    {"loop_depth", or_null(use.loop_depth)}};
    };
    return by_source_line(uses, figures_of, [](LocalUse& sum, const LocalUse& more) {
        if (sum.cause != more.cause) return false;
        sum.loads += more.loads;
        sum.stores += more.stores;
        sum.loop_depth = std::max(sum.loop_depth, more.loop_depth);
        return true;
    });
}

Json diagnostics_json(const std::vector<Diagnostic>& diagnostics) {
    Json list = Json::array();
    for (const Diagnostic& diagnostic : diagnostics)
        list.push_back({{"severity", severity_names[diagnostic.severity]},
                        {"file", text_or_null(diagnostic.file)},
                        {"line", or_null(diagnostic.line)},
                        {"column", or_null(diagnostic.column)},
                        {"message", diagnostic.message}});
    return list;
}

std::string_view cause_of(const std::exception& error) {
    const std::string_view what = error.what();
    return what.starts_with('[') ? after(what, "] ") : what;
}

std::string json_text(const Json& json) {
    return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace spillway
