#pragma once

#include <cstddef>
#include <tuple>
#include <type_traits>

namespace spillway {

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
/// struct cannot be forgotten when it is sent or stored.
template <class T>
auto members_of(T& value) {
    constexpr std::size_t count = member_count<std::remove_const_t<T>>();
    static_assert(count <= 18, "add a line below");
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
    SPILLWAY_CASE(11, a, b, c, d, e, f, g, h, i, j, k)
    SPILLWAY_CASE(12, a, b, c, d, e, f, g, h, i, j, k, l)
    SPILLWAY_CASE(13, a, b, c, d, e, f, g, h, i, j, k, l, m)
    SPILLWAY_CASE(14, a, b, c, d, e, f, g, h, i, j, k, l, m, n)
    SPILLWAY_CASE(15, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o)
    SPILLWAY_CASE(16, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p)
    SPILLWAY_CASE(17, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q)
    SPILLWAY_CASE(18, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r)
#undef SPILLWAY_CASE
    // clang-format on
}

}  // namespace spillway
