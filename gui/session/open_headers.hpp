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
    /// Asks nothing.
    void close(Document& header);

    [[nodiscard]] const std::list<Document>& all() const { return headers_; }
    [[nodiscard]] std::list<Document>& all() { return headers_; }
    [[nodiscard]] std::vector<Document*> modified();
    [[nodiscard]] std::vector<EditedHeader> edited() const;

    /// The header that the editor shows; null while it shows the source.
    [[nodiscard]] Document* front() const { return front_; }
    void bring_forward(Document* header);

signals:
    void front_changed();
    void opened(spillway::gui::Document* header);
    void about_to_close(spillway::gui::Document* header);
    void source_edited();
    /// Which are open or in front, whether one is modified, or how it stands to its file.
    void state_changed();

private:
    Document& announce(Document& header);

    std::list<Document> headers_;
    Document* front_ = nullptr;
};

}  // namespace spillway::gui
