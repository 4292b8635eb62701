#include "engine/table/json_values.hpp"

namespace spillway {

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

}  // namespace spillway
