#include "gui/session/stored_text.hpp"

#include <QPlainTextDocumentLayout>
#include <QTextCursor>
#include <algorithm>

#include "gui/common/qt_text.hpp"

namespace spillway::gui {

StoredText::StoredText() {
    text_.setDocumentLayout(new QPlainTextDocumentLayout(&text_));
    QObject::connect(&text_, &QTextDocument::contentsChange, &text_, [this] { utf8_.reset(); });
}

const std::string& StoredText::utf8() const {
    // Qt tells of some edits, such as one that changes whether the text is modified, before it tells of the change.
    if (std::exchange(revision_, text_.revision()) != text_.revision() || !utf8_) utf8_ = text_of(text_);
    return *utf8_;
}

void StoredText::reset(const TextFile& file) {
    format_ = file.format;
    saved_ = file.text;
    theirs_.reset();
    text_.setPlainText(qs(file.text));
    utf8_.reset();
    text_.setModified(false);
}

Result<> StoredText::save(const fs::path& path) {
    std::string text = utf8();
    SPILLWAY_LET(bytes, encode_text(text, format_));
    SPILLWAY_TRY(write_file(path, bytes));
    saved_ = std::move(text);
    theirs_.reset();
    text_.setModified(false);
    return {};
}

bool StoredText::meet(const TextFile& file) {
    theirs_.reset();
    if (file.text == saved_) {
        if (saved_.contains('\n')) format_.line_end = file.format.line_end;
        return false;
    }
    theirs_ = file;
    if (!text_.isModified()) return true;
    return utf8() == saved_ || utf8() == file.text;
}

void StoredText::take_theirs() {
    if (!theirs_) return;
    format_ = theirs_->format;
    saved_ = std::exchange(theirs_, std::nullopt)->text;
    replace_text(text_, saved_);
    text_.setModified(false);
}

void StoredText::keep_mine() {
    if (!theirs_) return;
    const std::string mine = text_of(text_);
    take_theirs();
    replace_text(text_, mine);
}

Draft StoredText::draft() const {
    return {utf8(), saved_};
}

void StoredText::restore(const Draft& draft) {
    if (draft.text == draft.saved) return;
    replace_text(text_, draft.text);
    saved_ = draft.saved;
}

std::string text_of(const QTextDocument& document) {
    return document.toRawText().replace(QChar::ParagraphSeparator, '\n').toStdString();
}

void replace_text(QTextDocument& document, const std::string& text) {
    const QString old = qs(text_of(document));
    const QString wanted = qs(text);
    if (old == wanted) return;
    const qsizetype head = std::ranges::mismatch(old, wanted).in1 - old.begin();
    const qsizetype tail =
        std::mismatch(old.rbegin(), old.rend() - head, wanted.rbegin(), wanted.rend() - head).first - old.rbegin();
    QTextCursor cursor(&document);
    cursor.setPosition(static_cast<int>(head));
    cursor.setPosition(static_cast<int>(old.size() - tail), QTextCursor::KeepAnchor);
    cursor.beginEditBlock();
    cursor.insertText(wanted.mid(head, wanted.size() - tail - head));
    cursor.endEditBlock();
}

}  // namespace spillway::gui
