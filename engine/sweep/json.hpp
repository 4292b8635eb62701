#pragma once

#include <nlohmann/json.hpp>

#include "engine/compile/build.hpp"
#include "engine/listing/local_memory.hpp"
#include "engine/occupancy/occupancy.hpp"

/// The pieces that Spillway's JSON outputs share. Their keys are a contract: add, never rename.
namespace spillway {

using Json = nlohmann::ordered_json;

inline constexpr int json_format = 1;

template <class T>
[[nodiscard]] Json or_null(const std::optional<T>& value) {
    return value ? Json(*value) : Json();
}

[[nodiscard]] inline Json text_or_null(const std::string& text) {
    return text.empty() ? Json() : Json(text);
}

/// Adds the keys of `known`, with their values or with null.
void merge(Json& object, const Json& known, bool is_known);

/// Unknown resources give the same keys, with null.
void add_resources(Json& object, const std::optional<Resources>& resources);
void add_occupancy(Json& object, const std::optional<Occupancy>& occupancy);
[[nodiscard]] Json local_uses_json(const std::vector<LocalUse>& uses);
[[nodiscard]] Json diagnostics_json(const std::vector<Diagnostic>& diagnostics);

/// What went wrong while JSON was read, without the library's own code for it.
[[nodiscard]] std::string_view cause_of(const std::exception& error);

/// Indented, with a final newline. Bytes that are not UTF-8 become U+FFFD.
[[nodiscard]] std::string json_text(const Json& json);

}  // namespace spillway
