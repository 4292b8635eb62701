#include "gui/editor/disk_bar.hpp"

#include "engine/base/text.hpp"
#include "gui/common/qt_text.hpp"
#include "gui/common/theme.hpp"
#include "gui/common/widgets.hpp"

namespace spillway::gui {
namespace {

std::string news_of(const Document& document) {
    if (document.is_deleted())
        return fmt("{} has been deleted or moved. Its text is still here, and Save writes it again.", document.name());
    if (const std::string names = document.conflict(); !names.empty())
        return fmt("Another program has changed {}, and so have you. After either choice, Undo gives the other text.",
                   names);
    return document.read_problem().empty() ? "" : "Cannot reload. " + document.read_problem();
}

}  // namespace

DiskBar::DiskBar(Document& document)
    : document_(document),
      message_(plain_label("disk")),
      choices_(row({button("Take theirs", &document, [&document] { document.take_theirs(); }),
                    button("Keep mine", &document, [&document] { document.keep_mine(); })})) {
    auto* line = new QHBoxLayout(this);
    line->setContentsMargins({});
    line->setSpacing(0);
    line->addWidget(message_, 1);
    line->addWidget(choices_);
    connect(&document, &Document::state_changed, this, &DiskBar::refresh);
    on_palette_change(*this, [this] { refresh(); });
    refresh();
}

void DiskBar::refresh() {
    show_text(*message_, qs(news_of(document_)), colours().warning);
    choices_->setVisible(!document_.conflict().empty());
}

}  // namespace spillway::gui
