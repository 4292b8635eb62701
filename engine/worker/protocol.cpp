#include "engine/worker/protocol.hpp"

#include <utility>

#include <nlohmann/json.hpp>

#include "engine/base/text.hpp"

namespace spillway {
namespace {

using nlohmann::json;

/// Converts to anything, so that counting how many fit in braces counts an aggregate's members.
struct Anything {
    template <class T>
    operator T() const;
};

template <class T, class... Members>
consteval std::size_t member_count() {
    if constexpr (requires { T{Members{}..., Anything{}}; })
        return member_count<T, Members..., Anything>();
    else
        return sizeof...(Members);
}

/// References to all the members of a plain struct. Since no list of them is kept here, one that is added to a
/// struct cannot be forgotten on the wire.
template <class T>
auto members_of(T& value) {
    constexpr std::size_t count = member_count<std::remove_const_t<T>>();
    static_assert(count <= 10, "add a line below");
    // clang-format off
#define SPILLWAY_CASE(n, ...) else if constexpr (count == (n)) { auto& [__VA_ARGS__] = value; return std::tie(__VA_ARGS__); }
    if constexpr (count == 0) return std::tuple();
    SPILLWAY_CASE(1, a)
    SPILLWAY_CASE(2, a, b)
    SPILLWAY_CASE(3, a, b, c)
    SPILLWAY_CASE(4, a, b, c, d)
    SPILLWAY_CASE(5, a, b, c, d, e)
    SPILLWAY_CASE(6, a, b, c, d, e, f)
    SPILLWAY_CASE(7, a, b, c, d, e, f, g)
    SPILLWAY_CASE(8, a, b, c, d, e, f, g, h)
    SPILLWAY_CASE(9, a, b, c, d, e, f, g, h, i)
    SPILLWAY_CASE(10, a, b, c, d, e, f, g, h, i, j)
#undef SPILLWAY_CASE
    // clang-format on
}

template <class T>
concept Plain =
    std::is_arithmetic_v<T> || std::is_enum_v<T> || std::is_same_v<T, std::string> || std::is_same_v<T, fs::path>;
template <class T>
concept Optional = requires(T value) { value.has_value(); };

template <class T>
json pack(const T& value) {
    if constexpr (std::is_same_v<T, fs::path>) {
        return value.native();
    } else if constexpr (Plain<T>) {
        return value;
    } else if constexpr (Optional<T>) {
        return value ? pack(*value) : json();
    } else {
        json parts = json::array();
        if constexpr (std::ranges::range<T>)
            for (const auto& item : value) parts.push_back(pack(item));
        else
            std::apply([&](const auto&... members) { (parts.push_back(pack(members)), ...); }, members_of(value));
        return parts;
    }
}

template <class T>
void unpack(const json& packed, T& value) {
    [[maybe_unused]] std::size_t index = 0;
    if constexpr (std::is_same_v<T, fs::path>) {
        value = packed.get<std::string>();
    } else if constexpr (Plain<T>) {
        packed.get_to(value);
    } else if constexpr (Optional<T>) {
        if (!packed.is_null()) unpack(packed, value.emplace());
    } else if constexpr (std::ranges::range<T>) {
        if constexpr (requires { value.resize(0); }) value.resize(packed.size());
        for (auto& item : value) unpack(packed.at(index++), item);
    } else {
        std::apply([&](auto&... members) { (unpack(packed.at(index++), members), ...); }, members_of(value));
    }
}

template <class Variant>
std::string encode_variant(const Variant& message) {
    std::string payload;
    json::to_msgpack(json::array({message.index(), std::visit([](const auto& value) { return pack(value); }, message)}),
                     payload);
    return payload;
}

template <class Variant>
Result<Variant> decode_variant(std::string_view payload) try {
    const json packed = json::from_msgpack(payload);
    const auto kind = packed.at(0).get<std::size_t>();
    if (kind >= std::variant_size_v<Variant>)
        return fail(ErrorKind::failed, "A message to or from the worker is of an unknown kind.");
    Variant message;
    [&]<std::size_t... Kind>(std::index_sequence<Kind...>) {
        ((kind == Kind ? unpack(packed.at(1), message.template emplace<Kind>()) : void()), ...);
    }(std::make_index_sequence<std::variant_size_v<Variant>>());
    return message;
} catch (const json::exception& error) {
    return fail(ErrorKind::failed, fmt("A message to or from the worker is damaged: {}", error.what()));
}

}  // namespace

std::string encode(const Request& request) {
    return encode_variant(request);
}

std::string encode(const Reply& reply) {
    return encode_variant(reply);
}

Result<Request> decode_request(std::string_view payload) {
    return decode_variant<Request>(payload);
}

Result<Reply> decode_reply(std::string_view payload) {
    return decode_variant<Reply>(payload);
}

}  // namespace spillway
