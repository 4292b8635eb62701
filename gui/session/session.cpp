#include "gui/session/session.hpp"

#include "engine/base/json_limits.hpp"
#include "engine/base/text.hpp"
#include "engine/results/json.hpp"

namespace spillway::gui {
namespace {

constexpr int session_format = 1;

Json draft_json(const Draft& draft) {
    return {{"text", draft.text}, {"saved", draft.saved}};
}

Draft read_draft(const Json& object) {
    return {object.at("text"), object.at("saved")};
}

Json file_json(const KeptFile& file) {
    const auto& unsaved = file.unsaved;
    Json headers = Json::array();
    for (const auto& [path, draft] : file.headers)
        headers.push_back({{"path", path.string()}, {"unsaved", draft_json(draft)}});
    return {{"origin", file.origin.string()},
            {"path", file.path.string()},
            {"has_file", file.has_file},
            {"line", file.line},
            {"current", file.is_current},
            {"caps", file.axes.caps},
            {"blocks", file.axes.blocks},
            {"vary", file.axes.vary},
            {"where", file.axes.restrictions},
            {"budget", file.axes.budget},
            {"results", file.results_name},
            {"headers", headers},
            {"unsaved",
             unsaved ? Json{{"source", draft_json(unsaved->source)}, {"experiment", draft_json(unsaved->experiment)}}
                     : Json()}};
}

KeptFile read_kept_file(const Json& object) {
    KeptFile file{.origin = object.at("origin").get<std::string>(),
                  .path = object.at("path").get<std::string>(),
                  .has_file = object.at("has_file"),
                  .line = object.at("line"),
                  .is_current = object.at("current"),
                  .axes = {.caps = object.at("caps"),
                           .vary = object.at("vary"),
                           .blocks = object.at("blocks"),
                           .restrictions = object.value("where", std::vector<std::string>()),
                           .budget = object.value("budget", "")},
                  .results_name = fs::path(object.at("results").get<std::string>()).filename()};
    if (const Json& unsaved = object.at("unsaved"); !unsaved.is_null())
        file.unsaved = Unsaved{read_draft(unsaved.at("source")), read_draft(unsaved.at("experiment"))};
    for (const Json& header : object.value("headers", Json::array()))
        file.headers.push_back({header.at("path").get<std::string>(), read_draft(header.at("unsaved"))});
    return file;
}

}  // namespace

std::string to_json(const Session& session) {
    Json files = Json::array();
    for (const KeptFile& file : session) files.push_back(file_json(file));
    return json_text({{"format", session_format}, {"files", files}});
}

Result<Session> parse_session(std::string_view json) try {
    SPILLWAY_TRY(check_json_limits(json, 1'000'000));
    const Json root = Json::parse(json);
    if (root.at("format") != session_format)
        return bad_input(
            fmt("It has format {}, and this Spillway reads format {}.", root.at("format").dump(), session_format));
    Session session;
    for (const Json& file : root.at("files")) session.push_back(read_kept_file(file));
    return session;
} catch (const std::exception& error) {
    return bad_input(fmt("It is damaged: {}.", cause_of(error)));
}

}  // namespace spillway::gui
