#pragma once

#include "engine/listing/listing.hpp"
#include "gui/editor/highlighting.hpp"

class QPainter;
class QStyleOptionViewItem;

namespace spillway::gui {

/// One row's instruction, highlighted. A local load or store is bold and says its cause.
void paint_code(QPainter& painter, const QStyleOptionViewItem& option, const ListingLine& line, Language language);

/// The character of `line.text` that is drawn `x` pixels into its cell.
[[nodiscard]] std::size_t character_at(const ListingLine& line, const QFont& font, int x);

/// Where it came from, and what its opcode does.
[[nodiscard]] std::string describe(const ListingLine& line);

}  // namespace spillway::gui
