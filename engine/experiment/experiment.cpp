#include "engine/experiment/experiment.hpp"

#include <algorithm>

#include "engine/base/text.hpp"
#include "engine/experiment/setting_axes.hpp"
#include "engine/experiment/toml.hpp"
#include "engine/source/text_file.hpp"

namespace spillway {
namespace {

using namespace std::string_literals;

constexpr int max_depth = 16;
constexpr std::size_t max_bytes = 1U << 20U;
constexpr std::size_t max_keys = 10'000;

/// The length of the string or comment that `text` starts with; 1 if it starts with neither.
std::size_t unread_length(std::string_view text) {
    if (text[0] == '#') return before(text, "\n").size();
    if (text[0] != '"' && text[0] != '\'') return 1;
    const std::string quote(text.starts_with(std::string(3, text[0])) ? 3 : 1, text[0]);
    std::size_t end = quote.size();
    while (end < text.size() && !text.substr(end).starts_with(quote))
        end += text[end] == '\\' && text[0] == '"' ? 2 : 1;
    return std::min(quote.size() == 1 ? end + 1 : text.find_first_not_of(text[0], end), text.size());
}

std::unexpected<Error> too_deep(const fs::path& path, std::ptrdiff_t line) {
    return bad_input(fmt("{}:{}: this nests deeper than the limit of {}.", path.filename().string(), line, max_depth));
}

/// Before all else, as a newer file may hold anything.
Result<> check_format(const toml::table& root, const Experiment& experiment) {
    const toml::node* format = root.get("format");
    if (format == nullptr) return {};
    const auto stated = format->is_string() ? to_integer(format->as_string()->get()) : format->value<int>();
    if (stated == experiment_format) return {};
    const std::string file = experiment.path.filename();
    if (stated < experiment_format)
        return bad_input(fmt("{}:{}: this is not a format version. Write format = {}.", file,
                             format->source().begin.line, experiment_format));
    return bad_input(fmt("{} has format {}, and this Spillway reads format {}. Use a newer Spillway.", file, *stated,
                         experiment_format));
}

/// What toml++ says of the slips that word processors and Windows paths cause does not name them.
std::string_view hint_for(std::string_view line) {
    for (const char* quote : {"\u201C", "\u201D", "\u2018", "\u2019"})
        if (line.contains(quote)) return " Replace its curly quotes with straight ones.";
    return line.contains('\\') ? " Write a path with / between its folders." : "";
}

std::vector<std::string> fixed_keys() {
    std::vector<std::string> keys{"format", "kernel", "capture"};
    const auto add = [&](std::string_view table, std::initializer_list<std::string_view> names) {
        for (const auto name : names) keys.push_back(fmt("{}.{}", table, name));
    };
    add("launch", {"block", "grid", "shared", "padding", "cluster", "cooperative", "seed"});
    add("sweep", {"caps", "blocks", "throttle", "restrictions", "budget", "seed"});
    for (const SettingAxis& axis : setting_axes()) add("sweep", {axis.name});
    add("work", {"flops", "bytes", "items"});
    add("timing", {"cache", "samples", "timeout"});
    add("check", {"tolerance", "variants", "keep"});
    add("setup", {"kernel", "block", "grid", "shared", "cluster", "cooperative"});
    add("reference", {"kernel", "block", "grid", "shared", "cluster", "cooperative"});
    add("compile", {"compiler", "standard", "fast_math", "relocatable", "defines", "include", "system_include",
                    "pre_include", "flags", "link_with", "project"});
    return keys;
}

bool add_items(const toml::node& node, std::vector<std::string>& items) {
    if (const auto* array = node.as_array())
        return std::ranges::all_of(*array, [&](const toml::node& item) { return add_items(item, items); });
    if (const auto* text = node.as_string()) items.push_back(text->get());
    if (const auto* integer = node.as_integer()) items.push_back(std::to_string(integer->get()));
    if (const auto* real = node.as_floating_point()) items.push_back(replace_all(fmt("{:#}", real->get()), ".e", "e"));
    if (const auto* truth = node.as_boolean()) items.emplace_back(truth->get() ? "true" : "false");
    return node.is_string() || node.is_number() || node.is_boolean();
}

Result<> flatten(const toml::table& table, const std::string& prefix, int depth, Experiment& experiment) {
    for (const auto& [name, node] : table) {
        const std::string key = prefix + std::string(name.str());
        const auto line = static_cast<int>(node.source().begin.line);
        if (node.is_table() && depth == max_depth) return too_deep(experiment.path, line);
        if (node.is_table()) {
            SPILLWAY_TRY(flatten(*node.as_table(), key + ".", depth + 1, experiment));
            continue;
        }
        if (experiment.settings.size() == max_keys)
            return bad_input(fmt("{} has more than the limit of {} keys.", experiment.path.filename().string(),
                                 format_number(max_keys)));
        Setting& setting = experiment.settings[key] = {.line = line};
        if (!add_items(node, setting.items))
            return bad_input(fmt("{}:{}: '{}' must be a number, a string, true or false, or a list of those.",
                                 experiment.path.filename().string(), line, key));
    }
    return {};
}

Result<> check_key(const std::string& key, std::vector<std::string> known) {
    const auto table = before(key, ".");
    const bool is_named_by_user = key.contains('.') && (table == "values" || table == "args" || table == "variables");
    if (is_named_by_user || key.starts_with("sweep.vary.") || std::ranges::contains(known, key)) return {};
    if (key == "sweep.vary") return bad_input("Give each varied name its own key, as in vary.TILE = [16, 32].");
    if (table == "variants" || table == "variant")
        return bad_input("A variant is a table with a name, such as [variants.tiled].");
    if (const auto open = nearest(table, {"values", "args", "variables"}); open || !key.contains('.'))
        known.push_back(fmt("{}.{}", open.value_or("values"), key.contains('.') ? after(key, ".") : key));
    return bad_input(unknown_key_message(key, known));
}

/// A variant can set whatever the file can, but for what holds for a whole sweep.
Result<> check_variant_key(const std::string& key) {
    const auto rest = after(key, ".");
    const std::string own(after(rest, "."));
    if (own == "format" || own == "compile.compiler" || own == "compile.defines" || own.starts_with("sweep.") ||
        own == "timing.cache")
        return bad_input(own == "compile.defines"
                             ? "In a variant, write 'defines' for 'compile.defines'."
                             : fmt("'{}' holds for all the variants. Move it out of '{}'.", own, before(rest, ".")));
    auto known = fixed_keys();
    std::ranges::replace(known, "compile.defines"s, "defines"s);
    if (nearest(own, {"defines"}) && own != "defines") return bad_input(unknown_key_message(own, {"defines"}));
    return check_key(own, known);
}

Result<> check_keys(const Experiment& experiment) {
    const std::string file = experiment.path.filename();
    for (const auto& [key, setting] : experiment.settings) {
        const auto checked = key.starts_with("variants.") ? check_variant_key(key) : check_key(key, fixed_keys());
        if (!checked) return bad_input(fmt("{}:{}: {}", file, setting.line, checked.error().message));
    }
    return {};
}

/// Variants are listed apart from the settings, since one may set nothing at all.
Result<> list_variants(const toml::table& root, Experiment& experiment) {
    const toml::table* variants = root.get_as<toml::table>("variants");
    if (variants == nullptr) return {};
    std::map<toml::source_position, std::string> in_order;
    for (const auto& [key, node] : *variants) {
        const std::string name(key.str());
        if (!node.is_table() || trim(name).empty() || name.contains('.'))
            return bad_input(fmt("{}:{}: a variant is a table with a name that has no dot, such as [variants.tiled].",
                                 experiment.path.filename().string(), key.source().begin.line));
        in_order[key.source().begin] = name;
    }
    for (const auto& [position, name] : in_order) experiment.variants.push_back(name);
    return {};
}

}  // namespace

std::optional<fs::path> Experiment::capture() const {
    const std::string name = text_of("capture");
    return name.empty() ? std::nullopt : std::optional(fs::absolute(path.parent_path() / name).lexically_normal());
}

std::string Experiment::text_of(std::string_view key) const {
    const auto found = settings.find(key);
    return found == settings.end() ? "" : join(found->second.items, ", ");
}

bool launch_alike(const Experiment& a, const Experiment& b) {
    const auto launch_of = [](const Experiment& experiment) {
        std::map<std::string, std::vector<std::string>> items;
        for (const auto& [key, setting] : experiment.settings)
            if (key != "format" && !key.starts_with("compile.") && !key.starts_with("sweep."))
                items[key] = setting.items;
        return items;
    };
    return a.overrides == b.overrides && launch_of(a) == launch_of(b);
}

Result<> check_nesting(std::string_view text, const fs::path& path) {
    int brackets = 0;
    int dots = 0;
    for (std::size_t at = 0; at < text.size(); at += unread_length(text.substr(at))) {
        const char c = text[at];
        if (c == '[' || c == '{') ++brackets;
        if (c == ']' || c == '}') --brackets;
        if (c == '.') ++dots;
        if (c == ',' || c == '=' || c == '\n') dots = 0;
        if (std::max(brackets, dots) > max_depth)
            return too_deep(path, std::ranges::count(text.substr(0, at), '\n') + 1);
    }
    return {};
}

fs::path experiment_path(const fs::path& source) {
    return fs::path(source).replace_extension(".spillway.toml");
}

Result<Experiment> parse_experiment(std::string text, const fs::path& path) {
    Experiment experiment{.path = path, .text = std::move(text)};
    if (experiment.text.size() > max_bytes)
        return bad_input(fmt("{} is over the limit of {} for an experiment file. Keep long lists in a .npy file.",
                             path.filename().string(), format_bytes(max_bytes)));
    SPILLWAY_TRY(check_nesting(experiment.text, path));
    try {
        const toml::table root = toml::parse(experiment.text);
        SPILLWAY_TRY(check_format(root, experiment));
        SPILLWAY_TRY(list_variants(root, experiment));
        SPILLWAY_TRY(flatten(root, "", 0, experiment));
    } catch (const toml::parse_error& error) {
        const auto line = static_cast<int>(error.source().begin.line);
        return bad_input(fmt("{}:{}: this is not valid TOML. {}.{}", path.filename().string(), line,
                             error.description(), hint_for(line_of(experiment.text, line))));
    }
    SPILLWAY_TRY(check_keys(experiment));
    return experiment;
}

Result<Experiment> read_experiment(const fs::path& path) {
    SPILLWAY_LET(file, read_text_file(path, max_bytes));
    return parse_experiment(file.text, fs::absolute(path));
}

std::string unknown_key_message(std::string_view key, const std::vector<std::string>& known) {
    // The right name in the wrong table is as likely a slip as a wrong letter.
    const auto last_part = [](std::string_view text) { return text.substr(text.rfind('.') + 1); };
    const auto misplaced = std::ranges::find(known, last_part(key), last_part);
    auto suggestion = nearest(key, known);
    if (!key.contains('.') && misplaced != known.end() && !misplaced->starts_with("values.")) suggestion.reset();
    if (misplaced != known.end() && (!suggestion || last_part(*suggestion) != last_part(key))) suggestion = *misplaced;
    return fmt("Unknown key '{}'. {}", key,
               suggestion ? fmt("Did you mean '{}'?", *suggestion) : "docs/experiment-file.md lists the keys.");
}

}  // namespace spillway
