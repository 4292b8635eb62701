#include "engine/experiment/editing.hpp"

#include <algorithm>
#include <span>
#include <sstream>

#include "engine/base/text.hpp"
#include "engine/experiment/toml.hpp"

namespace spillway {
namespace {

using Path = std::span<const std::string_view>;

std::string toml_string(std::string_view text) {
    std::ostringstream out;
    out << toml::toml_formatter(toml::value<std::string>(std::string(text)), toml::format_flags::allow_unicode_strings);
    return out.str();
}

std::string literal(const std::string& item) {
    const bool is_decimal =
        item.size() > 2 && to_integer<std::int64_t>(before(item, ".")) && to_integer<std::uint64_t>(after(item, "."));
    const bool has_leading_zero = item.size() > 1 && item[item[0] == '-' ? 1 : 0] == '0' &&
                                  !before(item, ".").ends_with("-0") && before(item, ".") != "0";
    const bool is_bare =
        item == "true" || item == "false" || ((to_integer<std::int64_t>(item) || is_decimal) && !has_leading_zero);
    return is_bare ? item : toml_string(item);
}

std::string literal(const Edit& edit) {
    std::vector<std::string> items(edit.items.size());
    std::ranges::transform(edit.items, items.begin(), [](const std::string& item) { return literal(item); });
    return edit.is_list || items.size() > 1 ? "[" + join(items, ", ") + "]" : items.front();
}

std::string dotted(Path path) {
    std::vector<std::string> parts;
    for (const auto part : path) parts.push_back(is_identifier(part) ? std::string(part) : toml_string(part));
    return join(parts, ".");
}

/// "a = 1", or "a = { b = 1 }" for a longer path.
std::string assignment(Path path, const std::string& value) {
    return fmt("{} = {}", dotted(path.first(1)),
               path.size() == 1 ? value : "{ " + assignment(path.subspan(1), value) + " }");
}

class Editor {
public:
    explicit Editor(std::string text) : text_(std::move(text)), root_(toml::parse(text_)) {}

    Result<std::string> apply(const Edit& edit) {
        const auto parts = split(edit.key, '.');
        const Path path(parts);
        // `owner` is the last table on the path that has a header or braces of its own.
        const toml::table* table = &root_;
        const toml::table* owner = &root_;
        std::size_t owner_depth = 0;
        std::size_t depth = 0;
        for (; depth + 1 < path.size() && table->get_as<toml::table>(path[depth]) != nullptr; ++depth) {
            table = table->get_as<toml::table>(path[depth]);
            if (!table->is_inline() && !has_header(*table, path[depth])) continue;
            owner = table;
            owner_depth = depth + 1;
        }
        const toml::node* old = depth + 1 == path.size() ? table->get(path.back()) : nullptr;
        if (old != nullptr && !old->is_string() && spelling(*old).contains('#') && spelling(*old).contains('\n'))
            return bad_input(fmt(
                "'{}' has comments inside it, which an edit here would lose. Change it in the file's text.", edit.key));
        if (edit.items.empty()) return old == nullptr ? text_ : remove(*old, *owner);
        if (old != nullptr) return text_.replace(start_of(*old), spelling(*old).size(), literal(edit));

        const std::string rest = assignment(path.subspan(depth), literal(edit));
        const std::string entry =
            depth == owner_depth ? rest : dotted(path.subspan(owner_depth, depth - owner_depth)) + "." + rest;
        if (owner->is_inline()) return insert_inline(*owner, entry);
        if (owner == &root_ && path.size() > 1 && !has_root_values(path[0]))
            return fmt("{}\n[{}]\n{}\n", text_, path[0], assignment(path.subspan(1), literal(edit)));
        return text_.insert(line_end(last_position(*owner)), entry + "\n");
    }

private:
    /// toml++ counts columns in characters.
    [[nodiscard]] std::size_t offset_of(toml::source_position position) const {
        std::size_t offset = 0;
        for (unsigned line = 1; line < position.line; ++line) offset = line_end(offset);
        for (unsigned column = 1; column < position.column && offset < text_.size(); ++column)
            for (++offset; (static_cast<unsigned char>(text_[offset]) & 0xC0U) == 0x80U;) ++offset;
        return offset;
    }
    [[nodiscard]] std::size_t start_of(const toml::node& node) const { return offset_of(node.source().begin); }
    [[nodiscard]] std::string spelling(const toml::node& node) const {
        return text_.substr(start_of(node), offset_of(node.source().end) - start_of(node));
    }
    [[nodiscard]] std::size_t line_end(std::size_t offset) const {
        return std::min(text_.find('\n', offset), text_.size() - 1) + 1;
    }

    /// A table that only a longer header implies, as [args.A] does [args], is given that header's place.
    [[nodiscard]] bool has_header(const toml::table& table, std::string_view name) const {
        const auto line = std::string_view(text_).substr(start_of(table));
        return line.starts_with('[') && replace_all(trim(before(line, "]")), "\"", "").ends_with(name);
    }

    /// Whether dotted keys at the top of the file already make this table, so that it cannot have a header.
    [[nodiscard]] bool has_root_values(std::string_view name) const {
        const toml::node* node = root_.get(name);
        return node != nullptr && text_[start_of(*node)] != '[';
    }

    /// A place on the last line that belongs to the table itself.
    [[nodiscard]] std::size_t last_position(const toml::table& table) const {
        std::size_t last = &table == &root_ ? 0 : start_of(table);
        for (const auto& [key, node] : table)
            if (!node.is_table() || node.as_table()->is_inline())
                last = std::max(last, offset_of(node.source().end) - 1);
        return last;
    }

    std::string insert_inline(const toml::table& table, const std::string& entry) {
        const std::size_t brace = start_of(table) + spelling(table).rfind('}');
        const std::size_t at = text_.find_last_not_of(" \t", brace - 1) + 1;
        return text_.replace(at, brace - at, (table.empty() ? " " : ", ") + entry + " ");
    }

    std::string remove(const toml::node& node, const toml::table& owner) {
        std::size_t end = offset_of(node.source().end);
        const std::size_t equals = text_.rfind('=', start_of(node));
        std::size_t start = text_.find_last_of(owner.is_inline() ? "{," : "\n", equals) + 1;
        const std::size_t next = text_.find_first_not_of(" \t", end);
        if (!owner.is_inline())
            end = text_[next] == '#' ? next : line_end(end);  // a comment after the value stays
        else if (text_[start - 1] == ',')
            --start;
        else if (text_[next] == ',')
            end = next + 1;
        return text_.erase(start, end - start);
    }

    std::string text_;
    toml::table root_;
};

}  // namespace

Result<Experiment> apply_edit(const Experiment& experiment, const Edit& edit) {
    std::string text = experiment.text;
    // New keys at the top go after the first line, so there must be one that is no table's header.
    if (trim(text).empty() || (!edit.key.contains('.') && !experiment.settings.contains("format")))
        text.insert(0, fmt("format = {}\n", experiment_format));
    if (!text.ends_with('\n')) text += '\n';
    SPILLWAY_LET(edited, Editor(text).apply(edit));
    return parse_experiment(edited, experiment.path);
}

Result<Experiment> apply_edits(const Experiment& experiment, const std::vector<Edit>& edits) {
    Result<Experiment> edited = experiment;
    for (const Edit& edit : edits)
        edited = edited.and_then([&](const Experiment& so_far) { return apply_edit(so_far, edit); });
    return edited;
}

}  // namespace spillway
