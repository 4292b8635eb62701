#include "engine/base/json_limits.hpp"

#include <vector>

#include "engine/base/text.hpp"

namespace spillway {

Result<> check_json_limits(std::string_view json, std::size_t max_values) {
    constexpr std::size_t max_depth = 32;
    constexpr int max_keys = 1000;
    std::vector<int> keys;  // so far, in each open bracket
    std::size_t values = 0;
    for (std::size_t at = 0; at < json.size(); ++at) {
        const char c = json[at];
        if (c == '"')
            for (++at; at < json.size() && json[at] != '"';) at += json[at] == '\\' ? 2 : 1;
        if (c == '[' || c == '{') keys.push_back(0);
        if ((c == ']' || c == '}') && !keys.empty()) keys.pop_back();
        if (keys.size() > max_depth) return bad_input(fmt("It nests deeper than the limit of {}.", max_depth));
        if (c == ':' && !keys.empty() && ++keys.back() > max_keys)
            return bad_input(fmt("It has an object with more than the limit of {} keys.", format_number(max_keys)));
        if ((c == ',' || c == '[' || c == '{') && ++values > max_values)
            return bad_input(fmt("It has more than the limit of {}.", count_of(max_values, "value", "values")));
    }
    return {};
}

}  // namespace spillway
