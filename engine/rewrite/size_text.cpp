#include "engine/rewrite/size_text.hpp"

#include "engine/base/text.hpp"

namespace spillway {

std::optional<SizeText> size_text_of(SyntaxNode expression, Constants& constants) {
    const auto may_have_state = [](SyntaxNode call) {
        return call[SyntaxPart::arguments].children().empty() && name_of(call[SyntaxPart::function]);
    };
    if (has_assignment(expression) || std::ranges::any_of(expression.all(Syntax::call_expression), may_have_state))
        return std::nullopt;
    SizeText size{"1", "1", "1"};
    const std::vector axes = constants.axes_of(expression);
    const bool are_written_here = !axes.empty() && expression.contains(axes.front());
    const std::string whole = size_type_of(expression, constants) == SizeType::dim3
                                  ? as_operand(expression)
                                  : fmt("dim3({})", expression.text());
    for (std::size_t axis = 0; axis < 3 && (axes.empty() || axis < axes.size()); ++axis)
        if (axes.empty() || axes[axis].text() != "1")
            size.at(axis) = are_written_here ? as_operand(axes[axis]) : fmt("{}.{}", whole, "xyz"[axis]);
    return size;
}

std::string dim3_text(const SizeText& size) {
    std::vector axes(size.begin(), size.end());
    while (axes.size() > 1 && axes.back() == "1") axes.pop_back();
    return fmt("dim3({})", join(axes, ", "));
}

std::string launch_size_text(const SizeText& size) {
    return size[1] == "1" && size[2] == "1" ? size[0] : dim3_text(size);
}

}  // namespace spillway
