#include "gui/panels/template_form.hpp"

#include <QDialogButtonBox>
#include <QFormLayout>
#include <QLabel>
#include <QPushButton>

#include "engine/base/text.hpp"
#include "engine/project/project_instances.hpp"
#include "engine/source/kernel_name.hpp"
#include "engine/source/template_arguments.hpp"
#include "gui/common/qt_text.hpp"
#include "gui/common/theme.hpp"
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

TemplateForm::TemplateForm(Workbench& bench, std::string name, std::string parameters, QWidget* parent)
    : QDialog(parent),
      bench_(bench),
      name_(std::move(name)),
      parameters_(std::move(parameters)),
      form_(new QFormLayout(this)),
      known_(combo_box("instance", "The instances that the project uses")),
      note_(plain_label("instances note")) {
    setObjectName("template form");
    setWindowTitle("Arguments of " + printable(name_));
    setAttribute(Qt::WA_DeleteOnClose);
    setMinimumWidth(24 * fontMetrics().height());
    known_->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
    form_->addRow("Start from", known_);
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
    buttons->addButton("&Compile", QDialogButtonBox::AcceptRole)->setDefault(true);
    for (const TemplateField& field : template_fields(parameters_, {})) {
        QComboBox* box = boxes_.emplace_back(combo_box(qs(field.name), tool_tip(field.declaration)));
        box->setEditable(true);
        box->setCompleter(nullptr);
        box->setInsertPolicy(QComboBox::NoInsert);
        box->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
        box->lineEdit()->setPlaceholderText(qs(field.declaration));
        box->setEditText(qs(field.default_value));
        form_->addRow(qs(field.name), box);
        connect(box->lineEdit(), &QLineEdit::returnPressed, this, &TemplateForm::compile);
    }
    form_->addRow(note_);
    form_->addRow(buttons);
    note_->hide();
    if (!boxes_.empty()) boxes_.front()->setFocus();

    connect(known_, &QComboBox::activated, this, [this](int index) {
        const auto values = field_values(instances_.at(index), boxes_.size());
        for (std::size_t i = 0; i < boxes_.size(); ++i) boxes_[i]->setEditText(qs(values[i]));
    });
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    connect(buttons, &QDialogButtonBox::accepted, this, &TemplateForm::compile);
    add_instances(instances_of(name_, bench.live.shown()));
    look_in_project();
}

void TemplateForm::look_in_project() {
    const auto job = bench_.live.job();
    if (!job || !bench_.tools.pool()) return;
    finder_.start([this, job = *job, name = name_, pool = *bench_.tools.pool()](const std::stop_token& stop,
                                                                                const JobRunner::Post& post) {
        find_project_instances(*pool, job, name, stop, [&](const ProjectInstances& found) {
            post([this, found] {
                add_instances(found.names);
                show_text(*note_, printable(describe(found)), colours().faint_text);
                resize(width(), heightForWidth(width()));
            });
        });
    });
}

void TemplateForm::add_instances(const std::vector<std::string>& more) {
    const bool are_first = instances_.empty() && !more.empty();
    for (const std::string& instance : more) {
        if (std::ranges::contains(instances_, instance)) continue;
        instances_.push_back(instance);
        known_->addItem(shortened(qs(instance.substr(name_.size())), 60));
    }
    form_->setRowVisible(known_, instances_.size() > 1);
    const auto fields = template_fields(parameters_, instances_);
    for (std::size_t i = 0; i < boxes_.size(); ++i) {
        QComboBox& box = *boxes_[i];
        const QString before = box.currentText();
        const bool is_kept = !are_first || box.lineEdit()->isModified();
        for (const std::string& value : fields[i].used | std::views::drop(box.count())) box.addItem(qs(value));
        if (is_kept && box.currentText() != before) box.setEditText(before);
    }
}

void TemplateForm::compile() {
    std::vector<std::string> values;
    values.reserve(boxes_.size());
    for (const QComboBox* box : boxes_) values.push_back(box->currentText().trimmed().toStdString());
    while (!values.empty() && values.back().empty()) values.pop_back();
    if (const auto gap = std::ranges::find(values, ""); gap != values.end())
        return boxes_[gap - values.begin()]->setFocus();
    bench_.pick_kernel(fmt("{}<{}>", name_, join(values, ", ")));
    accept();
}

}  // namespace spillway::gui
