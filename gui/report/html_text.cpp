#include "gui/report/html_text.hpp"

#include <algorithm>
#include <array>

#include "engine/base/text.hpp"
#include "engine/source/tokens.hpp"
#include "gui/common/qt_text.hpp"

namespace spillway::gui {
namespace {

/// CUDA's own, such as __global__, are known by their underscores.
constexpr auto keywords = std::to_array<std::string_view>(
    {"asm",      "auto", "bool",    "break",     "case",     "char",   "class",  "const",    "constexpr", "continue",
     "default",  "do",   "double",  "else",      "enum",     "extern", "false",  "float",    "for",       "if",
     "inline",   "int",  "long",    "namespace", "return",   "short",  "sizeof", "static",   "struct",    "switch",
     "template", "true", "typedef", "typename",  "unsigned", "using",  "void",   "volatile", "while"});

std::string_view class_of(const Token& token) {
    if (token.kind == TokenKind::directive) return "directive";
    if (token.kind == TokenKind::number || token.kind == TokenKind::literal) return "literal";
    const bool is_cudas = token.text.starts_with("__") && token.text.ends_with("__");
    return is_cudas || std::ranges::contains(keywords, token.text) ? "keyword" : "";
}

/// No span crosses a line's end, so that each line can be an element.
void append(std::vector<std::string>& lines, std::string_view text, std::string_view css_class) {
    bool is_first = true;
    for (const std::string_view part : split(text, '\n')) {
        if (!std::exchange(is_first, false)) lines.emplace_back();
        lines.back() += css_class.empty() || trim(part).empty()
                            ? html_text(part)
                            : fmt(R"(<span class="{}">{}</span>)", css_class, html_text(part));
    }
}

}  // namespace

std::string html_text(std::string_view text) {
    QString escaped = qs(text).toHtmlEscaped().remove('\r');
    for (QChar& c : escaped)
        if ((c.category() == QChar::Other_Control && c != '\n' && c != '\t') || c.isNonCharacter())
            c = QChar::ReplacementCharacter;
    return escaped.toStdString();
}

std::string html_source(std::string_view source, const std::set<int>& marked_lines) {
    if (source.ends_with('\n')) source.remove_suffix(1);
    std::vector<std::string> lines(1);
    std::size_t done = 0;
    for (const Token& token : tokenize(source)) {
        const std::string_view css_class = class_of(token);
        const std::size_t start = token.text.data() - source.data();
        append(lines, source.substr(done, start - done), "comment");  // all that is no token, or blank
        append(lines, token.text, css_class);
        done = start + token.text.size();
    }
    append(lines, source.substr(done), "comment");

    std::string html = R"(<pre class="source">)";
    int number = 0;
    for (const std::string& line : lines) {
        ++number;
        html += fmt("<span class=\"line{}\" id=\"L{}\">{}\n</span>", marked_lines.contains(number) ? " marked" : "",
                    number, line);
    }
    return html + "</pre>\n";
}

}  // namespace spillway::gui
