#include "gui/editor/remedy_bar.hpp"

#include <QAbstractButton>
#include <QBoxLayout>
#include <QFileDialog>
#include <QLabel>

#include "engine/base/text.hpp"
#include "engine/compile/diagnostics.hpp"
#include "engine/source/forum_post.hpp"
#include "engine/source/repairs.hpp"
#include "engine/source/stubs.hpp"
#include "engine/syntax/python_source.hpp"
#include "gui/common/flat_style.hpp"
#include "gui/common/qt_text.hpp"
#include "gui/common/theme.hpp"
#include "gui/common/widgets.hpp"

namespace spillway::gui {

RemedyBar::RemedyBar(Workbench& bench, Document& document)
    : bench_(bench),
      document_(document),
      keep_code_(button("Keep only the code", this,
                        [&document] { replace_text(document.source_text(), repaired(only_code(document.text()))); })),
      repair_(button("Repair the pasted text", this,
                     [&document] { replace_text(document.source_text(), repaired(document.text())); })),
      add_stubs_(button("Add stubs", this, [this] { add_stubs(); })),
      find_header_(button("Choose the header's folder\u2026", this, [this] { ask_for_folder(); })),
      problem_(plain_label("remedy problem")) {
    keep_code_->setToolTip("Delete the lines of prose, and repair the code. Undo takes that back.");
    for (QAbstractButton* each : {keep_code_, repair_, add_stubs_, find_header_}) mark_as_primary(*each);
    column(this, {row({keep_code_, repair_, add_stubs_, find_header_, nullptr}), problem_});
}

void RemedyBar::offer_for(const std::vector<Diagnostic>& diagnostics, bool has_failed) {
    const bool follows_stubs = std::exchange(stubbed_text_, {}) == document_.text();
    if (!has_failed) return hide();
    const bool is_cuda = !is_python(document_.path()) && bench_.live.latest().build->compiler != Compiler::ptxas;
    const std::string_view text = is_cuda ? std::string_view(document_.text()) : "";
    const auto header = std::ranges::find(diagnostics, DiagnosticKind::missing_header, &Diagnostic::kind);
    missing_header_ = header != diagnostics.end() ? header->subject : "";
    undefined_ = undefined_names(diagnostics);
    std::vector<std::string> definitions;
    for (const Stub& stub : stubs_for(text, undefined_))
        definitions.push_back(std::string(before(stub.definition, "  //")));
    add_stubs_->setToolTip(tool_tip("Define the unknown names as below. The figures then leave out their real code.\n" +
                                    join(definitions, "\n")));

    // One at a time, since each may be the cause of the errors that the next would mend.
    QAbstractButton* offered = first_prose_line(text) > 0    ? keep_code_
                               : !find_repairs(text).empty() ? repair_
                               : !missing_header_.empty()    ? find_header_
                               : !definitions.empty()        ? add_stubs_
                                                             : nullptr;
    for (QAbstractButton* each : {keep_code_, repair_, add_stubs_, find_header_}) each->setVisible(each == offered);
    problem_->hide();
    setVisible(offered != nullptr);
    // An unknown type hides the other unknown names in its statements, so those show only now.
    if (follows_stubs && offered == add_stubs_)
        QMetaObject::invokeMethod(this, &RemedyBar::add_stubs, Qt::QueuedConnection);
}

void RemedyBar::add_stubs() {
    stubbed_text_ = with_stubs(document_.text(), stubs_for(document_.text(), undefined_));
    replace_text(document_.source_text(), stubbed_text_);
}

void RemedyBar::ask_for_folder() {
    const std::string header = missing_header_;
    const QString folder = QFileDialog::getExistingDirectory(this, "Choose the folder that holds " + printable(header),
                                                             qs(document_.path().parent_path().native()));
    if (folder.isEmpty()) return;
    if (const auto added = bench_.add_include_folder(real_path(to_path(folder)), header); !added)
        show_text(*problem_, qs(added.error().message), colours().error);
}

}  // namespace spillway::gui
