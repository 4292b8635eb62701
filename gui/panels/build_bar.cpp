#include "gui/panels/build_bar.hpp"

#include <QAbstractItemView>
#include <QApplication>
#include <QCompleter>
#include <QMenu>
#include <QSlider>
#include <QSpinBox>
#include <QStyledItemDelegate>
#include <QToolButton>

#include "engine/base/text.hpp"
#include "engine/device/gpu_models.hpp"
#include "engine/source/kernel_name.hpp"
#include "gui/common/flat_style.hpp"
#include "gui/common/qt_text.hpp"
#include "gui/common/theme.hpp"
#include "gui/common/widgets.hpp"
#include "gui/panels/gpu_chooser.hpp"
#include "gui/panels/template_form.hpp"

namespace spillway::gui {
namespace {

constexpr int no_cap = max_registers + 1;  // at the far end, where the least constraint belongs
constexpr int name_role = Qt::UserRole;
constexpr int template_role = Qt::UserRole + 1;

class CapBox : public QSpinBox {
protected:
    [[nodiscard]] QString textFromValue(int value) const override {
        return value == no_cap ? "none" : QString::number(value);
    }
    [[nodiscard]] int valueFromText(const QString& text) const override {
        return text.toInt() > 0 ? text.toInt() : no_cap;
    }
    QValidator::State validate(QString& text, int&) const override {
        return QString("none").startsWith(text) || (text.toInt() > 0 && text.toInt() < no_cap) ? QValidator::Acceptable
                                                                                               : QValidator::Invalid;
    }
};

/// Names some GPUs beside each architecture in the open list.
class ArchitectureDelegate : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    [[nodiscard]] QString displayText(const QVariant& value, const QLocale& /*locale*/) const override {
        std::vector<std::string> names;
        for (const GpuModel& model :
             gpu_models(parse_arch(value.toString().toStdString()).value_or(Arch{0}).capability) | std::views::take(3))
            names.emplace_back(model.name);
        return value.toString() + (names.empty() ? "" : qs("  \u00B7  " + join(names, ", ")));
    }
};

QLabel* caption(const QString& text, QWidget* buddy) {
    auto* label = new QLabel(text);
    label->setBuddy(buddy);
    label->setContentsMargins(space::medium, 0, space::tight, 0);
    return label;
}

std::string entry_for(const Build& build, const Kernel& kernel) {
    const Resources& used = kernel.resources;
    return fmt("{}  \u00B7  {} regs{}", unique_name(build, kernel), used.marked(std::to_string(used.registers)),
               used.spills()                        ? ", spills"
               : used.total_frame().stack_bytes > 0 ? ", stack"
                                                    : "");
}

}  // namespace

BuildBar::BuildBar(Workbench& bench, const ToolBarActions& actions)
    : QToolBar("Tool bar"),
      bench_(bench),
      kernels_(combo_box("kernel", "The kernel. Type to search.")),

      variants_(combo_box("variant", "The variant of the experiment file")),
      architectures_(combo_box("architecture", "The architecture to compile for")),
      cap_slider_(new QSlider(Qt::Horizontal)),
      cap_(new CapBox) {
    setObjectName("tool bar");
    setMovable(false);
    toggleViewAction()->setVisible(false);
    setIconSize({fontMetrics().height(), fontMetrics().height()});
    const auto add_with_text = [this](QAction* action) {
        addAction(action);
        static_cast<QToolButton*>(widgetForAction(action))->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    };
    addActions(actions.files);
    addSeparator();
    for (QAction* action : actions.workspaces) add_with_text(action);
    addSeparator();
    add_kernel_picker();
    variants_slot_ = addWidget(variants_);
    architectures_->setItemDelegate(new ArchitectureDelegate(architectures_));
    addWidget(architectures_);
    add_cap_picker();
    addSeparator();
    QComboBox* gpus = gpu_chooser(bench);
    addWidget(gpus);
    add_with_text(actions.sweep);
    add_with_text(actions.optimize);
    QFont bold = font();
    bold.setBold(true);
    widgetForAction(actions.optimize)->setFont(bold);
    mark_as_primary(*widgetForAction(actions.optimize));
    // The lists give way in a narrow window, so that the rest stays in view.
    for (QComboBox* list : {variants_, gpus}) list->setMinimumWidth(6 * fontMetrics().height());
    kernels_->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);

    connect(architectures_, &QComboBox::textActivated, this, [this](const QString& name) {
        choose([&](Choices& choices) { choices.arch = parse_arch(name.toStdString()).value_or(choices.arch); });
    });
    connect(variants_, &QComboBox::activated, this, [this] {
        choose([this](Choices& choices) {
            choices.configuration = {choices.configuration.cap, variants_->currentData().toString().toStdString()};
            choices.ignores_variants = choices.configuration.variant.empty();
        });
    });
    connect(&bench.live, &LiveBuild::choices_changed, this, &BuildBar::show_choices);
    connect(&bench.tools, &Tools::versions_found, this, &BuildBar::show_choices);
    connect(&bench.live, &LiveBuild::changed, this, &BuildBar::show_kernels);
    show_choices();
}

void BuildBar::add_kernel_picker() {
    kernels_->setEditable(true);
    kernels_->setInsertPolicy(QComboBox::NoInsert);
    kernels_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    kernels_->setMinimumContentsLength(14);
    kernels_->setMaxVisibleItems(20);
    kernels_->completer()->setCompletionMode(QCompleter::PopupCompletion);
    kernels_->completer()->setFilterMode(Qt::MatchContains);
    kernels_->lineEdit()->setPlaceholderText("no kernel");
    addWidget(caption("&Kernel", kernels_));
    addWidget(kernels_);
    arguments_slot_ = addAction(icon(Icon::arguments), "Arguments", this, &BuildBar::ask_for_arguments);
    arguments_slot_->setObjectName("template arguments");
    arguments_slot_->setToolTip("Choose the template's arguments (Ctrl+T)");
    static_cast<QToolButton*>(widgetForAction(arguments_slot_))->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    arguments_slot_->setVisible(false);
    connect(kernels_, &QComboBox::activated, this, &BuildBar::pick_kernel);
    // Typing replaces the kernel's name with a search, Enter takes the first match, and leaving undoes the search.
    QLineEdit* search = kernels_->lineEdit();
    connect(qApp, &QApplication::focusChanged, search, [this, search](QWidget*, QWidget* now) {
        if (now == kernels_)
            QMetaObject::invokeMethod(
                search,
                [this, search] {
                    if (kernels_->hasFocus()) search->selectAll();
                },
                Qt::QueuedConnection);
    });
    connect(search, &QLineEdit::returnPressed, this, [this, search] {
        const int match = kernels_->findText(search->text(), Qt::MatchContains);
        if (match < 0 || search->text() == kernels_->itemText(kernels_->currentIndex())) return;
        kernels_->setCurrentIndex(match);
        pick_kernel(match);
    });
    connect(search, &QLineEdit::editingFinished, this, [this, search] {
        search->setText(kernels_->itemText(kernels_->currentIndex()));
        search->setCursorPosition(0);
    });
}

void BuildBar::add_cap_picker() {
    cap_->setObjectName("cap");
    cap_->setRange(1, no_cap);
    cap_->setKeyboardTracking(false);
    cap_slider_->setRange(lowest_cap, no_cap);
    cap_slider_->setAccessibleName("Register cap");
    cap_slider_->setPageStep(8);
    cap_slider_->setFixedWidth(5 * fontMetrics().height());
    for (QWidget* widget : std::initializer_list<QWidget*>{cap_, cap_slider_})
        widget->setToolTip("Maximum registers per thread");
    addWidget(caption("&Cap", cap_));
    addWidget(cap_slider_);
    addWidget(cap_);
    const auto set_cap = [this](int value) {
        choose([&](Choices& choices) { choices.configuration.cap = value == no_cap ? Cap() : value; });
    };
    connect(cap_, &QSpinBox::valueChanged, this, set_cap);
    connect(cap_slider_, &QSlider::valueChanged, this, set_cap);
}

void BuildBar::choose(const std::function<void(Choices&)>& change) {
    Choices choices = bench_.live.choices();
    change(choices);
    bench_.live.choose(choices);
}

void BuildBar::show_choices() {
    const Choices& choices = bench_.live.choices();
    const QSignalBlocker quiet_box(cap_);
    const QSignalBlocker quiet_slider(cap_slider_);
    cap_->setValue(choices.configuration.cap.value_or(no_cap));
    cap_slider_->setValue(cap_->value());

    variants_->clear();
    for (const std::string& name : bench_.live.variants()) variants_->addItem(shortened(qs(name), 30), qs(name));
    variants_slot_->setVisible(variants_->count() > 0);
    variants_->addItem("(no variant)", QString());
    variants_->setCurrentIndex(variants_->findData(qs(choices.configuration.variant)));

    architectures_->clear();
    for (const Arch& arch : bench_.tools.architectures()) architectures_->addItem(qs(arch.name()));
    if (architectures_->findText(qs(choices.arch.name())) < 0) architectures_->addItem(qs(choices.arch.name()));
    architectures_->setCurrentText(qs(choices.arch.name()));
    architectures_->view()->setMinimumWidth(architectures_->view()->sizeHintForColumn(0) +
                                            (2 * fontMetrics().height()));
}

void BuildBar::show_kernels() {
    const LiveBuild& live = bench_.live;
    const Inspection& source = live.latest().build && live.latest().build->succeeded ? live.latest() : live.shown();
    if (source.build == listed_ && source.kernel == listed_kernel_) return;
    if (!source.build && live.latest().build) return;  // keeps a template's box while its arguments are wrong
    listed_ = source.build;
    listed_kernel_ = source.kernel;
    kernels_->clear();
    arguments_slot_->setVisible(false);
    if (!listed_) return;
    for (const Kernel& kernel : listed_->kernels) {
        kernels_->addItem(shortened(qs(entry_for(*listed_, kernel))), qs(unique_name(*listed_, kernel)));
        if (&kernel == listed_kernel_) kernels_->setCurrentIndex(kernels_->count() - 1);
    }
    for (const KernelText& text : source.templates) {
        kernels_->addItem(qs(fmt("{}<{}>  \u00B7  template", text.name, text.template_parameters)), qs(text.name));
        kernels_->setItemData(kernels_->count() - 1, qs(text.template_parameters), template_role);
    }
    kernels_->view()->setMinimumWidth(std::min(kernels_->view()->sizeHintForColumn(0) + 30, 900));
    kernels_->lineEdit()->setCursorPosition(0);
    if (listed_kernel_ == nullptr && !source.templates.empty())
        offer_template(source.templates.front().name, source.templates.front().template_parameters);
    if (listed_kernel_ == nullptr || !listed_kernel_->name.ends_with('>')) return;
    const std::string name = without_template_arguments(listed_kernel_->name);
    if (const auto found = source.template_parameters.find(unqualified_name(name));
        found != source.template_parameters.end())
        offer_template(name, found->second);
}

void BuildBar::offer_template(const std::string& name, const std::string& parameters) {
    template_name_ = name;
    template_parameters_ = parameters;
    arguments_slot_->setVisible(true);
}

void BuildBar::pick_kernel(int index) {
    const std::string name = kernels_->itemData(index, name_role).toString().toStdString();
    const QVariant parameters = kernels_->itemData(index, template_role);
    kernels_->lineEdit()->setCursorPosition(0);
    if (!parameters.isValid()) return bench_.pick_kernel(name);
    offer_template(name, parameters.toString().toStdString());
    ask_for_arguments();
}

void BuildBar::ask_for_arguments() {
    if (arguments_slot_->isVisible() && findChild<QDialog*>("template form") == nullptr)
        (new TemplateForm(bench_, template_name_, template_parameters_, this))->open();
}

}  // namespace spillway::gui
