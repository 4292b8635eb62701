#pragma once

#include <optional>

#include <nlohmann/json.hpp>

#include "engine/source/location.hpp"

namespace spillway {

using Json = nlohmann::ordered_json;

template <class T>
[[nodiscard]] Json or_null(const std::optional<T>& value) {
    return value ? Json(*value) : Json();
}

[[nodiscard]] inline Json text_or_null(const std::string& text) {
    return text.empty() ? Json() : Json(text);
}

/// `line`, which is the source's, and beside it `header_file` and `header_line`.
void add_location(Json& object, const Location& location);
[[nodiscard]] Json location_json(const Location& location);

}  // namespace spillway
