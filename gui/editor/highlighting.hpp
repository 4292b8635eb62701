#pragma once

#include <QList>
#include <QTextLayout>

class QTextDocument;

/// KSyntaxHighlighting where the build has it, and no colours where it has not.
namespace spillway::gui {

enum class Language { cuda, ptx, sass, toml };

[[nodiscard]] bool has_highlighting();

/// Colours the document from now on, for the present palette. Call it again when that changes.
void highlight(QTextDocument& document, Language language);

/// For a listing, whose lines stand alone.
[[nodiscard]] QList<QTextLayout::FormatRange> highlight_line(const QString& line, Language language);

}  // namespace spillway::gui
