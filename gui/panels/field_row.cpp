#include "gui/panels/field_row.hpp"

#include "gui/common/qt_text.hpp"
#include "gui/common/theme.hpp"
#include "gui/common/widgets.hpp"

namespace spillway::gui {

FieldRow::FieldRow(const Field& field, std::function<void(const Field&, const std::string&)> commit)
    : guess_(new QLabel), result_(plain_label(qs(field.key + " result"))) {
    QWidget* editor = nullptr;
    if (field.choices.empty()) {
        editor = edit_ = line_edit(qs(field.key), qs(field.about));
        connect(edit_, &QLineEdit::editingFinished, this, [this, commit = std::move(commit)] {
            if (!edit_->isModified()) return;
            edit_->setModified(false);
            commit(field_, edit_->text().trimmed().toStdString());
        });
    } else {
        editor = choices_ = combo_box(qs(field.key), {});
        choices_->addItem("(default)", QString());
        for (const auto& choice : field.choices) choices_->addItem(qs(choice), qs(choice));
        connect(choices_, &QComboBox::activated, this, [this, commit = std::move(commit)] {
            commit(field_, choices_->currentData().toString().toStdString());
        });
    }
    editor->setToolTip(tool_tip(field.key + (field.about.empty() ? "" : ": " + field.about)));
    editor->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    setFocusProxy(editor);
    guess_->setObjectName(qs(field.key + " guess"));
    result_->setContentsMargins(3, 0, 0, 0);
    QWidget* line = row({editor, guess_});
    line->layout()->setContentsMargins({});
    static_cast<QBoxLayout*>(line->layout())->setStretch(0, 1);
    column(this, {line, result_});
    on_palette_change(*this, [this] { show_field(field_); });
}

void FieldRow::show_field(const Field& field) {
    field_ = field;
    if (choices_ != nullptr) choices_->setCurrentIndex(choices_->findData(qs(field.text)));
    if (edit_ != nullptr && !edit_->isModified() && edit_->text() != qs(field.text)) {
        edit_->setText(qs(field.text));
        edit_->setCursorPosition(0);
    }
    QFont font;
    font.setItalic(field.guessed);
    focusProxy()->setFont(font);

    show_text(*guess_, field.guessed ? "guess" : "", colours().warning);
    if (!field.error.empty()) return show_text(*result_, qs(field.error), colours().error);
    const bool is_expression = field.text.find_first_not_of("0123456789.,- ") != std::string::npos;
    show_text(*result_, is_expression && !field.value.empty() ? "= " + qs(field.value) : "", colours().faint_text);
}

}  // namespace spillway::gui
