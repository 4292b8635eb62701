#include "gui/panels/launch_panel.hpp"

#include <QApplication>
#include <QBoxLayout>
#include <QScrollArea>
#include <QStackedWidget>
#include <QTabBar>
#include <algorithm>
#include <ranges>

#include "engine/base/text.hpp"
#include "gui/common/focus.hpp"
#include "gui/common/qt_text.hpp"
#include "gui/common/theme.hpp"
#include "gui/common/widgets.hpp"
#include "gui/editor/code_editor.hpp"

namespace spillway::gui {

LaunchPanel::LaunchPanel(Workbench& bench)
    : bench_(bench),
      tabs_(new QTabBar),
      pages_(new QStackedWidget),
      form_(new FieldForm([this](const Edit& edit) { report(bench_.edit_field(edit)); })),
      new_value_(line_edit("new value", "add a value: name = 1024")),
      keep_(button("Keep guesses", this, [this] { keep_guesses(); })),
      problem_(plain_label("launch problem")) {
    auto* page = new QWidget;
    column(page, {form_, row({new_value_})})->addStretch();
    auto* scroller = new QScrollArea;
    scroller->setWidget(page);
    scroller->setWidgetResizable(true);
    scroller->setFocusPolicy(Qt::NoFocus);
    auto* text = new CodeEditor(bench.document.experiment_text(), Language::toml);
    text->setObjectName("experiment");
    text->setAccessibleName("Experiment file");
    text->setPlaceholderText("There is no experiment file yet.");
    pages_->addWidget(scroller);
    pages_->addWidget(text);

    tabs_->setAccessibleName("The experiment as a form or as text");
    tabs_->setDrawBase(false);
    tabs_->addTab("Form");
    tabs_->addTab("Text");
    keep_->setToolTip("Write every guess into the experiment file");
    auto* buffers = button("Buffers\u2026", &bench.buffers, [this] {
        finish_typing();
        bench_.buffers.start();
    });
    buffers->setToolTip("Launch once, and view or save the buffers");
    QWidget* head = row({tabs_, nullptr, keep_, buffers});
    head->layout()->setContentsMargins(0, 0, 2, 0);
    column(this, {head, problem_, pages_})->setStretchFactor(pages_, 1);

    connect(&bench.document, &Document::about_to_reload, text, &CodeEditor::remember_place);
    connect(&bench.document, &Document::reloaded, text, &CodeEditor::return_to_place);
    connect(tabs_, &QTabBar::currentChanged, pages_, &QStackedWidget::setCurrentIndex);
    connect(new_value_, &QLineEdit::returnPressed, this, &LaunchPanel::add_value);
    // Queued, since a row's own signal can lead here and the row may then be deleted.
    connect(&bench.live, &LiveBuild::changed, this, &LaunchPanel::refresh, Qt::QueuedConnection);
    connect(&bench.document, &Document::opened, this, [this] { edit_problem_.clear(); });
    refresh();
}

void LaunchPanel::go_to(Page page) {
    tabs_->setCurrentIndex(page);
    focus_into(*pages_->currentWidget());
}

void LaunchPanel::go_to_new_value() {
    tabs_->setCurrentIndex(form_page);
    new_value_->setFocus();
    static_cast<QScrollArea*>(pages_->currentWidget())->ensureWidgetVisible(new_value_);
}

void LaunchPanel::refresh() {
    const Inspection& shown = bench_.live.shown();
    const auto experiment = bench_.document.experiment();
    show_text(*problem_,
              qs(!experiment              ? experiment.error().message + " Fix it in the Text view."
                 : !edit_problem_.empty() ? edit_problem_
                                          : shown.interface_problem),
              colours().error);
    // The old fields stay until the new ones are known, so that the form does not flicker with each edit.
    const bool awaits_fields =
        bench_.live.is_compiling() || (shown.kernel != nullptr && !shown.fields && shown.interface_problem.empty());
    if (awaits_fields && shown.kernel != nullptr) return;

    std::vector<Field> fields = bench_.fields();
    std::erase_if(fields, is_compile_option);
    keep_->setVisible(std::ranges::any_of(fields, &Field::guessed));
    form_->show_fields(std::move(fields));
}

void LaunchPanel::add_value() {
    const std::string text = new_value_->text().toStdString();
    const auto value = parse_define(text);
    if (!value || !text.contains('=')) return report(bad_input("Write a name and its value, such as tile = 16."));
    report(bench_.document.edit_experiment({{"values." + value->name, {value->value}}}));
    new_value_->clear();
}

void LaunchPanel::report(const Result<>& outcome) {
    edit_problem_ = outcome ? "" : outcome.error().message;
    QMetaObject::invokeMethod(this, &LaunchPanel::refresh, Qt::QueuedConnection);
}

}  // namespace spillway::gui
