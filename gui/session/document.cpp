#include "gui/session/document.hpp"

#include <QDir>

#include "engine/base/text.hpp"
#include "engine/compile/compile_commands.hpp"
#include "engine/compile/limits.hpp"
#include "engine/syntax/python_source.hpp"
#include "gui/common/qt_text.hpp"

namespace spillway::gui {
namespace {

Result<TextFile> read_if_there(const fs::path& path) {
    return is_present(path) ? read_text_file(path, 1U << 20U) : TextFile{};
}

fs::path in_full(const fs::path& path) {
    return fs::absolute(path).lexically_normal();
}

}  // namespace

Document::Document() {
    for (const auto& [text, edited] :
         {std::pair{&source_text(), &Document::source_edited}, {&experiment_text(), &Document::experiment_edited}}) {
        // Unlike contentsChanged, this is not sent when only the highlighting changes.
        connect(text, &QTextDocument::contentsChange, this, edited);
        connect(text, &QTextDocument::modificationChanged, this, &Document::state_changed);
    }
    connect(&watch_, &FileWatch::changed, this, &Document::check_disk);
    start_new();
}

Source Document::source() const {
    return {path_, compiled_text(path_, text())};
}

Result<> Document::set_source(const std::string& compiled) {
    return stored_text(path_, text(), compiled).transform([this](const std::string& stored) {
        replace_text(source_text(), stored);
    });
}

Result<> Document::edit_source(const std::vector<SourceEdit>& edits) {
    SPILLWAY_LET(stored, stored_edits(path_, text(), edits));
    replace_text(source_text(), with_edits(text(), stored));
    return {};
}

Result<Experiment> Document::experiment() const {
    return parse_experiment(experiment_.utf8(), experiment_path(path_));
}

bool Document::can_run() const {
    return is_python(path_) || defines_main(text());
}

bool Document::is_modified() const {
    return source_.text().isModified() || experiment_.text().isModified() || is_deleted_;
}

bool Document::is_blank() const {
    const auto is_untouched = [](const QTextDocument& text) {
        return text.isEmpty() && !text.isUndoAvailable() && !text.isRedoAvailable();
    };
    return origin_.empty() && is_untouched(source_.text()) && is_untouched(experiment_.text());
}

void Document::reset(const fs::path& path, const fs::path& origin, bool has_file, const TextFile& source,
                     const TextFile& experiment, std::optional<Sample> sample) {
    path_ = path;
    origin_ = origin;
    found_database_ = has_file ? find_database(path).value_or(fs::path()) : fs::path();
    sample_ = std::move(sample);
    has_file_ = has_file;
    is_deleted_ = false;
    read_problem_.clear();
    {
        const QSignalBlocker quiet(this);
        source_.reset(source);
        experiment_.reset(experiment);
    }
    watch_files();
    emit state_changed();
    emit opened();
}

void Document::watch_files() {
    watch_.watch(has_file_ ? std::set{path_, experiment_path(path_)} : std::set<fs::path>());
}

void Document::start_new(const std::string& name) {
    reset(to_path(QDir::currentPath()) / name, {}, false, {}, {});
}

Result<> Document::open(const fs::path& path) {
    SPILLWAY_LET(source, read_text_file(path, max_source_bytes(path)));
    SPILLWAY_LET(experiment, read_if_there(experiment_path(path)));
    const auto sample = sample_at(path);
    const fs::path place = sample ? sample->source : in_full(path);
    reset(place, place, !sample, source, experiment, sample);
    return {};
}

void Document::open(const Results& results, const fs::path& results_file) {
    reset(results.source.path, in_full(results_file), false, {results.source.text}, {results.experiment});
}

void Document::open(const Source& source, const std::string& experiment, bool has_file) {
    reset(source.path, has_file ? source.path : fs::path(), has_file, {source.text}, {experiment});
}

Result<> Document::save_as(const fs::path& path) {
    if (is_among_samples(path))
        return bad_input("That folder holds the installed samples. Save your copy somewhere else.");
    SPILLWAY_TRY(source_.save(path));
    const bool moved = in_full(path) != path_ || !has_file_ || is_deleted_;
    origin_ = path_ = in_full(path);
    has_file_ = true;
    is_deleted_ = false;
    watch_files();
    if (moved && experiment_text().isEmpty()) experiment_.reset({});  // so that one which is there is taken
    if (moved && !experiment_text().isEmpty()) experiment_text().setModified(true);
    const auto saved = experiment_text().isModified() ? experiment_.save(experiment_path(path_)) : Result<>();
    if (saved) check_disk();
    emit state_changed();
    if (moved) emit source_edited();  // its headers are now looked for elsewhere
    return saved;
}

Result<> Document::edit_experiment(const std::vector<Edit>& edits) {
    check_disk();
    const auto edited = experiment().and_then([&](const Experiment& own) { return apply_edits(own, edits); });
    SPILLWAY_TRY(edited);
    replace_text(experiment_text(), edited->text);
    const bool may_write = has_file_ && !is_deleted_ && !experiment_.is_behind() && read_problem_.empty();
    return may_write ? experiment_.save(experiment_path(path_)) : Result<>();
}

void Document::check_disk() {
    if (!has_file_) return;
    read_problem_.clear();
    // With no source the experiment stays too: the whole folder may have gone.
    std::error_code error;
    is_deleted_ = fs::status(path_, error).type() == fs::file_type::not_found;
    if (!is_deleted_) follow(source_, read_text_file(path_, max_source_bytes(path_)));
    if (is_file(path_)) follow(experiment_, read_if_there(experiment_path(path_)));
    emit state_changed();
}

void Document::follow(StoredText& text, const Result<TextFile>& file) {
    if (!file) read_problem_ = file.error().message;
    if (!file || !text.meet(*file)) return;
    emit about_to_reload();
    text.take_theirs();
    emit reloaded();
}

std::string Document::conflict() const {
    std::vector<std::string> names;
    if (source_.is_behind()) names.push_back(path_.filename());
    if (experiment_.is_behind()) names.push_back(experiment_path(path_).filename());
    return is_deleted_ ? "" : join(names, " and ");
}

void Document::take_theirs() {
    check_disk();
    if (conflict().empty()) return;
    emit about_to_reload();
    for (StoredText* text : {&source_, &experiment_}) text->take_theirs();
    emit reloaded();
    emit state_changed();
}

void Document::keep_mine() {
    if (conflict().empty()) return;
    emit about_to_reload();
    for (StoredText* text : {&source_, &experiment_}) text->keep_mine();
    emit reloaded();
    emit state_changed();
}

std::optional<Unsaved> Document::unsaved() const {
    return is_modified() ? std::optional(Unsaved{source_.draft(), experiment_.draft()}) : std::nullopt;
}

void Document::restore(const Unsaved& unsaved) {
    source_.restore(unsaved.source);
    experiment_.restore(unsaved.experiment);
    check_disk();
}

}  // namespace spillway::gui
