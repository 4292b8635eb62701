#include "gui/session/lesson_link.hpp"

#include <QUrlQuery>

#include "engine/base/text.hpp"
#include "gui/common/qt_text.hpp"

namespace spillway::gui {
namespace {

constexpr auto view_names = make_names<View>({{View::sass, "sass"},
                                              {View::ptx, "ptx"},
                                              {View::sass_diff, "sass-diff"},
                                              {View::ptx_diff, "ptx-diff"},
                                              {View::peak, "peak"},
                                              {View::barrier, "barrier"},
                                              {View::variables, "variables"},
                                              {View::findings, "findings"},
                                              {View::spills, "spills"},
                                              {View::variants, "variants"},
                                              {View::occupancy, "occupancy"},
                                              {View::chart, "chart"},
                                              {View::time, "time"},
                                              {View::why, "why"}});

template <class T>
T& made(std::optional<T>& value) {
    return value ? *value : value.emplace();
}

bool read_defines(Configuration& build, const std::string& list) {
    for (const std::string& item : split_list(list)) {
        const auto macro = parse_define(item);
        if (!macro) return false;
        build.defines.push_back(*macro);
    }
    return true;
}

/// False if the key or its value means nothing.
bool read_item(LessonLink& link, const std::string& key, const std::string& value) {
    const auto number = to_integer(value);
    const auto set = [&](int& target) { return (target = number.value_or(-1)) >= 0; };
    if (key == "variant") return !(made(link.build).variant = value).empty();
    if (key == "cap") return (made(link.build).cap = number) || value == "none";
    if (key == "defines") return read_defines(made(link.build), value);
    if (key == "against") return !(made(link.pinned).variant = value).empty();
    if (key == "against-cap") return (made(link.pinned).cap = number) || value == "none";
    if (key == "show") return (link.view = view_names.parse(value)).has_value();
    if (key == "recorded") return is_identifier(link.recording = value);
    if (key == "capability") return set(made(link.calculation).capability);
    if (key == "registers") return set(made(link.calculation).demand.registers);
    if (key == "threads") return set(made(link.calculation).demand.threads);
    return key == "shared" && set(made(link.calculation).demand.shared_bytes);
}

}  // namespace

Result<LessonLink> parse_lesson_link(const QString& address) {
    LessonLink link;
    const auto items = QUrlQuery(address.mid(1)).queryItems(QUrl::FullyDecoded);
    for (const auto& [key, value] : items)
        if (!address.startsWith('?') || !read_item(link, key.toStdString(), value.toStdString()))
            return bad_input(
                fmt("The lesson's link '{}' is broken at '{}'.", address.toStdString(), key.toStdString()));
    if (link.calculation) link.view = View::occupancy;
    return link;
}

}  // namespace spillway::gui
