#include "gui/panels/field_form.hpp"

#include <QApplication>
#include <QFormLayout>
#include <QLabel>

#include "engine/base/text.hpp"
#include "gui/common/qt_text.hpp"
#include "gui/common/theme.hpp"

namespace spillway::gui {
namespace {

struct FormLabel {
    std::string_view key;
    const char* text;
};

/// In the order in which they are shown. Other keys are the user's own names, or are plain as they are.
constexpr auto form_labels = std::to_array<FormLabel>({
    {"kernel", "Kernel"},
    {"capture", "Capture"},
    {"values", "Values"},
    {"launch", "Launch configuration"},
    {"args", "Arguments"},
    {"variables", "Device variables"},
    {"work", "Work per launch"},
    {"timing", "Timing"},
    {"check", "Output check"},
    {"setup", "Setup kernel"},
    {"reference", "Reference kernel"},
    {"compile.include", "Include folders"},
    {"compile.defines", "Macros"},
    {"compile.standard", "C++ standard"},
    {"compile.fast_math", "Fast math"},
    {"compile.flags", "Other flags"},
    {"compile.compiler", "Compiler"},
    {"compile.project", "Take options from"},
    {"compile.system_include", "System include folders"},
    {"compile.pre_include", "Pre-included headers"},
    {"compile.relocatable", "Relocatable device code"},
    {"compile.link_with", "Link with the files of"},
});

const FormLabel* form_label(std::string_view key) {
    return std::ranges::find(form_labels, key, &FormLabel::key);
}

std::string_view table_of(const Field& field) {
    return before(field.key, ".");
}

QLabel* table_heading(std::string_view table) {
    auto* label = new QLabel(form_label(table) != form_labels.end() ? form_label(table)->text : qs(table));
    label->setTextFormat(Qt::PlainText);
    QFont font;
    font.setBold(true);
    label->setFont(font);
    label->setContentsMargins(0, space::small, 0, 0);
    return label;
}

}  // namespace

bool is_compile_option(const Field& field) {
    return table_of(field) == "compile";
}

FieldForm::FieldForm(Commit commit) : commit_(std::move(commit)), form_(new QFormLayout(this)) {
    form_->setContentsMargins(space::medium, space::small, space::medium, space::small);
    form_->setVerticalSpacing(space::small);
}

void FieldForm::show_fields(std::vector<Field> fields) {
    std::ranges::stable_sort(fields, {}, [](const Field& field) {
        return form_label(is_compile_option(field) ? field.key : table_of(field));
    });
    if (!std::ranges::equal(fields, shown_, {}, &Field::key, &Field::key)) {
        arrange(fields);
        shown_.clear();
    }
    for (std::size_t i = 0; i < fields.size(); ++i)
        if (shown_.empty() || shown_[i] != fields[i]) rows_.at(fields[i].key)->show_field(fields[i]);
    shown_ = std::move(fields);
}

void FieldForm::arrange(const std::vector<Field>& fields) {
    const QWidget* focused = QApplication::focusWidget();
    const std::string focused_key = isAncestorOf(focused) ? focused->objectName().toStdString() : "";
    rows_.clear();
    while (form_->rowCount() > 0) form_->removeRow(0);
    std::string_view table = "compile";
    for (const Field& field : fields) {
        if (std::exchange(table, table_of(field)) != table_of(field)) form_->addRow(table_heading(table));
        auto* editor = rows_[field.key] = new FieldRow(field, [this](const Field& edited, const std::string& text) {
            commit_({edited.key, items_typed(edited, text), edited.is_list});
        });
        const FormLabel* label = form_label(field.key);
        auto* name = new QLabel(label != form_labels.end()
                                    ? label->text
                                    : fontMetrics().elidedText(qs(after(field.key, ".")), Qt::ElideMiddle, 120));
        name->setTextFormat(Qt::PlainText);
        form_->addRow(name, editor);
    }
    // New widgets would come last of the whole window. Qt orders only those that can take the focus.
    setFocusPolicy(Qt::TabFocus);
    for (const Field& field : fields | std::views::reverse) setTabOrder(this, rows_.at(field.key)->focusProxy());
    setFocusPolicy(Qt::NoFocus);
    if (rows_.contains(focused_key)) rows_[focused_key]->setFocus();
}

}  // namespace spillway::gui
