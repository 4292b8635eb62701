#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/sweep/axes.hpp"
#include "gui/session/document.hpp"

namespace spillway::gui {

/// A header with unsaved changes.
struct KeptHeader {
    fs::path path;
    Draft draft;
};

/// An open file, with what it takes to bring it back.
struct KeptFile {
    fs::path origin;  // these three are as the document has them
    fs::path path;
    bool has_file = false;
    int line = 1;
    bool is_current = false;
    std::optional<Unsaved> unsaved;
    AxesText axes;                           // only what the boxes above the chart hold is kept
    std::shared_ptr<const Results> results;  // of the user's own sweep
    bool is_sweeping = false;
    std::string results_name;  // of their file, beside the session's
    std::vector<KeptHeader> headers;
};

/// A window's files, in the order of their tabs.
using Session = std::vector<KeptFile>;

/// The results are not in it, only their files' names.
[[nodiscard]] std::string to_json(const Session& session);
[[nodiscard]] Result<Session> parse_session(std::string_view json);

}  // namespace spillway::gui
