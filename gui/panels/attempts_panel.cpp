#include "gui/panels/attempts_panel.hpp"

#include <QAbstractButton>
#include <QCheckBox>

#include "engine/report/attempts_table.hpp"
#include "gui/common/qt_text.hpp"
#include "gui/panels/launch_button.hpp"

namespace spillway::gui {

AttemptsPanel::AttemptsPanel(Workbench& bench) : TablePanel("attempts"), bench_(bench), history_(bench.attempts) {
    const auto measure_button = [&] {
        return with_icon(launch_button(bench, GpuJobKind::measurement, "Measure",
                                       "Time this build, and keep it as an attempt (Ctrl+M)",
                                       [this] {
                                           finish_typing();
                                           history_.measure();
                                       }),
                         Icon::measure);
    };
    auto* each_edit = new QCheckBox("After every edit");
    each_edit->setToolTip("Measure whenever an edit has compiled");
    QAbstractButton* compare =
        with_icon(button("Compare with now", this, [this] { compare_with_picked(); }), Icon::pin);
    compare->setToolTip(
        "Compare the picked attempt with the editor's text. Ctrl+click another attempt to compare those two.");
    QAbstractButton* back = with_icon(button("Go back to it", this, [this] { go_back(); }), Icon::back);
    back->setToolTip("Put the picked attempt's source into the editor. Undo takes that back.");
    set_button(measure_button());
    add_controls(row({measure_button(), each_edit, nullptr, compare, back}));

    keep_fresh(
        *this,
        [=, this] {
            each_edit->setChecked(history_.measures_edits());
            const std::string sentence = history_.all().empty()
                                             ? "Each measured edit is kept here with its source, figures and time."
                                             : describe_progress(history_.all());
            show_contents(history_.problem().empty() ? sentence : history_.problem(), attempts_table(history_.all()));
            for (QAbstractButton* each : {compare, back}) each->setEnabled(picked_attempt().has_value());
        })
        .after(&history_, &AttemptHistory::changed)
        .after(&table(), &PlainTable::picked);
    connect(each_edit, &QCheckBox::clicked, &history_, &AttemptHistory::set_measures_edits);
    connect(&table(), &PlainTable::picked, this, [this](std::size_t row) { history_.show(attempt_in(row)); });
    connect(&table(), &PlainTable::second_picked, this, [this](std::size_t row) {
        history_.pin(attempt_in(row));
        emit compared();
    });
}

std::optional<std::size_t> AttemptsPanel::picked_attempt() const {
    if (!table().selectionModel()->hasSelection() || table().contents().rows.size() != history_.all().size())
        return std::nullopt;
    return attempt_in(table().row_of(table().currentIndex()));
}

void AttemptsPanel::compare_with_picked() {
    const auto attempt = picked_attempt();
    if (!attempt) return emit failed("Pick an attempt first, under Tune and Attempts.");
    history_.pin(*attempt);
    bench_.live.show_document();
    emit compared();
}

void AttemptsPanel::go_back() {
    const auto attempt = picked_attempt();
    const Result<> done =
        attempt ? history_.go_back_to(*attempt) : bad_input("Pick an attempt first, under Tune and Attempts.");
    if (!done) emit failed(qs(done.error().message));
}

}  // namespace spillway::gui
