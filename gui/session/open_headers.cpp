#include "gui/session/open_headers.hpp"

namespace spillway::gui {

Result<Document*> OpenHeaders::open(const fs::path& path) {
    for (Document& header : headers_)
        if (is_same_file(header.path(), path)) return &header;
    const auto outcome = headers_.emplace_back().open(real_path(path));
    if (!outcome) headers_.pop_back();
    SPILLWAY_TRY(outcome);
    return &announce(headers_.back());
}

Document& OpenHeaders::announce(Document& header) {
    connect(&header, &Document::source_edited, this, &OpenHeaders::source_edited);
    connect(&header, &Document::state_changed, this, &OpenHeaders::state_changed);
    emit opened(&header);
    emit state_changed();
    return header;
}

void OpenHeaders::restore(const fs::path& path, const Draft& draft) {
    Document* header = open(path).value_or(nullptr);
    if (header == nullptr) {
        headers_.emplace_back().open({path, draft.saved}, "", true);
        header = &announce(headers_.back());
    }
    header->restore({.source = draft});
}

void OpenHeaders::close(Document& header) {
    const bool was_modified = header.is_modified();
    if (front_ == &header) bring_forward(nullptr);
    emit about_to_close(&header);
    headers_.remove_if([&](const Document& each) { return &each == &header; });
    if (was_modified) emit source_edited();
    emit state_changed();
}

void OpenHeaders::bring_forward(Document* header) {
    if (std::exchange(front_, header) == header) return;
    emit front_changed();
    emit state_changed();
}

std::vector<Document*> OpenHeaders::modified() {
    std::vector<Document*> found;
    for (Document& header : headers_)
        if (header.is_modified()) found.push_back(&header);
    return found;
}

std::vector<EditedHeader> OpenHeaders::edited() const {
    std::vector<EditedHeader> found;
    for (const Document& header : headers_)
        if (header.is_modified()) found.push_back({header.path(), header.source().text});
    return found;
}

}  // namespace spillway::gui
