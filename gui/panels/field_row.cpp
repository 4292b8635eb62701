#include "gui/panels/field_row.hpp"

#include "engine/base/text.hpp"
#include "gui/qt_text.hpp"
#include "gui/theme.hpp"
#include "gui/widgets.hpp"

namespace spillway::gui {

FieldRow::FieldRow(const Field& field, std::function<void(const Field&, const std::string&)> commit)
    : value_(new QLabel), error_(plain_label(qs(field.key + " error"))) {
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
    editor->setMinimumWidth(70);
    setFocusProxy(editor);
    value_->setObjectName(qs(field.key + " value"));
    value_->setTextFormat(Qt::PlainText);
    error_->setContentsMargins({});
    QWidget* line = row({editor, value_});
    line->layout()->setContentsMargins({});
    static_cast<QBoxLayout*>(line->layout())->setStretch(0, 1);
    column(this, {line, error_});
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

    const bool says_more =
        field.error.empty() && replace_all(replace_all(field.value, ",", ""), " \u00D7", ",") != field.text;
    QStringList beside;
    if (says_more && !field.value.empty()) beside << "= " + qs(field.value);
    if (field.guessed) beside << "guess";
    show_text(*value_, beside.join(", "), field.guessed ? colours().warning : colours().faint_text);
    show_text(*error_, qs(field.error), colours().error);
}

}  // namespace spillway::gui
