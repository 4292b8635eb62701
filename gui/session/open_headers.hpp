#pragma once

#include <QObject>
#include <list>
#include <vector>

#include "gui/session/document.hpp"

namespace spillway::gui {

/// The headers of one source that are open in its editor. Their text is compiled as it is typed, saved or not.
class OpenHeaders : public QObject {
    Q_OBJECT
public:
    /// Gives the one that is open already, if there is one.
    [[nodiscard]] Result<Document*> open(const fs::path& path);
    /// Brings back unsaved text, even if the file has gone.
    void restore(const fs::path& path, const Draft& draft);
    /// One with unsaved changes stays.
    void close(Document& header);

    [[nodiscard]] const std::list<Document>& all() const { return headers_; }
    [[nodiscard]] std::vector<Document*> modified();
    [[nodiscard]] std::vector<EditedHeader> edited() const;

signals:
    void opened(spillway::gui::Document* header);
    void about_to_close(spillway::gui::Document* header);
    void source_edited();
    /// Whether one is modified, or how it stands to its file.
    void state_changed();

private:
    Document& announce(Document& header);

    std::list<Document> headers_;
};

}  // namespace spillway::gui
