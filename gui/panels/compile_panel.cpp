#include "gui/panels/compile_panel.hpp"

#include <QBoxLayout>
#include <QLabel>
#include <QScrollArea>

#include "gui/common/qt_text.hpp"
#include "gui/common/theme.hpp"
#include "gui/common/widgets.hpp"
#include "gui/panels/field_form.hpp"

namespace spillway::gui {

QWidget* make_compile_panel(Workbench& bench) {
    QLabel* problem = plain_label("compile problem");
    problem->hide();
    auto* form = new FieldForm([&bench, problem](const Edit& edit) {
        const Result<> edited = bench.edit_field(edit);
        show_text(*problem, edited ? "" : qs(edited.error().message), colours().error);
    });
    auto* page = new QWidget;
    column(page, {problem, form})->addStretch();
    auto* panel = new QScrollArea;
    panel->setWidget(page);
    panel->setWidgetResizable(true);
    panel->setFocusPolicy(Qt::NoFocus);
    const auto refresh = [&bench, form] {
        std::vector fields = bench.fields();
        std::erase_if(fields, std::not_fn(is_compile_option));
        form->show_fields(std::move(fields));
    };
    keep_fresh(*panel, refresh).after(&bench.live, &LiveBuild::changed);
    return panel;
}

}  // namespace spillway::gui
