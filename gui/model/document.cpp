#include "gui/model/document.hpp"

#include <QDir>
#include <QPlainTextDocumentLayout>
#include <QTextCursor>
#include <algorithm>

#include "gui/qt_text.hpp"

namespace spillway::gui {
namespace {

Result<TextFile> read_if_there(const fs::path& path) {
    return is_file(path) ? read_text_file(path, 1U << 20U) : TextFile{};
}

Result<> save(QTextDocument& document, const fs::path& path, const TextFormat& format) {
    SPILLWAY_LET(bytes, encode_text(text_of(document), format));
    SPILLWAY_TRY(write_file(path, bytes));
    document.setModified(false);
    return {};
}

}  // namespace

Document::Document() {
    for (const auto& [text, edited] :
         {std::pair{&source_, &Document::source_edited}, {&experiment_, &Document::experiment_edited}}) {
        text->setDocumentLayout(new QPlainTextDocumentLayout(text));
        // Unlike contentsChanged, this is not sent when only the highlighting changes.
        connect(text, &QTextDocument::contentsChange, this, edited);
        connect(text, &QTextDocument::modificationChanged, this, &Document::state_changed);
    }
    start_new();
}

Source Document::source() const {
    return {path_, text_of(source_)};
}

Result<Experiment> Document::experiment() const {
    return parse_experiment(text_of(experiment_), experiment_path(path_));
}

void Document::reset(const fs::path& path, bool has_file, const TextFile& source, const TextFile& experiment,
                     std::optional<Sample> sample) {
    path_ = path;
    sample_ = std::move(sample);
    has_file_ = has_file;
    text_on_disk_ = source.text;
    format_ = source.format;
    experiment_format_ = experiment.format;
    {
        const QSignalBlocker quiet(this);
        source_.setPlainText(qs(source.text));
        experiment_.setPlainText(qs(experiment.text));
        source_.setModified(false);
        experiment_.setModified(false);
    }
    emit state_changed();
    emit opened();
}

bool Document::changed_on_disk() const {
    const auto file = read_text_file(path_);
    return has_file_ && file && file->text != text_on_disk_;
}

void Document::start_new() {
    reset(to_path(QDir::currentPath()) / "untitled.cu", false, {}, {});
}

Result<> Document::open(const fs::path& path) {
    SPILLWAY_LET(source, read_text_file(path));
    SPILLWAY_LET(experiment, read_if_there(experiment_path(path)));
    const auto sample = sample_at(path);
    reset(sample ? sample->source : fs::absolute(path).lexically_normal(), !sample, source, experiment, sample);
    return {};
}

void Document::open(const Results& results) {
    reset(results.source.path, false, {results.source.text}, {results.experiment});
}

Result<> Document::save_as(const fs::path& path) {
    if (is_among_samples(path))
        return bad_input("That folder holds the installed samples. Save your copy somewhere else.");
    SPILLWAY_TRY(save(source_, path, format_));
    text_on_disk_ = text_of(source_);
    const fs::path target = fs::absolute(path).lexically_normal();
    const bool moved = target != path_ || !has_file_;
    path_ = target;
    has_file_ = true;
    if (moved && !experiment_.isEmpty()) experiment_.setModified(true);
    if (moved) reload_experiment();
    emit state_changed();
    if (moved) emit source_edited();  // its headers are now looked for elsewhere
    return experiment_.isModified() ? save_experiment() : Result<>();
}

Result<> Document::save_experiment() {
    return save(experiment_, experiment_path(path_), experiment_format_);
}

Result<> Document::edit_experiment(const std::vector<Edit>& edits) {
    reload_experiment();
    Result<Experiment> edited = experiment();
    for (const Edit& edit : edits)
        edited = edited.and_then([&](const Experiment& so_far) { return apply_edit(so_far, edit); });
    SPILLWAY_TRY(edited);
    replace_text(experiment_, edited->text);
    return has_file_ ? save_experiment() : Result<>();
}

void Document::reload_experiment() {
    if (!has_file_ || experiment_.isModified()) return;
    const auto file = read_if_there(experiment_path(path_));
    if (!file) return;
    experiment_format_ = file->format;
    replace_text(experiment_, file->text);
    experiment_.setModified(false);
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
