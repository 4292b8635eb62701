#include "engine/results/json.hpp"

#include "engine/base/text.hpp"

namespace spillway {

void merge(Json& object, const Json& known, bool is_known) {
    for (const auto& [key, value] : known.items()) object[key] = is_known ? value : Json();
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

Json defines_json(const std::vector<Define>& defines) {
    Json object = Json::object();
    for (const Define& define : defines) object[define.name] = define.value;
    return object;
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
