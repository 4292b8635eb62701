#include "gui/window/file_commands.hpp"

#include <QAbstractButton>
#include <QApplication>
#include <QClipboard>
#include <QFileDialog>
#include <QMessageBox>
#include <QSettings>
#include <algorithm>

#include "engine/base/text.hpp"
#include "engine/job/own_project.hpp"
#include "engine/report/markdown.hpp"
#include "engine/report/sweep_tables.hpp"
#include "engine/results/outputs.hpp"
#include "engine/results/results_file.hpp"
#include "engine/results/t4.hpp"
#include "engine/sweep/resuming.hpp"
#include "engine/worker/compile_pool.hpp"
#include "gui/charts/chart_export.hpp"
#include "gui/common/qt_text.hpp"
#include "gui/common/widgets.hpp"
#include "gui/panels/capture_dialog.hpp"
#include "gui/panels/export_dialog.hpp"
#include "gui/panels/stored_captures_dialog.hpp"
#include "gui/report/html_report.hpp"

namespace spillway::gui {
namespace {

constexpr const char* recent_key = "files/recent";

void remember(const fs::path& path) {
    constexpr qsizetype most = 10;
    const QString entry = qs(fs::absolute(path).lexically_normal().native());
    QStringList files = FileCommands::recent_files();
    files.removeAll(entry);
    files.prepend(entry);
    QSettings().setValue(recent_key, files.mid(0, most));
}

int ask(QWidget& window, const std::string& question, QMessageBox::StandardButtons buttons) {
    QMessageBox box(QMessageBox::Question, "Spillway", qs(question), buttons, &window);
    box.setTextFormat(Qt::PlainText);
    if (buttons.testFlag(QMessageBox::Yes)) box.setDefaultButton(QMessageBox::Cancel);  // Yes gives something up
    for (QAbstractButton* each : box.buttons())
        if (!each->text().contains('&')) each->setText("&" + each->text());
    return box.exec();
}

}  // namespace

FileCommands::FileCommands(OpenFiles& files, QWidget& window) : files_(files), window_(window) {}

QStringList FileCommands::recent_files() {
    return QSettings().value(recent_key).toStringList();
}

bool FileCommands::report(const Result<>& outcome, const QString& success) {
    if (outcome)
        emit done(success);
    else
        emit failed(qs(outcome.error().message));
    return outcome.has_value();
}

QString FileCommands::folder() const {
    return bench().document.has_file() ? qs(bench().document.path().parent_path().native()) : QDir::currentPath();
}

fs::path FileCommands::ask_where(const QString& title, const fs::path& name, const QStringList& filters) {
    QFileDialog dialog(&window_, title, folder());
    dialog.setAcceptMode(QFileDialog::AcceptSave);
    dialog.setNameFilters(filters);
    dialog.selectFile(qs(name.native()));
    const auto follow_filter = [&](const QString& filter) {
        dialog.setDefaultSuffix(filter.section("*.", 1, 1).remove(')').trimmed());
    };
    connect(&dialog, &QFileDialog::filterSelected, this, follow_filter);
    follow_filter(filters.front());
    return dialog.exec() == QDialog::Accepted ? to_path(dialog.selectedFiles().value(0)) : fs::path();
}

bool FileCommands::may_discard(Workbench& modified) {
    if (!modified.is_modified()) return true;
    files_.show(modified);
    std::vector<std::string> names;
    if (modified.document.is_modified()) names.push_back(files_.title_of(modified));
    for (const Document* header : modified.headers.modified()) names.push_back(header->name());
    const int answer = ask(window_, fmt("Save the changes to {}?", join(names, " and ")),
                           QMessageBox::Save | QMessageBox::Discard | QMessageBox::Cancel);
    return answer == QMessageBox::Discard || (answer == QMessageBox::Save && save());
}

bool FileCommands::may_quit() {
    finish_typing();
    Workbench& shown = bench();
    for (int index = 0; index < files_.count(); ++index)
        if (!may_discard(files_.at(index))) return false;
    files_.show(shown);
    return true;
}

void FileCommands::close(Workbench& closing) {
    finish_typing();
    if (closing.store.is_sweeping() &&
        ask(window_, fmt("{} is still being swept. Close it, and lose the points?", files_.title_of(closing)),
            QMessageBox::Yes | QMessageBox::Cancel) != QMessageBox::Yes)
        return;
    Workbench& shown = bench();
    if (!may_discard(closing)) return;
    files_.show(shown);
    files_.close(closing);
}

void FileCommands::close_header(Workbench& owner, Document& header) {
    if (header.is_modified()) {
        const int answer = ask(window_, fmt("Save the changes to {}?", header.name()),
                               QMessageBox::Save | QMessageBox::Discard | QMessageBox::Cancel);
        if (answer == QMessageBox::Cancel || (answer == QMessageBox::Save && !save(header))) return;
    }
    owner.headers.close(header);
}

void FileCommands::start_new() {
    if (report(files_.start_new(), {})) emit file_shown();
}

void FileCommands::paste_as_new() {
    if (!report(files_.start_new(), {})) return;
    replace_text(bench().document.source_text(),
                 replace_all(QApplication::clipboard()->text().toStdString(), "\r\n", "\n"));
    emit file_shown();
}

void FileCommands::ask_and_open() {
    std::vector<fs::path> paths;
    QString patterns;
    for (const InputKind& kind : input_kinds()) patterns += " " + qs(kind.patterns);
    for (const QString& path : QFileDialog::getOpenFileNames(
             &window_, "Open", folder(),
             QString("CUDA sources, binaries and results (%1);;All files (*)").arg(patterns.simplified())))
        paths.push_back(to_path(path));
    if (!paths.empty()) open(paths);
}

void FileCommands::ask_and_open_folder() {
    const QString path =
        QFileDialog::getExistingDirectory(&window_, "Open a folder of sources, PTX or binaries", folder());
    if (!path.isEmpty()) open({to_path(path)});
}

void FileCommands::capture() {
    finish_typing();
    (new CaptureDialog(files_, capturer_, &window_))->open();
}

void FileCommands::capture_script(const fs::path& script) {
    auto* dialog = new CaptureDialog(files_, capturer_, &window_);
    dialog->offer_script(script);
    dialog->open();
}

void FileCommands::show_stored_captures() {
    const auto stored = captures_folder();
    if (!stored) return emit failed(qs(stored.error().message));
    (new StoredCapturesDialog(*stored, &window_))->open();
}

bool FileCommands::open(const std::vector<fs::path>& paths, std::vector<std::string> problems) {
    finish_typing();
    bool is_all_open = true;
    for (const fs::path& path : paths) {
        if (is_project(path)) {
            emit project_wanted(real_path(path));
            remember(path);
            continue;
        }
        const auto opened = files_.open(path);
        is_all_open &= opened.has_value();
        if (opened) emit file_shown();
        if (opened && !bench().document.sample()) remember(path);
        if (!opened && !std::ranges::contains(problems, opened.error().message))
            problems.push_back(opened.error().message);
    }
    const fs::path& database = bench().document.found_database();
    const bool takes_it =
        !database.empty() && !bench().document.experiment().value_or(Experiment{}).settings.contains(project_key);
    report(problems.empty() ? Result<>() : bad_input(join(problems, "\n")),
           takes_it ? qs("Taking the options from " + database.string()) : QString());
    return is_all_open;
}

bool FileCommands::save() {
    finish_typing();
    const std::vector<Document*> headers = bench().headers.modified();
    if (!std::ranges::all_of(headers, [this](Document* header) { return save(*header); })) return false;
    return (!headers.empty() && !bench().document.is_modified()) || save(bench().document);
}

bool FileCommands::save(Document& document) {
    if (!document.has_file()) return save_as();
    document.check_disk();
    if (const std::string names = document.conflict(); !names.empty() || !document.read_problem().empty()) {
        const std::string question =
            fmt("Another program has changed {}. Overwrite its changes?", names.empty() ? document.name() : names);
        if (ask(window_, question, QMessageBox::Yes | QMessageBox::Cancel) != QMessageBox::Yes) return false;
        document.keep_mine();
    }
    return save_to(document, document.path());
}

void FileCommands::save_all() {
    finish_typing();
    Workbench& shown = bench();
    for (int index = 0; index < files_.count(); ++index) {
        if (!files_.at(index).is_modified()) continue;
        files_.show(files_.at(index));
        if (!save()) return;
    }
    files_.show(shown);
}

bool FileCommands::save_as() {
    Document& document = bench().document;
    const fs::path path =
        ask_where("Save the source", document.path().filename(), {"CUDA sources (*.cu *.cuh)", "All files (*)"});
    if (path.empty()) return false;
    if (const Workbench* other = files_.find(path); other != nullptr && other != &bench() && other->document.has_file())
        return report(bad_input(fmt("{} is open in another tab. Close that first, or choose another name.",
                                    other->document.name())),
                      {});
    const fs::path beside = experiment_path(path);
    const bool replaces_another =
        is_file(beside) && !document.experiment_text().isEmpty() && !(document.has_file() && path == document.path());
    if (replaces_another &&
        ask(window_, fmt("{} is there too. Replace it with this experiment?", beside.filename().string()),
            QMessageBox::Yes | QMessageBox::Cancel) != QMessageBox::Yes)
        return false;
    return save_to(document, path);
}

bool FileCommands::save_to(Document& document, const fs::path& path) {
    if (const auto encoded = encode_text(document.text(), document.format()); !encoded) {
        if (ask(window_, encoded.error().message + " Save it as UTF-8?", QMessageBox::Yes | QMessageBox::Cancel) !=
            QMessageBox::Yes)
            return false;
        document.switch_to_utf8();
    }
    if (!report(document.save_as(path), "Saved " + qs(path.native()))) return false;
    if (&document == &bench().document) remember(path);
    emit saved();
    return true;
}

Results FileCommands::settled_results() const {
    const Results& results = *bench().store.results();
    return std::ranges::any_of(results.points, &Point::is_pending) ? cut_short(results) : results;
}

fs::path FileCommands::ask_where_to_export(const QString& title, const fs::path& name, const QStringList& filters) {
    const fs::path path = ask_where(title, name, filters);
    const auto free = check_not_input(path, inputs_of(bench().live.job().value_or(Job{bench().live.source()})));
    if (!free) report(free, {});
    return free ? path : fs::path();
}

fs::path FileCommands::export_name(const char* ending) const {
    return bench().document.path().stem().concat(ending);
}

void FileCommands::export_chart(const Axes& axes) {
    const ChartData data = chart_data(*bench().store.results(), axes);
    ExportDialog dialog(data, &window_);
    if (dialog.exec() != QDialog::Accepted) return;
    const fs::path path = ask_where_to_export("Export the chart", export_name(""),
                                              {"PNG picture (*.png)", "SVG drawing (*.svg)", "PDF document (*.pdf)"});
    if (!path.empty()) report(gui::export_chart(data, dialog.picture_layout(), path), "Wrote " + qs(path.native()));
}

void FileCommands::copy_chart(const Axes& axes) {
    const ChartData data = chart_data(*bench().store.results(), axes);
    QApplication::clipboard()->setImage(chart_image(data, usual_layout(data)));
    emit done("Copied the chart");
}

void FileCommands::export_table() {
    const fs::path path = ask_where_to_export("Export the table", export_name(".csv"), {"CSV table (*.csv)"});
    if (!path.empty())
        report(write_file(path, to_csv(exact_points_table(*bench().store.results()))), "Wrote " + qs(path.native()));
}

void FileCommands::export_results() {
    const fs::path path = ask_where_to_export("Save the results", export_name(".results.json"), {"Results (*.json)"});
    if (!path.empty() && report(write_file(path, to_json(settled_results())), "Wrote " + qs(path.native())))
        remember(path);
}

void FileCommands::export_t4() {
    const fs::path path =
        ask_where_to_export("Export the results as T4", export_name(".t4.json"), {"T4 results (*.json)"});
    if (!path.empty()) report(write_file(path, to_t4(settled_results())), "Wrote " + qs(path.native()));
}

void FileCommands::write_reviewed(const Writer& write) {
    emit done("Gathering the findings\u2026");
    auto* runner = new JobRunner;  // of its own, so that a second report does not replace the first
    runner->setParent(this);
    runner->start([runner, write, results = settled_results(), pool = bench().tools.pool()](
                      const std::stop_token& stop, const JobRunner::Post& post) {
        post([=, reviews = pool ? review_results(**pool, results, stop) : std::vector{failed_review(pool.error())}] {
            write(results, reviews);
            runner->deleteLater();
        });
    });
}

void FileCommands::export_report() {
    const fs::path path = ask_where_to_export("Write a report", export_name(".html"), {"Web page (*.html)"});
    if (path.empty()) return;
    write_reviewed([this, path](const Results& results, const std::vector<Review>& reviews) {
        report(write_file(path, html_report(results, reviews)), "Wrote " + qs(path.native()));
    });
}

void FileCommands::export_optimization_report() {
    const fs::path path = ask_where_to_export("Write a report", export_name(".html"), {"Web page (*.html)"});
    if (const Optimization* result = bench().optimizer.result(); result != nullptr && !path.empty())
        report(write_file(path, html_report(*result)), "Wrote " + qs(path.native()));
}

void FileCommands::copy_markdown() {
    write_reviewed([this](const Results& results, const std::vector<Review>& reviews) {
        QApplication::clipboard()->setText(qs(markdown_report(results, reviews)));
        emit done("Copied the results as Markdown");
    });
}

void FileCommands::import_options() {
    const auto near = databases_above(to_path(folder()));
    const QString path = QFileDialog::getOpenFileName(&window_, "Take options from a project",
                                                      near.empty() ? folder() : qs(near.front().native()),
                                                      "Compilation databases (*.json)");
    if (path.isEmpty()) return;
    const auto project = bench().import_options(to_path(path));
    if (!report(project.transform([](const auto&) {}),
                qs("Took the project's options. " + join(project.value_or(ProjectOptions{}).notes, " "))))
        return;
    if (!project->difference.empty()) emit failed(qs(project->warning()));
}

void FileCommands::choose_toolkit() {
    const QString path = QFileDialog::getExistingDirectory(&window_, "Choose a CUDA toolkit's folder");
    if (!path.isEmpty() &&
        report(find_toolchain(to_path(path)).transform([](const auto&) {}), "Now using the toolkit in " + path))
        bench().tools.use_toolkit(to_path(path));
}

}  // namespace spillway::gui
