#include "gui/panels/template_form.hpp"

#include <QDialogButtonBox>
#include <QFormLayout>
#include <QPushButton>

#include "engine/base/text.hpp"
#include "engine/source/kernel_name.hpp"
#include "engine/source/template_arguments.hpp"
#include "gui/common/qt_text.hpp"
#include "gui/common/widgets.hpp"

namespace spillway::gui {
namespace {

/// The shown one first.
std::vector<std::string> instances_of(const std::string& name, const Inspection& shown) {
    std::vector<std::string> instances;
    for (const Kernel& kernel : shown.build ? std::span(shown.build->kernels) : std::span<const Kernel>())
        if (without_template_arguments(kernel.name) == name)
            instances.insert(&kernel == shown.kernel ? instances.begin() : instances.end(), kernel.name);
    return instances;
}

}  // namespace

TemplateForm::TemplateForm(Workbench& bench, const std::string& name, const std::string& parameters, QWidget* parent)
    : QDialog(parent) {
    setObjectName("template form");
    setWindowTitle("Arguments of " + printable(name));
    setAttribute(Qt::WA_DeleteOnClose);
    setMinimumWidth(24 * fontMetrics().height());
    auto* form = new QFormLayout(this);
    const auto instances = instances_of(name, bench.live.shown());
    const auto fields = template_fields(parameters, instances);
    QComboBox* known = combo_box("instance", "The instances that the file uses");
    for (const std::string& instance : instances) known->addItem(shortened(qs(instance.substr(name.size())), 60));
    form->addRow("Start from", known);
    form->setRowVisible(known, instances.size() > 1);

    std::vector<QComboBox*> boxes;
    for (const TemplateField& field : fields) {
        QComboBox* box = boxes.emplace_back(combo_box(qs(field.name), tool_tip(field.declaration)));
        box->setEditable(true);
        box->setCompleter(nullptr);
        box->setInsertPolicy(QComboBox::NoInsert);
        box->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
        box->lineEdit()->setPlaceholderText(qs(field.declaration));
        for (const std::string& value : field.used) box->addItem(qs(value));
        if (field.used.empty()) box->setEditText(qs(field.default_value));
        form->addRow(qs(field.name), box);
    }
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
    buttons->addButton("&Compile", QDialogButtonBox::AcceptRole)->setDefault(true);
    form->addRow(buttons);
    if (!boxes.empty()) boxes.front()->setFocus();

    connect(known, &QComboBox::activated, this, [boxes, instances](int index) {
        const auto values = field_values(instances.at(index), boxes.size());
        for (const auto& [box, value] : std::views::zip(boxes, values)) box->setEditText(qs(value));
    });
    for (const QComboBox* box : boxes)
        connect(box->lineEdit(), &QLineEdit::returnPressed, buttons, &QDialogButtonBox::accepted);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    connect(buttons, &QDialogButtonBox::accepted, this, [this, boxes, name, &bench] {
        std::vector<std::string> values;
        values.reserve(boxes.size());
        for (const QComboBox* box : boxes) values.push_back(box->currentText().trimmed().toStdString());
        while (!values.empty() && values.back().empty()) values.pop_back();
        if (const auto gap = std::ranges::find(values, ""); gap != values.end())
            return boxes[gap - values.begin()]->setFocus();
        bench.pick_kernel(fmt("{}<{}>", name, join(values, ", ")));
        accept();
    });
}

}  // namespace spillway::gui
