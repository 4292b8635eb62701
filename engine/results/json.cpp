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
    const Resources used = resources.value_or(Resources{});
    Json keys{{"registers", used.registers}};
    add_frame(keys, used.frame);
    keys["shared_bytes"] = used.shared_bytes;
    keys["constant_bytes"] = used.constant_bytes;
    keys["barriers"] = or_null(used.barriers);
    keys["unbounded_stack"] = used.unbounded_stack;
    keys["lower_bound"] = used.is_lower_bound;
    keys["callees"] = Json::array();
    for (const Callee& callee : used.callees) {
        keys["callees"].push_back({{"name", callee.name}, {"symbol", callee.symbol}});
        add_frame(keys["callees"].back(), callee.frame);
    }
    merge(object, keys, resources.has_value());
}

void add_occupancy(Json& object, const std::optional<Occupancy>& occupancy) {
    const Occupancy known = occupancy.value_or(Occupancy{});
    Json keys{{"occupancy", known.fraction},
              {"blocks_per_sm", known.blocks_per_sm},
              {"warps_per_sm", known.warps_per_sm},
              {"limiters", Json::array()}};
    for (const Limiter limiter : known.limiters) keys["limiters"].push_back(limiter_names[limiter]);
    merge(object, keys, occupancy.has_value());
}

Json location_json(const Location& location) {
    const auto line_or_null = [](int line) { return line > 0 ? Json(line) : Json(); };
    return {{"line", line_or_null(location.source_line)},
            {"header_file", text_or_null(location.header)},
            {"header_line", line_or_null(location.header_line)}};
}

Json local_uses_json(const std::vector<LocalUse>& uses) {
    const auto figures_of = [](const LocalUse& use) {
        return Json{{"cause", cause_names[use.cause]}, {"loads", use.loads}, {"stores", use.stores}};
    };
    return by_source_line(uses, figures_of, [](LocalUse& sum, const LocalUse& more) {
        if (sum.cause != more.cause) return false;
        sum.loads += more.loads;
        sum.stores += more.stores;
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
