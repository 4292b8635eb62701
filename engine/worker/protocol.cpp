#include "engine/worker/protocol.hpp"

#include <utility>

#include <boost/pfr/core.hpp>
#include <nlohmann/json.hpp>

#include "engine/base/text.hpp"

namespace spillway {
namespace {

using json = nlohmann::json;

template <class T>
concept Plain =
    std::is_arithmetic_v<T> || std::is_enum_v<T> || std::is_same_v<T, std::string> || std::is_same_v<T, fs::path>;
template <class T>
concept Optional = requires(T value) { value.has_value(); };

template <class T>
json pack(const T& value) {
    if constexpr (std::is_same_v<T, fs::path>) {
        return value.native();
    } else if constexpr (std::is_same_v<T, long double>) {  // as two doubles, which hold any 64-bit integer exactly
        const auto high = static_cast<double>(value);
        return json::array({high, static_cast<double>(value - high)});
    } else if constexpr (Plain<T>) {
        return value;
    } else if constexpr (Optional<T>) {
        return value ? pack(*value) : json();
    } else {
        json parts = json::array();
        if constexpr (std::ranges::range<T>)
            for (const auto& item : value) parts.push_back(pack(item));
        else
            std::apply([&](const auto&... members) { (parts.push_back(pack(members)), ...); },
                       boost::pfr::structure_tie(value));
        return parts;
    }
}

template <class T>
void unpack(const json& packed, T& value) {
    [[maybe_unused]] std::size_t index = 0;
    if constexpr (std::is_same_v<T, fs::path>) {
        value = packed.get<std::string>();
    } else if constexpr (std::is_same_v<T, long double>) {
        value = static_cast<long double>(packed.at(0).get<double>()) + packed.at(1).get<double>();
    } else if constexpr (Plain<T>) {
        if (packed.is_number_float() && !std::is_same_v<T, double>)  // the cast would be undefined for most
            throw std::invalid_argument("a real number stands in another value's place");
        packed.get_to(value);
    } else if constexpr (Optional<T>) {
        if (!packed.is_null()) unpack(packed, value.emplace());
    } else if constexpr (std::ranges::range<T>) {
        if constexpr (requires { value.resize(0); }) value.resize(packed.size());
        for (auto& item : value) unpack(packed.at(index++), item);
    } else {
        std::apply([&](auto&... members) { (unpack(packed.at(index++), members), ...); },
                   boost::pfr::structure_tie(value));
    }
}

/// The decoder recurses for each level, and makes 16 bytes or more of each value, so their bounds are seen to first.
/// Only the kinds that `pack` writes are taken.
Result<> check_payload(std::string_view payload) {
    constexpr std::size_t max_depth = 256;
    constexpr std::size_t max_values = 16'000'000;
    const auto take = [&](std::size_t bytes) {
        std::size_t number = 0;
        for (const unsigned char byte : payload.substr(0, std::min<std::size_t>(bytes, 4)))
            number = (number << 8U) | byte;
        payload.remove_prefix(std::min(bytes, payload.size()));
        return number;
    };
    std::vector<std::size_t> left{1};  // values, in each open array
    for (std::size_t values = 0; !left.empty() && !payload.empty(); ++values) {
        if (left.size() > max_depth || values == max_values)
            return fail(ErrorKind::failed,
                        fmt("A message to or from the worker is past the limit of {} values, {} deep.",
                            format_number(max_values), max_depth));
        --left.back();
        const std::size_t tag = take(1);
        if (tag >= 0x90 && tag <= 0x9F)
            left.push_back(tag - 0x90);
        else if (tag == 0xDC || tag == 0xDD)
            left.push_back(take(2U << (tag - 0xDC)));
        else if (tag >= 0xA0 && tag <= 0xBF)
            take(tag - 0xA0);  // strings
        else if (tag >= 0xD9 && tag <= 0xDB)
            take(take(1U << (tag - 0xD9)));
        else if (tag >= 0xCA && tag <= 0xD3)
            take(1U << (tag % 4));  // numbers
        else if (tag >= 0x80 && tag < 0xE0 && (tag < 0xC0 || tag > 0xC3))
            return fail(ErrorKind::failed,
                        "A message to or from the worker is damaged: it has a value of an unknown kind.");
        while (!left.empty() && left.back() == 0) left.pop_back();
    }
    return {};
}

template <class Variant>
std::string encode_variant(const Variant& message) {
    std::string payload;
    json::to_msgpack(json::array({message.index(), std::visit([](const auto& value) { return pack(value); }, message)}),
                     payload);
    return payload;
}

std::unexpected<Error> damaged(const std::exception& error) {
    return fail(ErrorKind::failed, fmt("A message to or from the worker is damaged: {}", error.what()));
}

template <class Variant>
Result<Variant> decode_variant(std::string_view payload) try {
    SPILLWAY_TRY(check_payload(payload));
    const json packed = json::from_msgpack(payload);
    std::size_t kind = 0;
    unpack(packed.at(0), kind);
    if (kind >= std::variant_size_v<Variant>)
        return fail(ErrorKind::failed, "A message to or from the worker is of an unknown kind.");
    Variant message;
    [&]<std::size_t... Kind>(std::index_sequence<Kind...>) {
        ((kind == Kind ? unpack(packed.at(1), message.template emplace<Kind>()) : void()), ...);
    }(std::make_index_sequence<std::variant_size_v<Variant>>());
    return message;
} catch (const std::logic_error& error) {
    return damaged(error);
} catch (const json::exception& error) {
    return damaged(error);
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
